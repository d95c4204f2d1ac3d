//! Downloads from servers that cut, repeat, change and lie.

mod loopback;

use std::io::Read;

use jobc_runtime::http::{Auth, Endpoint};
use jobc_runtime::source::download::HttpFile;
use jobc_runtime::source::{Part, Reader};
use jobc_runtime::{Error, Result};
use loopback::*;

const THEN: &str = "Sun, 06 Nov 1994 08:49:37 GMT";
const LATER: &str = "Sun, 06 Nov 1994 08:50:00 GMT";

fn data(length: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..length).map(|_| random.u8(..)).collect()
}

/// What a correct server answers.
fn file(request: &Request, data: &[u8], validator: &str) -> Reply {
    let range = request.header("range").filter(|_| request.header("if-range").is_none_or(|sent| sent == validator));
    let answer = match range.map(|range| range["bytes=".len()..].split_once('-').unwrap()) {
        None => reply(200, data),
        Some((first, last)) => {
            let (start, size) = (first.parse().unwrap(), data.len());
            match last.parse().map_or(size, |last: usize| size.min(last + 1)) {
                end if start < end => {
                    reply(206, &data[start..end]).with("Content-Range", format!("bytes {start}-{}/{size}", end - 1))
                }
                _ => reply(416, "").with("Content-Range", format!("bytes */{size}")),
            }
        }
    };
    answer
        .with(if validator.contains('"') { "ETag" } else { "Last-Modified" }, validator)
        .with("Accept-Ranges", "bytes")
}

fn open(endpoint: Endpoint, server: &Server, first: Option<u64>) -> Result<Part> {
    let mut source = HttpFile { endpoint, ..HttpFile::DEFAULT }.prepare(&server.context(&[]))?;
    Ok(source.open(0, first)?.unwrap())
}

/// The bytes that were given out, and the error that followed them.
fn download(server: &Server) -> (Vec<u8>, Option<Error>) {
    let mut bytes = Vec::new();
    let ended = open(QUICK, server, None).and_then(|mut part| Ok(part.stream.read_to_end(&mut bytes)?));
    (bytes, ended.err())
}

#[track_caller]
fn assert_downloads(server: &Server, expected: &[u8]) {
    let (bytes, error) = download(server);
    assert!(error.is_none() && bytes == expected, "{} bytes, then {error:?}", bytes.len());
}

/// Cuts the first answer at byte 1000.
fn breaking(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Server {
    Server::new(move |request| script(request).cut((request.number == 0).then_some(1000)))
}

#[test]
fn the_usual_path_is_one_plain_request() {
    let server = Server::new(|request| {
        file(request, b"abc", "\"v\"").with("Content-Encoding", "GZIP").with("Content-Type", "text/html")
    });
    let mut part = open(Endpoint { query: "day=1", body: "ignored", ..QUICK }, &server, None).unwrap();
    assert_eq!(std::io::read_to_string(&mut part.stream).unwrap(), "abc");
    assert_eq!((part.name, part.version), (format!("{}/data?day=***", server.url), Some("\"v\"".into())));
    assert_eq!((part.size, part.content_gzip, part.labelled_html), (Some(3), true, true));
    assert_eq!([server.headers("range"), server.headers("user-agent")], [["-"], ["DataX Http File Reader"]]);
    assert!(server.seen()[0].body.is_empty());
}

#[test]
fn only_a_strong_validator_earns_a_range() {
    for (validator, date, range) in
        [("\"v\"", THEN, "bytes=1000-"), (THEN, LATER, "bytes=1000-"), (THEN, THEN, "-"), ("W/\"v\"", LATER, "-")]
    {
        let server = breaking(move |request| file(request, &data(5000), validator).with("Date", date));
        assert_downloads(&server, &data(5000));
        assert_eq!(server.headers("range"), ["-", range]);
        assert_eq!(server.headers("if-range")[1], if range == "-" { "-" } else { validator });
    }
}

#[test]
fn two_versions_are_never_joined() {
    let old = || reply(200, data(5000));
    let new = || reply(200, vec![7; 5000]);
    let tail = || reply(206, vec![7; 4000]).with("Content-Range", "bytes 1000-4999/5000");
    for (first, second) in [
        (old(), new()),
        (old(), reply(200, data(6000))),
        (old().framed(Framing::Chunks), reply(200, data(900)).framed(Framing::Chunks)),
        (old().with("ETag", "\"1\""), new().with("ETag", "\"1\"")),
        (old().with("ETag", "\"1\""), old().with("ETag", "\"2\"")),
        (old().with("ETag", "\"1\""), tail().with("ETag", "\"2\"")),
        (old().with("ETag", "\"1\""), tail().with("ETag", "\"1\"").with("Content-Encoding", "gzip")),
        (old().with("Last-Modified", THEN).with("Date", LATER), tail().with("Last-Modified", LATER)),
    ] {
        let (bytes, error) = download(&Server::replying([first.cut(1000), second]));
        assert_says(error.unwrap(), "has changed");
        assert!(bytes == data(1000));
    }
}

#[test]
fn a_range_that_cannot_be_trusted_is_fetched_again_whole() {
    let wrong = |length, range| reply(206, vec![7; length]).with("Content-Range", range).with("ETag", "\"v\"");
    for lie in [
        wrong(3000, "bytes 2000-4999/5000"),
        wrong(5000, "bytes 1000-4999/5000"),
        wrong(4000, "bytes 1000-4999/5000").without("ETag"),
        wrong(4000, "soon"),
        reply(416, ""),
    ] {
        let whole = reply(200, data(5000)).with("ETag", "\"v\"");
        let server = Server::replying([whole.clone().cut(1000), lie, whole]);
        assert_downloads(&server, &data(5000));
        assert_eq!(server.headers("range"), ["-", "bytes=1000-", "-"]);
    }
}

#[test]
fn a_body_that_ends_by_closing_is_confirmed_where_it_can_be() {
    let server = breaking(|request| file(request, &data(5000), "\"v\"").framed(Framing::Close));
    assert_downloads(&server, &data(5000));
    let server = Server::new(|request| file(request, &data(5000), "\"v\"").framed(Framing::Close));
    assert_downloads(&server, &data(5000));
    assert_eq!(server.headers("range"), ["-", "bytes=5000-"]);
    let server = Server::replying([reply(200, "abc").framed(Framing::Close)]);
    assert_downloads(&server, b"abc");
    assert_eq!(server.seen().len(), 1);
}

#[test]
fn attempts_run_out_only_without_progress() {
    assert_downloads(&Server::new(|request| file(request, &data(5000), "\"v\"").cut(300)), &data(5000));
    let server = Server::replying([reply(200, data(5000)).cut(300)]);
    assert_says(download(&server).1.unwrap(), "at byte 300");
    assert_eq!(server.seen().len(), 3);

    let server = Server::replying([reply(200, data(5000)).cut(300).stalled()]);
    let read = open(Endpoint { timeout_seconds: "0.05", ..QUICK }, &server, None)
        .and_then(|mut part| Ok(part.stream.read_to_end(&mut Vec::new())?));
    assert_says(read.unwrap_err(), "socketTimeoutSeconds");
}

#[test]
fn what_is_not_the_file_is_refused() {
    for (answer, said) in [
        (reply(404, "no such export"), "HTTP 404 Not Found: no such export"),
        (reply(202, "working on it"), "HTTP 202"),
        (reply(206, "a").with("Content-Range", "bytes 0-0/9"), "HTTP 206"),
        (reply(200, "x").with("Content-Encoding", "br"), "`br`"),
        (reply(302, "").with("Location", "/data"), "more than 10 redirects"),
    ] {
        assert_says(download(&Server::replying([answer])).1.unwrap(), said);
    }
}

#[test]
fn another_origin_gets_the_range_but_no_credentials() {
    let store = breaking(|request| file(request, &data(5000), "\"v\""));
    let away = reply(302, "").with("Location", &store.url);
    let server =
        Server::new(
            move |request| {
                if request.target == "/data" { reply(307, "").with("Location", "/next") } else { away.clone() }
            },
        );
    let endpoint = Endpoint { headers: &[("X-Tenant", "a")], auth: Auth::Token { token: "example" }, ..QUICK };
    assert_eq!(open(endpoint, &server, None).unwrap().stream.read_to_end(&mut Vec::new()).unwrap(), 5000);
    assert_eq!([server.headers("x-tenant"), server.headers("authorization")], [["a"; 4], ["Bearer example"; 4]]);
    assert_eq!([store.headers("x-tenant"), store.headers("authorization")], [["-"; 2]; 2]);
    assert_eq!(store.headers("range"), ["-", "bytes=1000-"]);
}

#[test]
fn a_posted_secret_does_not_leave_the_origin() {
    let store = Server::replying([reply(200, "")]);
    let endpoint = Endpoint { body: r#"{"login":{"password":"example"}}"#, query: "ignored=1", ..POST };
    let server = Server::replying([307, 303].map(|status| reply(status, "").with("Location", &store.url)));
    assert_says(open(endpoint, &server, None).err().unwrap(), "holds a credential");
    open(endpoint, &server, None).unwrap();
    let [request] = &store.seen()[..] else { panic!() };
    assert_eq!((&*request.method, request.text(), &*server.seen()[0].target), ("GET", "", "/data"));
}

#[test]
fn a_share_fetches_little_more_than_itself() {
    let data = data(1 << 20);
    let served = data.clone();
    let server = Server::new(move |request| file(request, &served, "\"v\""));
    let mut part = open(QUICK, &server, Some(100)).unwrap();
    assert!(part.size == Some(1 << 20) && part.stream.can_jump());
    for (wanted, length) in [(10..20, 5), (50..60, 10), (500_000..600_000, 130_000), (1_048_000..2_000_000, 576)] {
        let mut bytes = vec![0; length];
        part.stream.jump(wanted.clone()).unwrap();
        part.stream.read_exact(&mut bytes).unwrap();
        assert!(bytes == data[wanted.start as usize..][..length]);
    }
    assert_eq!(part.stream.read(&mut [0]).unwrap(), 0);
    let ranges = ["0-99", "500000-599999", "600000-616383", "616384-649151", "1048000-1048575"];
    assert_eq!(server.headers("range"), ranges.map(|range| format!("bytes={range}")));
}

#[test]
fn a_first_range_that_does_not_work_gives_the_whole_file() {
    let cases: [(Server, &[u8]); 3] = [
        (Server::new(|request| file(request, b"", "\"v\"")), b""),
        (Server::new(|request| file(request, b"abcdef", "W/\"v\"")), b"abcdef"),
        (Server::replying([reply(200, "abcdef").with("ETag", "\"v\"").with("Accept-Ranges", "bytes")]), b"abcdef"),
    ];
    for (server, expected) in cases {
        let mut part = open(QUICK, &server, Some(2)).unwrap();
        assert!(expected.is_empty() || !part.stream.can_jump());
        assert_eq!(part.size, Some(expected.len() as u64));
        assert_eq!(std::io::read_to_string(&mut part.stream).unwrap().as_bytes(), expected);
    }
}

#[test]
fn reads_and_jumps_give_the_files_bytes_through_random_faults() {
    let data = std::sync::Arc::new(data(200_000));
    for seed in 0..60 {
        let served = data.clone();
        let server = Server::new(move |request| {
            let mut random = fastrand::Rng::with_seed(seed * 1000 + request.number as u64);
            let answer = match random.u8(..6) {
                0 => return reply(random.choice([0, 503]).unwrap(), ""),
                1 => reply(200, &*served).with("ETag", "\"v\""),
                _ => file(request, &served, "\"v\""),
            };
            let cut = random.bool().then(|| random.usize(..=answer.body.len()));
            answer.framed(if random.bool() { Framing::Length } else { Framing::Chunks }).cut(cut)
        });
        let mut random = fastrand::Rng::with_seed(seed);
        let retry = jobc_runtime::http::Retry { attempts: "99", ..QUICK.retry };
        let mut part = open(Endpoint { retry, ..QUICK }, &server, random.bool().then_some(5000)).unwrap();
        let mut at = 0;
        for _ in 0..8 {
            if random.bool() {
                at = random.usize(..=data.len());
                part.stream.jump(at as u64..at as u64 + random.u64(..30_000)).unwrap();
            }
            let (length, mut bytes) = (random.usize(..70_000), Vec::new());
            part.stream.by_ref().take(length as u64).read_to_end(&mut bytes).unwrap();
            assert!(bytes == data[at..data.len().min(at + length)], "seed {seed}");
            at += bytes.len();
        }
    }
}

#[test]
fn identity_outlasts_a_new_signature_but_not_other_data() {
    let endpoint = Endpoint {
        url: "${base}/f?day=${day}&key=${object}&X-Amz-Date=${at}&X-Amz-Signature=${s}&Expires=${at}",
        headers: &[("X-Tenant", "${tenant}"), ("Cookie", "${s}")],
        body: r#"{"q":"${q}","apiKey":"${s}"}"#,
        auth: Auth::Token { token: "${s}" },
        timeout_seconds: "${at}",
        ..POST
    };
    let identity = |change: &[(&str, &str)]| {
        let usual = [
            ("base", "http://127.0.0.1"),
            ("day", "1"),
            ("object", "a.csv"),
            ("at", "1"),
            ("s", "first-secret"),
            ("tenant", "a"),
            ("q", "a"),
        ];
        let context = context(params(&[&usual, change].concat()));
        HttpFile { endpoint, ..HttpFile::DEFAULT }.prepare(&context).unwrap().identity()
    };
    assert!(!identity(&[]).contains("first-secret"));
    assert_eq!(identity(&[]), identity(&[("at", "2"), ("s", "second-secret")]));
    for name in ["day", "object", "tenant", "q"] {
        assert_ne!(identity(&[]), identity(&[(name, "2")]), "{name}");
    }
}

#[test]
fn a_field_that_only_ends_in_key_may_name_the_data() {
    let identity = |endpoint, value| {
        let values = [("base", "http://127.0.0.1"), ("v", value), ("token", value), ("JOBC_SECRET_1", value)];
        HttpFile { endpoint, ..HttpFile::DEFAULT }.prepare(&context(params(&values))).unwrap().identity()
    };
    let cases = [
        (Endpoint { url: "${base}/a?x=1&project_key=a,${v}", ..QUICK }, true),
        (Endpoint { query: "key=${JOBC_SECRET_1}x&projectKey=${v}", ..QUICK }, true),
        (Endpoint { headers: &[("X-Tenant-Key", "${v}")], ..QUICK }, true),
        (Endpoint { body: r#"{"a": 1, "issue_key": "${v}"}"#, ..POST }, true),
        (Endpoint { query: "project_key=${token}&key=${JOBC_SECRET_1}", ..QUICK }, false),
        (Endpoint { query: "project_key=a&token=${v}&app_key=${v}&secret_key=${v}", ..QUICK }, false),
        (Endpoint { headers: &[("X-Api-Key", "${v}"), ("Authorization", "Bearer ${v}")], ..QUICK }, false),
    ];
    for (index, (endpoint, differs)) in cases.into_iter().enumerate() {
        assert_eq!(identity(endpoint, "first-value") != identity(endpoint, "other-value"), differs, "{index}");
        assert!(!identity(endpoint, "first-value").contains("first-value"));
    }
}
