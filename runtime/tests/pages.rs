//! Paged APIs, and how each kind of paging ends.

mod loopback;

use std::sync::Barrier;

use jobc_runtime::Result;
use jobc_runtime::format::json::path::Segment;
use jobc_runtime::http::{Auth, Endpoint};
use jobc_runtime::source::pages::{Paging, RestApi};
use jobc_runtime::source::{Context, Layout, Reader, Shard};
use loopback::*;

const OPEN_RANGE: Paging = Paging::Range { param: "page", start: "", end: "", step: "" };
const CURSOR: Paging = Paging::Cursor { path: &[Segment::Key("next")], param: "after" };

fn api(endpoint: Endpoint, paging: Paging) -> RestApi {
    RestApi { endpoint, data_path: &[Segment::Key("rows")], paging }
}

/// The records of the context's shard, and how the reading ended.
fn read(api: RestApi, context: &Context) -> (Vec<u64>, Result<()>) {
    let mut records = Vec::new();
    let mut read_all = || {
        let mut source = api.prepare(context)?;
        source.set_stride(context.shard.count);
        let mut index = context.shard.index as usize;
        while let Some(part) = source.open(index, None)? {
            let page: serde_json::Value = serde_json::from_reader(part.stream).unwrap_or_default();
            records.extend(page["rows"].as_array().into_iter().flatten().map(|row| row.as_u64().unwrap()));
            index += context.shard.count as usize;
        }
        Ok(())
    };
    let ended = read_all();
    (records, ended)
}

#[track_caller]
fn read_well(api: RestApi, context: &Context) -> Vec<u64> {
    let (records, ended) = read(api, context);
    ended.unwrap();
    records
}

fn page(rows: impl std::fmt::Display, next: &str) -> Reply {
    reply(200, format!(r#"{{"rows":[{rows}],"next":{next}}}"#))
}

fn number(request: &Request) -> u64 {
    request.query("page").unwrap().parse().unwrap()
}

#[test]
fn one_request_is_one_part() {
    let server = Server::replying([page("1,2", "3")]);
    assert_eq!(read_well(api(QUICK, Paging::Single), &server.context(&[])), [1, 2]);
}

#[test]
fn a_range_is_fetched_side_by_side_and_given_in_order() {
    let together = Barrier::new(3);
    let server = Server::new(move |request| {
        together.wait();
        reply(200, gzip(&page(number(request), "null").body)).with("Content-Encoding", "gzip")
    });
    let paging = Paging::Range { param: "page", start: "0", end: "55", step: "10" };
    let context = Context { concurrent: 3, ..server.context(&[]) };
    assert_eq!(read_well(api(Endpoint { query: "page=7&size=1", ..QUICK }, paging), &context), [0, 10, 20, 30, 40, 50]);
    assert_eq!(server.seen().len(), 6);
}

#[test]
fn post_sets_the_number_in_the_body() {
    for (body, param, sent) in [
        (
            r#"{"id": 12345678901234567890123, "page": 9, "z": 1.50}"#,
            "page",
            r#"{"id":12345678901234567890123,"page":1,"z":1.50}"#,
        ),
        (r#"{"paging": {"size": 2}}"#, "paging.no", r#"{"paging":{"size":2,"no":1}}"#),
        ("", "page", r#"{"page":1}"#),
        ("a=b%20c&page=9", "page", "a=b%20c&page=1"),
    ] {
        let server = Server::replying([page("", "null")]);
        let paging = Paging::Range { param, start: "", end: "1", step: "" };
        read_well(api(Endpoint { body, ..POST }, paging), &server.context(&[]));
        assert_eq!(server.seen()[0].text(), sent);
    }
}

#[test]
fn an_open_range_ends_at_an_empty_page_and_at_nothing_else() {
    for last in [page(" ", "1"), reply(200, r#"{"rows":null}"#), reply(200, "{ }"), reply(204, "")] {
        let server = Server::replying([page(1, "null"), page(2, "null").cut(5), page(2, "null"), last]);
        assert_eq!(read_well(api(QUICK, OPEN_RANGE), &server.context(&[])), [1, 2]);
    }
    for (last, said) in [
        (reply(200, r#"{"error":"slow down"}"#), "slow down"),
        (reply(200, r#"{"success":false,"rows":[]}"#), "reports a failure"),
        (reply(200, "<html>").with("Content-Type", "text/html"), "HTML"),
        (reply(404, ""), "(page 2): HTTP 404"),
        (page(1, "2"), "repeats"),
    ] {
        let (records, ended) = read(api(QUICK, OPEN_RANGE), &Server::replying([page(1, "1"), last]).context(&[]));
        assert_eq!(records, [1]);
        assert_says(ended.unwrap_err(), said);
    }
}

#[test]
fn shards_of_an_open_range_equal_a_whole_run_or_fail() {
    let shards = |server: &Server, count| -> Vec<_> {
        let context = |index| Context { concurrent: 2, shard: Shard { index, count }, ..server.context(&[]) };
        (0..count).map(|index| read(api(QUICK, OPEN_RANGE), &context(index))).collect()
    };
    let server = Server::new(|request| match number(request) {
        number @ ..=7 => page(number, "null"),
        8 => page("", "null"),
        _ => reply(404, ""),
    });
    for count in [1, 2, 3, 10] {
        let mut records: Vec<_> =
            shards(&server, count).into_iter().flat_map(|(records, ended)| ended.map(|()| records).unwrap()).collect();
        records.sort();
        assert_eq!(records, [1, 2, 3, 4, 5, 6, 7]);
    }
    let gapped = Server::new(|request| match number(request) {
        number @ (1 | 2 | 4) => page(number, "null"),
        _ => page("", "null"),
    });
    assert_says(shards(&gapped, 2).remove(0).1.unwrap_err(), "set endIndex");
}

#[test]
fn a_cursor_goes_back_exactly_as_it_came() {
    let pages = [page(1, "12345678901234567890123"), page("", r#""a+b/\u00e9=""#), page(2, "\"\"")];
    let server = Server::replying(pages.clone());
    assert_eq!(read_well(api(QUICK, CURSOR), &server.context(&[])), [1, 2]);
    let targets: Vec<_> = server.seen().into_iter().map(|request| request.target).collect();
    assert_eq!(targets, ["/data", "/data?after=12345678901234567890123", "/data?after=a%2Bb%2F%C3%A9%3D"]);

    let server = Server::replying(pages);
    let mut source = api(POST, CURSOR).prepare(&server.context(&[])).unwrap();
    assert!(source.open(2, None).unwrap().unwrap().name.ends_with("(page 3)"));
    assert_eq!(server.seen()[1].text(), r#"{"after":12345678901234567890123}"#);
    assert_eq!(source.layout(), Layout::Sequence("cursor paging"));
}

#[test]
fn a_repeat_is_an_error_and_is_not_given_out() {
    for (pages, given) in
        [(vec![page(1, "5")], vec![1]), (vec![page(1, "5"), page(2, "6"), page(3, "5")], vec![1, 2, 3])]
    {
        let (records, ended) = read(api(QUICK, CURSOR), &Server::replying(pages).context(&[]));
        assert_eq!(records, given);
        assert_says(ended.unwrap_err(), "repeats");
    }
    assert_eq!(read_well(api(QUICK, CURSOR), &Server::replying([page(1, "5"), page("", "5")]).context(&[])), [1]);
}

#[test]
fn a_link_to_another_origin_gets_no_credentials() {
    let next = |to: &str| format!("</first>; rel=\"first\", <{to}>; rel=\"next\"");
    let other = Server::replying([page(3, "null").with("Link", next("?p=4")), page(4, "null")]);
    let server =
        Server::replying([page(1, "null").with("Link", next("?p=2")), page(2, "null").with("Link", next(&other.url))]);
    let endpoint = Endpoint { auth: Auth::Token { token: "example" }, headers: &[("X-Api-Key", "example")], ..QUICK };
    assert_eq!(read_well(api(endpoint, Paging::Link), &server.context(&[])), [1, 2, 3, 4]);
    assert_eq!(
        (&*server.seen()[1].target, server.headers("authorization")),
        ("/data?p=2", vec!["Bearer example".into(); 2])
    );
    assert_eq!([other.headers("authorization"), other.headers("x-api-key")], [["-"; 2]; 2]);
}

const RANGE: Paging = Paging::Range { param: "page", start: "", end: "4", step: "" };

#[test]
fn a_refusal_in_a_200_does_not_pass_for_an_empty_page() {
    let first = || reply(200, r#"{"code":0,"rows":[1],"next":"b"}"#);
    for paging in [OPEN_RANGE, RANGE, CURSOR] {
        for refusal in [r#"{"code":"E7","rows":null}"#, r#"{"code":7,"rows":{}}"#, r#"{"status":429,"rows":[]}"#] {
            let (records, ended) =
                read(api(QUICK, paging), &Server::replying([first(), reply(200, refusal)]).context(&[]));
            assert_eq!(records, [1]);
            assert_says(ended.unwrap_err(), refusal);
        }
        for end in [r#"{"code":"0","rows":null}"#, r#"{"code":404,"rows":[]}"#, r#"{"status":"end","rows":{}}"#] {
            assert_eq!(read_well(api(QUICK, paging), &Server::replying([first(), reply(200, end)]).context(&[])), [1]);
        }
    }
    let server = Server::new(
        move |request| if number(request) == 1 { first() } else { reply(200, r#"{"code":7,"rows":null}"#) },
    );
    let refused_at_once = Server::replying([reply(200, r#"{"code":7,"rows":null}"#), first()]);
    assert_says(read(api(QUICK, RANGE), &refused_at_once.context(&[])).1.unwrap_err(), r#""code":7"#);
    let second_shard = Context { shard: Shard { index: 1, count: 2 }, ..server.context(&[]) };
    assert_says(read(api(QUICK, OPEN_RANGE), &second_shard).1.unwrap_err(), "suggests a failure");
}

#[test]
fn a_range_with_an_end_fails_on_a_repeat_too() {
    let one = |id: u8| reply(200, format!(r#"{{"rows":{{"id":{id}}}}}"#));
    for pages in [vec![page(1, "0")], vec![page(1, "0"), page(2, "0")], vec![one(1)]] {
        assert_says(read(api(QUICK, RANGE), &Server::replying(pages).context(&[])).1.unwrap_err(), "repeats");
    }
    for pages in [vec![one(1), one(2)], vec![page(1, "0"), page("", "0")]] {
        let server = Server::replying(pages);
        read_well(api(QUICK, RANGE), &server.context(&[]));
        assert_eq!(server.seen().len(), 4);
    }
}

#[test]
fn a_pages_version_goes_by_its_records_alone() {
    let tagged = |rows: u8, id: &str| page(rows, id).with("ETag", format!("\"{rows}-{id}\""));
    let server = Server::replying([tagged(1, "7"), tagged(1, "8"), tagged(2, "8"), page(1, "7")]);
    let open = || api(QUICK, RANGE).prepare(&server.context(&[])).unwrap().open(0, None).unwrap().unwrap().version;
    let [first, again, changed, untagged] = [(); 4].map(|()| open());
    assert!(first.is_some() && first == again && first != changed && untagged.is_none());
}

#[test]
fn few_pages_are_asked_for_before_the_size_of_one_is_known() {
    let server = Server::new(|request| page(number(request), "null"));
    let mut source = api(QUICK, OPEN_RANGE).prepare(&Context { concurrent: 200, ..server.context(&[]) }).unwrap();
    source.open(0, None).unwrap();
    assert!(server.seen().len() <= 4);
}
