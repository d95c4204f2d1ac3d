//! Parameters, env files, data sources and masking.

mod loopback;

use std::collections::BTreeMap;

use jobc_runtime::Result;
use jobc_runtime::params::*;
use loopback::{assert_says, params};
use tempfile::NamedTempFile;

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn pairs(values: &BTreeMap<String, String>) -> Vec<(&str, &str)> {
    values.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect()
}

fn awkward_text(random: &mut fastrand::Rng, length: usize) -> String {
    let chars: Vec<_> = "an \t\r\n'\"\\$#`=%+&/{}é漢😀\u{feff}“".chars().collect();
    (0..length).map(|_| chars[random.usize(..chars.len())]).collect()
}

#[test]
fn templates_fill_once_and_leave_the_rest() {
    let params = params(&[("a", "${b}"), ("a.b", "2"), ("d", "3"), ("spare", "")]);
    assert_eq!(params.text("${a}|${a.b}|$${a}|$d.csv|$dt|${ a}|${a|$").unwrap(), "${b}|2|${a}|3.csv|$dt|${ a}|${a|$");
    assert_eq!(params.unused(), ["spare"]);
    assert_eq!(params.number::<u8>("n", " ${d}0").unwrap(), Some(30));
    assert_eq!(params.flag("f", "${spare}").unwrap(), None);
    assert_says(params.number::<u8>("batchSize", "-${d}").unwrap_err(), "batchSize must be a whole number from 0 up");
    assert!(params.number::<f64>("mbps", "inf").is_err());
}

#[test]
fn a_value_stays_text_wherever_it_goes() {
    let params = params(&[("v", "a/b?\"&:"), ("host", "h:80"), ("base", "http://h/x"), ("JOBC_SECRET_1", "a%2F+=")]);
    let url = |template| params.url(template).unwrap();
    assert_eq!(
        url("${base}/${v}?q=${v}&s=${JOBC_SECRET_1}"),
        "http://h/x/a/b%3F%22%26%3A?q=a%2Fb%3F%22%26%3A&s=a%2F+="
    );
    assert_eq!(url("http://u:${v}@${host}/"), "http://u:a%2Fb%3F%22%26%3A@h:80/");
    assert_eq!(params.url_path("${base}").unwrap(), "http%3A//h/x");
    let body = |template| params.body(template, None);
    assert_eq!(body(r#"{"a\"":"${v}"}"#).unwrap(), r#"{"a\"":"a/b?\"&:"}"#);
    assert_eq!(body("a=${v}").unwrap(), "a=a%2Fb%3F%22%26%3A");
    assert_eq!(body("<a>${v}</a>").unwrap(), "<a>a/b?&quot;&amp;:</a>");
    assert_eq!(body("<a><![CDATA[${v}]]>${v}</a>").unwrap(), "<a><![CDATA[a/b?\"&:]]>a/b?&quot;&amp;:</a>");
    assert_says(body(r#"{"a":${v}}"#).unwrap_err(), "between quotes");
}

#[test]
fn assignments_take_both_forms() {
    let parse = |arguments: &[&str]| parse_assignments(&arguments.iter().map(ToString::to_string).collect::<Vec<_>>());
    let values = parse(&["a=0", "e= x='y' ", r#"-Da=1  -Db='two words' -Dc=C:\temp -Dd="""#]).unwrap();
    assert_eq!(pairs(&values), [("a", "1"), ("b", "two words"), ("c", r"C:\temp"), ("d", ""), ("e", " x='y' ")]);
    for bad in ["hunter2", "=hunter2", "-Da='hunter2", "-Da=my hunter2"] {
        assert!(!parse(&[bad]).unwrap_err().message.contains("hunter2"));
    }
}

#[test]
fn any_value_reads_back_from_its_env_line() {
    let mut random = fastrand::Rng::with_seed(1);
    let values: BTreeMap<_, _> = (0..3000).map(|i| (format!("N{i}"), awkward_text(&mut random, i % 9))).collect();
    let text: String = values.iter().map(|(name, value)| env_line(name, value)).collect();
    assert_eq!(text.lines().count(), values.len());
    assert_eq!(read_env_file(file(text).path()).unwrap(), values);
}

#[test]
fn env_files_read_as_people_write_them() {
    let text =
        "# note\r\n\r\nexport A = pa$$word#1 # note\r\nB='$x \\n'\r\nC=\"two\r\nlines \\\" C:\\dir\" # note\r\nD=";
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16(text)] {
        let values = read_env_file(file(bytes).path()).unwrap();
        assert_eq!(pairs(&values), [("A", "pa$$word#1"), ("B", "$x \\n"), ("C", "two\nlines \" C:\\dir"), ("D", "")]);
    }
    for bad in ["hunter2", "B='hunter2", "B=\"a\"hunter2", "B: hunter2=", "B=“hunter2”"] {
        let message = read_env_file(file(format!("A=1\n{bad}\n")).path()).unwrap_err().message;
        assert!(message.contains("line 2") && !message.contains("hunter2"), "{message}");
    }
}

fn load(datasources: impl AsRef<[u8]>, needed: &[&str]) -> Result<Params> {
    let (datasources, env) = (file(datasources), file("CARGO_PKG_NAME=file\nCARGO_PKG_VERSION=file\nonly=file"));
    let assignments = [("CARGO_PKG_VERSION".to_owned(), "flag".to_owned())].into();
    let inputs =
        Inputs { assignments, env_file: Some(env.path().into()), datasources: Some(datasources.path().into()) };
    Params::load(inputs, needed, &["feed"])
}

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let params = load(r#"{"feed":{}}"#, &["only"]).unwrap();
    assert_eq!(params.text("${CARGO_PKG_VERSION} ${CARGO_PKG_NAME} ${only}").unwrap(), "flag jobc-runtime file");
    let error = load(r#"{"feed":{"url":"${no.a}"},"other":{"url":"${no.b}"}}"#, &["no.c", "only"]).err().unwrap();
    assert_says(error, "2 parameters are not set: no.a, no.c.");
}

#[test]
fn data_sources_read_as_people_write_them() {
    let text = "{ // feeds\r\n \"feed\": {\"URLPrefix\": \"http://h/*,}\", /* , */ \"password\": 1.50, \r\n\
                \"envType\": 1, \"defaultHeaders\": {\"A\": \"\\\"\", \"B\": null,},},}";
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16(text)] {
        let params = load(bytes, &[]).unwrap();
        let source = params.datasource("feed").unwrap();
        assert_eq!((&*source.url, &*source.password), ("http://h/*,}", "1.50"));
        assert_eq!(source.headers, [("A".to_owned(), "\"".to_owned())]);
    }
    for (bad, said) in [
        (r#"{"Feed":{}}"#, "`Feed`"),
        (r#"{"feed":"hunter2"}"#, "object"),
        (r#"{"feed":{"pasword":"hunter2"}}"#, "`pasword`"),
        (r#"{"feed":{"password":["hunter2"]}}"#, "password: expected a string"),
        (r#"{"feed":{"url":"a","url":"hunter2"}}"#, "twice"),
        (r#"{"feed":{"defaultHeader":"Cookie: hunter2"}}"#, "defaultHeader"),
        ("{\"feed\":\n{\"password\":hunter2}}", "line 2"),
    ] {
        let message = load(bad, &[]).err().unwrap().message;
        assert!(message.contains(said) && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn names_that_suggest_a_secret() {
    let secret = "key sig Signature Cookie session X-Amz-Credential X-Amz-Security-Token Authorization \
                  api_key APIKey apikey X-Auth appkey \
                  accessToken client_secret pwd DB_PASSWORD OSSAccessKeyId Ocp-Apim-Subscription-Key JSESSIONID";
    let plain = "keyword author Idempotency-Key pageToken next_token sortKey design signal monkey passenger authType \
                 tokenUrl Content-Type X-Amz-Date max_tokens bizdate";
    for (names, expected) in [(secret, true), (plain, false)] {
        names.split_whitespace().for_each(|name| assert_eq!(suggests_secret(name), expected, "{name}"));
    }
}

#[test]
fn a_secret_is_masked_in_every_spelling() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let secret = format!("Q{}Z", awkward_text(&mut random, 6));
        let masker = Masker::default();
        masker.clone().hide(&secret);
        let form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let lower: String = secret.bytes().map(|byte| format!("%{byte:02x}")).collect();
        let ascii: String = secret.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect();
        let json = serde_json::to_string(&secret).unwrap().replace('/', "\\/");
        for spelling in [&secret, &form, &lower, &ascii, &json[1..json.len() - 1]] {
            assert_eq!(masker.mask(&format!("<{spelling}>")), "<***>", "{spelling:?}");
        }
    }
    let masker = Masker::default();
    ["abcdefg", "efghijk", "pin"].into_iter().for_each(|secret| masker.hide(secret));
    assert_eq!(masker.mask("abcdefghijk, spinning pin"), "***, spinning ***");
}

#[test]
fn a_query_key_is_no_bare_parameter() {
    let params = params(&[("top", "100"), ("day", "7")]);
    assert_eq!(params.url("http://h/dt=$day?$top=${top}&$day=$day").unwrap(), "http://h/dt=7?$top=100&$day=7");
    assert_eq!(params.query("$top=$top&amp;$day=1&$day").unwrap(), "$top=100&amp;$day=1&7");
}
