//! What the top of a file, the envelope of an answer and a glob must not pass over in silence.

mod loopback;

use std::io::{self, Cursor};
use std::os::unix::fs::symlink;
use std::sync::Arc;

use jobc_runtime::format::Format;
use jobc_runtime::format::delimited::Layout;
use jobc_runtime::prelude::*;
use jobc_runtime::source::{self, Part, Reader};
use loopback::{assert_says, context, params};

fn head(dialect: Dialect, least: usize, text: &str) -> Result<()> {
    Layout::read(&dialect, &Columns::at_least(least), text.as_bytes(), true).map(drop)
}

#[test]
fn a_wrong_line_delimiter_does_not_make_one_row_of_a_file() {
    let crlf = Dialect { line_end: LineEnd::Exactly(b"\r\n"), ..Dialect::CSV };
    let custom = Dialect { line_end: LineEnd::Exactly(b"<eol>"), ..Dialect::TEXT };
    for (dialect, least, text) in [
        (crlf, 0, "a,b\n1,2\n"),
        (crlf, 2, "\"a\",\"b\"\n\"1\",\"2\"\r\n"),
        (custom, 2, "a,b\n1,2\n"),
        (Dialect { skip_header: true, ..custom }, 0, "a,b\r\n1,2"),
        (Dialect { skip_lines: 1, ..custom }, 2, "title\n1,2\n"),
        (Dialect { comment: Some(b'#'), ..crlf }, 2, "# note\n1,2\n"),
    ] {
        assert_says(head(dialect, least, text).unwrap_err(), "`lineDelimiter`");
    }
    for (dialect, least, text) in [
        (crlf, 2, "a,\"b\nc\"\n"),
        (crlf, 2, "a,b\nc\r\n1,2"),
        (custom, 2, "a,b\nc"),
        (custom, 2, "a,b\nc,unread<eol>"),
        (Dialect { delimiter: b"\n", ..custom }, 1, "a\nb\nc"),
    ] {
        head(dialect, least, text).unwrap();
    }
}

#[test]
fn a_stray_quote_in_a_header_swallows_no_record() {
    let headed = Dialect { skip_header: true, ..Dialect::CSV };
    assert_says(head(headed, 2, "id,\"name\n1,a\n2,\"b\"\n3,c\n").unwrap_err(), "line 1: the header");
    head(headed, 2, "id,\"two\nlines\"\n1,a\n").unwrap();
    head(headed, 2, "id,\"size\" in cm\n1,a\n").unwrap();
}

/// A job that reads the list at `data`, or the whole answer as one.
struct Answer<const HAS_PATH: bool>;

impl<const HAS_PATH: bool> Encode for Answer<HAS_PATH> {
    type Row<'a> = ();

    fn encode(&self, (): &(), _: &mut Out<impl Level>) {}
}

impl<const HAS_PATH: bool> DecodeJson for Answer<HAS_PATH> {
    const RECORDS: Records = Records::Each(if HAS_PATH { &[Segment::Key("data")] } else { &[] });
    const PATHS: &'static [&'static str] = &[];
    const IS_ANSWER: bool = true;

    fn decode<'a>(&'a self, _: &mut Parser<'a, Self, impl Level>) {}
}

#[test]
fn an_answer_that_failed_or_is_empty_has_no_record() {
    let count = |has_path: bool, body: &str| -> Result<usize> {
        let format: Arc<dyn Format> =
            if has_path { Arc::new(Json(Answer::<true>)) } else { Arc::new(Json(Answer::<false>)) };
        let part = format.frame(Part::plain("answer".into(), Box::new(Cursor::new(body.as_bytes().to_vec()))))?;
        Ok(io::read_to_string(part.stream)?.split('\x1e').filter(|record| !record.trim().is_empty()).count())
    };
    for (has_path, body) in [
        (true, r#"{"success":"false","data":null}"#),
        (true, r#"{"data":[1],"errors":true}"#),
        (false, r#"{"success":false,"error":"x"}"#),
    ] {
        assert_says(count(has_path, body).unwrap_err(), "reports a failure");
    }
    for (has_path, body, records) in [
        (true, r#"{"data": { }, "errors": [], "n": 1}"#, 0),
        (false, "{}", 0),
        (true, r#"{"success":true,"data":{"success":false}}"#, 1),
        (false, r#"[{"success":false},{}]"#, 2),
        (false, r#"{"id":1}"#, 1),
    ] {
        assert_eq!(count(has_path, body).unwrap(), records, "{body}");
    }
}

#[test]
fn a_glob_fails_on_what_it_cannot_look_at() {
    let folder = tempfile::tempdir().unwrap();
    let find = |glob: &str| {
        let path = format!("{}/{glob}", folder.path().display());
        LocalFiles { paths: &["${path}"] }.prepare(&context(params(&[("path", &path)]))).map(|files| files.layout())
    };
    std::fs::create_dir(folder.path().join("a")).unwrap();
    for name in ["a/1.csv", "notes"] {
        std::fs::write(folder.path().join(name), "1\n").unwrap();
    }
    assert_eq!(find("*/*.csv").unwrap(), source::Layout::Files(1));
    for (link, target, globs) in [("a/2.csv", "gone", ["a/*.csv", "**/*.csv"]), ("b", "b", ["*/1.csv", ""])] {
        symlink(target, folder.path().join(link)).unwrap();
        globs.into_iter().for_each(|glob| assert_says(find(glob).unwrap_err(), "it is a link"));
        std::fs::remove_file(folder.path().join(link)).unwrap();
    }
}
