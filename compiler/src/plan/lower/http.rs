//! URLs, headers and credentials.

use indexmap::IndexMap;
use jobc_runtime::http::is_whole_url;
use jobc_schema as keys;

use super::Lowering;
use super::numbers::{ABOVE_ZERO, COUNT, FROM_ZERO};
use crate::job::{At, secrets};
use crate::plan::{Api, Auth, AuthType, Connection, Method, Request, Retry, Template, Tls};

/// Headers that jobc must set itself, each with what to do instead.
pub(super) type Reserved = [(&'static str, &'static str)];

const FRAMING: &Reserved = &[
    ("Content-Length", "remove it; it is set for each body"),
    ("Transfer-Encoding", "remove it; bodies are sent with their length"),
    ("Upgrade", "remove it"),
];

/// Each scheme's keys.
const SCHEMES: [(AuthType, &[&str]); 4] = [
    (AuthType::Basic, &["authUsername", "authPassword"]),
    (AuthType::Token, &["authToken"]),
    (AuthType::Aliyun, &["accessKey", "accessSecret", "aliyunScheme"]),
    (AuthType::OAuth2, &["tokenUrl", "clientId", "clientSecret", "scope"]),
];

/// Many APIs take a key as the user name, with no password.
const OPTIONAL: [&str; 3] = ["authPassword", "aliyunScheme", "scope"];

/// A step's headers by the keys that hold them. A later key wins over an earlier one.
pub(super) type HeaderSets<'a> = [(&'a str, &'a IndexMap<String, String>)];

impl Lowering<'_> {
    /// The query and the body are the caller's to fill in.
    pub(super) fn api(&mut self, keys: &keys::Api, at: At, method: Method, reserved: &Reserved) -> Api {
        let has_datasource = at.key("datasource").is_given();
        if !has_datasource {
            self.require(at, "url", "a restapi step with no `datasource`");
        }
        let headers = [("defaultHeader", &keys.default_header), ("customHeader", &keys.custom_header)];
        Api {
            url: self.url(&keys.url, at.key("url"), has_datasource),
            request: self.request(&keys.connection, at, method, &headers, reserved),
            timeout_seconds: self.late_number(&keys.timeout_seconds, at.key("timeoutSeconds"), ABOVE_ZERO),
            requests_per_second: self.late_number(&keys.requests_per_second, at.key("requestsPerSecond"), ABOVE_ZERO),
        }
    }

    pub(super) fn request(
        &mut self,
        keys: &Connection,
        at: At,
        method: Method,
        headers: &HeaderSets,
        reserved: &Reserved,
    ) -> Request {
        let auth = self.auth(&keys.auth, at);
        let signs = auth.auth_type.is_some_and(|kind| kind != AuthType::None);
        let mut reserved = [FRAMING, reserved].concat();
        reserved.extend(signs.then_some(("Authorization", "remove it, or remove `authType` and its credentials")));
        let connection = Connection {
            datasource: self.datasource(&keys.datasource),
            auth,
            tls: self.tls(&keys.tls, at.key("tls")),
            retry: self.retry(&keys.retry, at.key("retry")),
        };
        let headers = self.headers(headers, at, &reserved);
        Request { method, headers, query: String::new(), body: String::new(), connection }
    }

    /// No message quotes a URL, since it may hold a secret.
    pub(super) fn url(&mut self, text: &str, at: At, has_datasource: bool) -> Template {
        let text = text.trim();
        let is_whole = is_whole_url(text);
        let opens_with_parameter = text.starts_with('$') || text.split_once("://").is_some_and(|it| self.is_open(it.0));
        if !is_whole && !opens_with_parameter && !has_datasource && !text.is_empty() {
            let help = "begin it with `https://` or `http://`, or name a `datasource` that has the rest";
            self.faults.error(at, format!("`{}` is not a whole HTTP URL", at.name), help);
        } else if let (true, false, Err(why)) = (is_whole, self.is_open(text), url::Url::parse(text)) {
            let help = "check its host and port, and percent-encode any `/`, `?` or `#` in a password";
            self.faults.error(at, format!("`{}` is not a valid URL: {why}", at.name), help);
        }
        self.refuse_control(text, at, r"percent-encode it; in JSON, a backslash is written \\");
        self.lift_within(text, at)
    }

    pub(super) fn query(&mut self, text: &str, at: At) -> Template {
        let text = text.trim().trim_start_matches('?');
        if text == "{}" {
            return String::new();
        } else if text.starts_with(['{', '[']) {
            self.faults.error(at, format!("`{}` is query text here, not JSON", at.name), "write it as `a=1&b=2`");
        }
        self.lift_within(text, at)
    }

    fn refuse_control(&mut self, text: &str, at: At, help: &str) {
        if text.contains(|c: char| c.is_ascii_control()) {
            self.faults.error(at, format!("`{}` holds a line break or another control character", at.name), help);
        }
    }

    fn datasource(&mut self, name: &str) -> String {
        if !name.is_empty() && !self.datasources.iter().any(|known| known == name) {
            self.datasources.push(name.to_owned());
        }
        name.to_owned()
    }

    fn headers(&mut self, sets: &HeaderSets, at: At, reserved: &Reserved) -> Vec<(String, Template)> {
        let mut merged = IndexMap::new();
        for (key, headers) in sets {
            for (name, value) in *headers {
                let at = at.key(key).key(name);
                self.check_header(name, value, at, reserved);
                if merged.insert(name.to_ascii_lowercase(), (key, name, value, at)).is_some_and(|old| old.0 == key) {
                    self.faults.error(at, format!("the header `{name}` is given twice"), "keep one; case is ignored");
                }
            }
        }
        let lower = |(_, name, value, at): (_, &String, &String, At)| {
            let value = if secrets::is_secret(name) { self.lift(value, at, name) } else { self.lift_within(value, at) };
            (name.clone(), value)
        };
        merged.into_values().map(lower).collect()
    }

    fn check_header(&mut self, name: &str, value: &str, at: At, reserved: &Reserved) {
        let key = at.node().map_or(at.span(), |node| node.key_span.clone());
        if name.is_empty() || !name.bytes().all(|b| b.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&b)) {
            self.faults.error(key, "this is not a header's name", "use ASCII letters, digits and `-`, with no `:`");
        } else if let Some((name, help)) = reserved.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)) {
            self.faults.error(key, format!("jobc sets the header `{name}` itself"), *help);
        } else {
            self.refuse_control(&value.replace('\t', " "), at, "write the value on one line");
        }
    }

    /// The scheme of the credentials that a step puts over its data source's. With none, the data source chooses.
    fn implied_scheme(&mut self, at: At) -> Option<AuthType> {
        let first_given = |keys: &[&'static str]| keys.iter().map(|key| at.key(key)).find(|key| key.is_given());
        let mut given = SCHEMES.into_iter().filter_map(|(kind, keys)| Some((kind, first_given(keys)?)));
        let (kind, first) = given.next()?;
        let Some((_, second)) = given.next() else { return Some(kind) };
        let message = format!("`{}` and `{}` belong to different schemes", first.name, second.name);
        self.faults.error(second, message, "choose one with `authType`");
        None
    }

    /// Credentials that the chosen scheme does not use are left out.
    fn auth(&mut self, keys: &Auth, at: At) -> Auth {
        let has_datasource = at.key("datasource").is_given();
        let is_implied = has_datasource && !at.key("authType").is_given();
        let auth_type = if is_implied { self.implied_scheme(at) } else { keys.auth_type };
        let used = SCHEMES.into_iter().find(|(kind, _)| auth_type == Some(*kind)).map_or(&[][..], |(_, keys)| keys);
        let is_refused = auth_type.is_none() && (is_implied || at.key("authType").is_refused());
        let unused = SCHEMES.into_iter().flat_map(|(_, keys)| keys).filter(|key| !used.contains(key) && !is_refused);
        for key in unused.map(|key| at.key(key)).filter(|key| key.is_given()) {
            let help = "set `authType` to the scheme that it belongs to, or remove it";
            self.faults.warning(key, format!("`{}` is not sent", key.name), help);
        }
        if let Some(kind) = auth_type.filter(|&kind| !has_datasource || kind == AuthType::OAuth2) {
            for key in used.iter().filter(|key| !OPTIONAL.contains(key)) {
                self.require(at, key, &format!("`{}` authentication", kind.name()));
            }
        }
        let only_used = |key, text| if used.contains(&key) { text } else { "" };
        let mut lift = |key, text| self.lift(only_used(key, text), at.key(key), key);
        Auth {
            auth_type,
            aliyun_scheme: keys.aliyun_scheme,
            auth_username: lift("authUsername", &keys.auth_username),
            auth_password: lift("authPassword", &keys.auth_password),
            auth_token: lift("authToken", &keys.auth_token),
            access_key: lift("accessKey", &keys.access_key),
            access_secret: lift("accessSecret", &keys.access_secret),
            client_id: lift("clientId", &keys.client_id),
            client_secret: lift("clientSecret", &keys.client_secret),
            token_url: self.url(only_used("tokenUrl", &keys.token_url), at.key("tokenUrl"), false),
            scope: self.template(only_used("scope", &keys.scope)),
        }
    }

    fn tls(&mut self, keys: &Tls, at: At) -> Tls {
        if !keys.key_file.is_empty() {
            self.require(at, "certFile", "`keyFile`");
        }
        let mut file = |key, path: &str| {
            if path.contains("-----BEGIN") {
                self.faults.hide(at.key(key).span());
                self.faults.error(
                    at.key(key),
                    format!("`{key}` is a file's path"),
                    "save this text, and give the path",
                );
            }
            self.template(path)
        };
        Tls {
            ca_file: file("caFile", &keys.ca_file),
            cert_file: file("certFile", &keys.cert_file),
            key_file: file("keyFile", &keys.key_file),
        }
    }

    fn retry(&mut self, keys: &Retry, at: At) -> Retry {
        Retry {
            attempts: self.late_number(&keys.attempts, at.key("attempts"), COUNT),
            initial_seconds: self.late_number(&keys.initial_seconds, at.key("initialSeconds"), FROM_ZERO),
            max_seconds: self.late_number(&keys.max_seconds, at.key("maxSeconds"), FROM_ZERO),
        }
    }
}
