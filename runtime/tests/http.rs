//! The writer's target against a server that answers in every way.

mod loopback;

use std::io::Read;

use jobc_runtime::ErrorKind;
use jobc_runtime::format::json::path::Segment;
use jobc_runtime::http::{Endpoint, Outcome, Retry, SuccessWhen, Target, TargetRules};
use jobc_runtime::source::Context;
use jobc_runtime::stop::Stop;
use loopback::*;

fn counts(context: &Context) -> [u64; 3] {
    let tally = &context.tally;
    [tally.requests.get(), tally.retries.get(), tally.maybe_duplicated.get()]
}

#[tokio::test]
async fn the_request_is_what_the_job_says() {
    let server = Server::replying([reply(200, "{}")]);
    let endpoint = Endpoint {
        url: "${base}/a b/${dir}?own=1",
        query: "abc=${v}&amp;def=1",
        headers: &[("X-One", "old"), ("x-one", "${v}"), ("Content-Length", "99")],
        ..POST
    };
    assert_acknowledged(deliver(&endpoint, &server.context(&[("v", "a&b"), ("dir", "x/y?")])).await);
    let [request] = &server.seen()[..] else { panic!() };
    assert_eq!((&*request.method, &*request.target), ("POST", "/a%20b/x/y%3F?own=1&abc=a%26b&def=1"));
    let headers = ["x-one", "content-type", "idempotency-key"].map(|name| request.header(name).unwrap());
    assert_eq!((headers, request.text()), (["a&b", "application/json", "key-1"], "[1]"));
}

#[tokio::test]
async fn retries_keep_the_key_and_count_what_may_be_duplicated() {
    let cases = [
        (reply(503, ""), reply(429, ""), 0),
        (reply(0, ""), reply(409, "in progress"), 5),
        (reply(504, ""), reply(0, ""), 5),
        (reply(200, r#"{"success":false}"#).cut(3), reply(503, ""), 5),
    ];
    for (first, second, duplicated) in cases {
        let server = Server::replying([first, second, reply(201, "")]);
        let context = server.context(&[]);
        assert_acknowledged(deliver(&POST, &context).await);
        assert_eq!(server.headers("idempotency-key"), ["key-1"; 3]);
        assert_eq!(counts(&context), [3, 2, duplicated]);
    }
}

#[tokio::test]
async fn out_of_attempts_the_job_fails() {
    let server = Server::replying([reply(500, "out of\n  disk")]);
    let message = failure(deliver(&POST, &server.context(&[])).await);
    assert_says(&message, "HTTP 500 Internal Server Error: out of disk; gave up at attempt 3");
    assert_eq!(server.seen().len(), 3);

    let server = Server::replying([reply(429, "").with("Retry-After", 86400)]);
    assert_says(failure(deliver(&POST, &server.context(&[])).await), "86400 s");

    let server = Server::replying([reply(200, "{}").cut(1).stalled()]);
    let impatient = Endpoint { timeout_seconds: "0.02", ..POST };
    assert_says(failure(deliver(&impatient, &server.context(&[])).await), "timeoutSeconds");
}

#[tokio::test]
async fn refusals_carry_the_answers_text() {
    let server = Server::replying([reply(413, "too big"), reply(409, "taken"), reply(422, "x".repeat(200_000))]);
    let context = server.context(&[]);
    assert!(matches!(deliver(&POST, &context).await, Outcome::TooLarge(text) if text.ends_with("too big")));
    assert!(matches!(deliver(&POST, &context).await, Outcome::Refused(text) if text == "HTTP 409 Conflict: taken"));
    assert!(matches!(deliver(&POST, &context).await, Outcome::Refused(text) if text.len() < 600));
}

#[tokio::test]
async fn a_false_success_is_found_however_it_is_sent() {
    let late = format!(r#"{{"items":"{}","errors":true}}"#, "x".repeat(1 << 20));
    for answer in [
        reply(200, late),
        reply(200, "\u{feff}{\"success\":false}"),
        reply(200, b"{\"message\":\"\xca\xa7\xb0\xdc\",\"success\":false}"),
        reply(200, gzip(br#"{"success":false}"#)).with("Content-Encoding", "gzip"),
    ] {
        assert_says(failure(deliver(&POST, &Server::replying([answer]).context(&[])).await), "reports a failure");
    }
}

#[tokio::test]
async fn redirects_keep_the_body_and_stay_within_the_origin() {
    let server = Server::replying([reply(308, "").with("Location", "moved?x=1"), reply(200, "")]);
    assert_acknowledged(deliver(&POST, &server.context(&[])).await);
    let last = &server.seen()[1];
    assert_eq!((&*last.method, &*last.target, last.text()), ("POST", "/moved?x=1", "[1]"));
    assert_eq!(server.headers("idempotency-key"), ["key-1"; 2]);

    let other = Server::replying([reply(200, "")]);
    let away = format!("{}/there?t=1", other.url);
    for (status, to, said) in [(307, &*away, "/there?t=***"), (302, "/login", "/login"), (307, "/data", "redirects")] {
        let server = Server::replying([reply(status, "").with("Location", to)]);
        assert_says(failure(deliver(&POST, &server.context(&[])).await), said);
    }
    assert!(other.seen().is_empty());
}

#[tokio::test]
async fn a_stop_finishes_the_request_in_flight_and_starts_no_other() {
    let endpoint = Endpoint { retry: Retry { initial_seconds: "3600", max_seconds: "3600", attempts: "" }, ..POST };
    for status in [200, 503] {
        let stop = Stop::default();
        let signal = stop.clone();
        let server = Server::new(move |_| {
            signal.set();
            reply(status, "")
        });
        let target = Target::prepare(&endpoint, &TargetRules::DEFAULT, &server.context(&[]), stop).unwrap();
        let outcome = target.deliver("[]".into(), "a", 1).await;
        assert!(matches!((status, outcome), (200, Outcome::Acknowledged) | (503, Outcome::Stopped)));
        assert!(matches!(target.deliver("[]".into(), "b", 1).await, Outcome::Stopped));
        assert_eq!(server.seen().len(), 1);
    }
}

#[tokio::test]
async fn rules_shape_the_body_and_judge_the_answer() {
    let server = Server::replying([reply(200, r#"{"code":0}"#), reply(200, r#"{"code":7}"#)]);
    let success_when = Some(SuccessWhen { path: &[Segment::Key("code")], equals: "0" });
    let rules = TargetRules { success_when, gzip: true, ndjson: true };
    let target = Target::prepare(&POST, &rules, &server.context(&[]), Stop::default()).unwrap();
    let bodies = ["{}\n".repeat(50_000), "{}\n".to_owned()];
    // Spawned, which also shows that a delivery is `Send`.
    let sent = bodies.clone();
    let outcomes = tokio::spawn(async move {
        let [large, small] = sent;
        (target.deliver(large.into(), "a", 1).await, target.deliver(small.into(), "b", 1).await)
    });
    let (first, second) = outcomes.await.unwrap();
    assert_acknowledged(first);
    assert_says(failure(second), r#"{"code":7}; successWhen needs `code` to be 0"#);
    for (request, body) in server.seen().iter().zip(bodies) {
        let mut decoded = String::new();
        flate2::read::GzDecoder::new(&request.body[..]).read_to_string(&mut decoded).unwrap();
        assert!(decoded == body);
    }
    assert_eq!(server.headers("content-type"), ["application/x-ndjson"; 2]);
    assert_eq!(server.headers("content-encoding"), ["gzip"; 2]);
}

#[test]
fn bad_settings_are_usage_errors() {
    let context = context(params(&[("base", "http://127.0.0.1"), ("break", "a\r\nX: y"), ("up", "../admin")]));
    for (endpoint, said) in [
        (Endpoint { url: "127.0.0.1/data", ..POST }, "http://"),
        (Endpoint { url: "${base}/a#b", ..POST }, "%23"),
        (Endpoint { url: "${base}/${up}", ..POST }, "`..`"),
        (Endpoint { headers: &[("X-A", "${break}")], ..POST }, "line break"),
        (Endpoint { headers: &[("X A", "b")], ..POST }, "header name"),
        (Endpoint { timeout_seconds: "-1", ..POST }, "timeoutSeconds"),
        (Endpoint { retry: Retry { attempts: "0", ..Retry::DEFAULT }, ..POST }, "retry.attempts"),
    ] {
        let error = Target::prepare(&endpoint, &TargetRules::DEFAULT, &context, Stop::default()).err().unwrap();
        assert_eq!(error.kind, ErrorKind::Usage);
        assert_says(error, said);
    }
}
