//! Which names stand for secrets, and blanking their values in messages.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError, RwLock};

use percent_encoding::percent_decode_str;

/// Starts the name of a parameter that holds a credential lifted out of the job. It is inserted verbatim.
pub const SECRET_PREFIX: &str = "JOBC_SECRET_";

/// What stands in a message for a secret.
pub const BLANK: &str = "***";

/// Whether a header, query field, body field or parameter of this name is likely to hold a credential.
pub fn suggests_secret(name: &str) -> bool {
    const ANYWHERE: [&str; 9] = [
        "password",
        "passwd",
        "passphrase",
        "passcode",
        "credential",
        "authorization",
        "cookie",
        "apikey",
        "accesskey",
    ];
    const WORDS: [&str; 14] = [
        "auth",
        "authentication",
        "bearer",
        "hmac",
        "jwt",
        "otp",
        "pass",
        "pw",
        "pwd",
        "sas",
        "secrets",
        "sid",
        "sig",
        "sign",
    ];
    const ENDINGS: [&str; 16] = [
        "token",
        "secret",
        "signature",
        "session",
        "sessionid",
        "sessid",
        "appcode",
        "appkey",
        "authkey",
        "secretkey",
        "privatekey",
        "sessionkey",
        "licensekey",
        "subscriptionkey",
        "assertion",
        "ticket",
    ];
    /// Words that turn `key` or `token` into a matter of data or paging.
    const PLAIN: [&str; 14] = [
        "idempotency",
        "sort",
        "partition",
        "primary",
        "foreign",
        "row",
        "order",
        "group",
        "cache",
        "routing",
        "page",
        "next",
        "continuation",
        "start",
    ];
    /// Last words that describe a credential without being one.
    const ABOUT: [&str; 6] = ["type", "method", "version", "algorithm", "url", "mode"];

    let words = words(name);
    let joined = words.concat();
    if words.last().is_some_and(|last| ABOUT.contains(&last.as_str())) {
        return false;
    }
    let plain = words.iter().any(|word| PLAIN.contains(&word.as_str()));
    ANYWHERE.iter().any(|part| joined.contains(part))
        || words.iter().any(|word| match word.as_str() {
            "key" | "token" => !plain,
            word => WORDS.contains(&word) || ENDINGS.iter().any(|ending| word.ends_with(ending)),
        })
}

pub(crate) fn is_secret_parameter(name: &str) -> bool {
    name.starts_with(SECRET_PREFIX) || suggests_secret(name)
}

/// Whether a last word `key` is all that could make it a secret. `project_key` may as well name the data.
pub(crate) fn is_merely_a_key(name: &str) -> bool {
    let words = words(name);
    let Some((last, rest)) = words.split_last() else { return false };
    // Written as one word, `app_key` and `api_key` are secrets still, and `project_key` is not.
    let compound = rest.last().is_some_and(|before| suggests_secret(&format!("{before}key")));
    last == "key" && !compound && !suggests_secret(&rest.join(" "))
}

/// The lower-case words of `X-Api-Key`, `api_key2` or `APIKey`.
pub fn words(name: &str) -> Vec<String> {
    let chars: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let after_lower = at > 0 && chars[at - 1].is_lowercase();
        let before_lower = chars.get(at + 1).is_some_and(|next| next.is_lowercase());
        if c.is_uppercase() && (after_lower || before_lower) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Blanks the secrets that the run knows. Clones share them, so a token fetched later is known to all.
#[derive(Clone, Default)]
pub struct Masker(Arc<RwLock<BTreeSet<String>>>);

/// Shorter values cannot be told from a message's own words and numbers.
const SHORTEST: usize = 3;
/// Shorter values are blanked only where they stand as a word.
const DISTINCT: usize = 6;

impl Masker {
    /// Learns a secret, and the parts of it that a server may echo alone: `Bearer X`, `user:X`, `a=X; b=Y`.
    pub fn hide(&self, secret: &str) {
        let secret = secret.trim();
        let mut forms = vec![secret.to_owned(), percent_decode_str(secret).decode_utf8_lossy().into_owned()];
        forms.extend(serde_json::from_str::<String>(&format!("\"{secret}\"")));
        let tails = secret.split(';').filter_map(|part| part.trim().split_once([' ', ':', '=']));
        forms.extend(tails.map(|(_, tail)| tail.trim().to_owned()).filter(|tail| tail.len() >= DISTINCT));
        forms.retain(|form| form.len() >= SHORTEST);
        self.0.write().unwrap_or_else(PoisonError::into_inner).extend(forms);
    }

    pub fn mask(&self, text: &str) -> String {
        let secrets = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if secrets.is_empty() {
            return text.to_owned();
        }
        let mut masked = String::with_capacity(text.len());
        let mut hidden_to = 0;
        for (at, c) in text.char_indices() {
            let (before, rest) = text.split_at(at);
            let found = secrets.iter().filter_map(|secret| {
                let after = rest.strip_prefix(secret.as_str()).or_else(|| secret.chars().try_fold(rest, strip_char))?;
                let word = |c: char| c.is_ascii_alphanumeric();
                (secret.len() >= DISTINCT || !(before.ends_with(word) || after.starts_with(word)))
                    .then_some(text.len() - after.len())
            });
            match found.max() {
                Some(end) if at < hidden_to => hidden_to = hidden_to.max(end),
                Some(end) => {
                    masked.push_str(BLANK);
                    hidden_to = end;
                }
                None if at < hidden_to => {}
                None => masked.push(c),
            }
        }
        masked
    }
}

/// Passes over `c` however a URL or JSON spells it: encoders differ in which characters they escape.
fn strip_char(text: &str, c: char) -> Option<&str> {
    let escaped = match (text.as_bytes().first()?, c) {
        (b'%', _) => c.encode_utf8(&mut [0; 4]).bytes().try_fold(text, |text, b| strip_hex(text, "%", 2, b.into())),
        (b'+', ' ') => text.strip_prefix('+'),
        (b'\\', _) => {
            let letter = match c {
                '\n' => 'n',
                '\r' => 'r',
                '\t' => 't',
                other => other,
            };
            let mut units = [0; 2];
            let mut units = c.encode_utf16(&mut units).iter();
            let long = units.try_fold(text, |text, &unit| strip_hex(text, "\\u", 4, unit));
            long.or_else(|| text[1..].strip_prefix(letter))
        }
        _ => None,
    };
    escaped.or_else(|| text.strip_prefix(c))
}

fn strip_hex<'a>(text: &'a str, prefix: &str, digits: usize, value: u16) -> Option<&'a str> {
    let (hex, after) = text.strip_prefix(prefix)?.split_at_checked(digits)?;
    (u16::from_str_radix(hex, 16) == Ok(value)).then_some(after)
}
