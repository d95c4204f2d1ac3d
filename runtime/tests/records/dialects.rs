//! What each kind of line means, case by case.

use std::sync::Arc;

use jobc_runtime::format::{Format, RECORD_LIMIT};
use jobc_runtime::prelude::*;

use crate::checks::run::{Outcome, Way, run};
use crate::checks::splitter::{CSV, ESCAPED_TEXT, ESCAPED_TSV, GBK, PIPES, SPACED, Splitter, TILDES, TRIMMED};

/// The rows, then each dirty line's number, how many rows were skipped, and where the job failed.
fn summary(outcome: &Outcome) -> String {
    let mut parts: Vec<_> = outcome.output.lines().map(String::from).collect();
    parts.extend(outcome.rejects.iter().map(|reject| format!("dirty {}", reject.line.unwrap())));
    parts.extend((outcome.skipped > 0).then(|| format!("skipped {}", outcome.skipped)));
    parts.extend(outcome.failure.iter().map(|failure| format!("fails on {}", failure.split(": ").nth(1).unwrap())));
    parts.join(" ")
}

fn each(job: Splitter, cases: &[(&str, &str)]) {
    for &(text, expected) in cases {
        let file = job.dialect.encoding.encode(text).0;
        assert_eq!(summary(&job.run(&file, &Way::default())), expected, "{text:?}");
        job.check(&file, &Way { reads: vec![1], workers: 2, ..Way::default() });
    }
}

#[test]
fn quotes() {
    each(
        CSV,
        &[
            ("\"a,b\",\"c\"\"d\",\"e\r\nf\"\n", r#"["a,b","c\"d","e\r\nf"]"#),
            ("e\"f,g\"\"h\n5\",x\n", r#"["e\"f","g\"\"h"] ["5\"","x"]"#),
            (" \" a \"\t, b \n", r#"[" a "," b "]"#),
            ("a\n\"a\"junk\n\"a\" \"x\"\n\"k\\\"l\"\nb\n", r#"["a"] ["b"] dirty 2 dirty 3 dirty 4"#),
            ("a\n\"b\nb\"\n\"c\nd\n", r#"["a"] ["b\nb"] fails on line 4"#),
            ("\"a", "fails on line 1"),
        ],
    );
}

#[test]
fn lines() {
    each(
        CSV,
        &[
            ("", ""),
            ("a\nb\r\nc\rd", r#"["a"] ["b"] ["c"] ["d"]"#),
            ("\n \t\n,\na,b\n , \n\"\",\n", r#"["a","b"] ["",""] skipped 4"#),
            ("#a\n", r##"["#a"]"##),
            ("\u{feff}\"a\"\n", r#"["a"]"#),
            ("sep=,\na,b\n", r#"["a","b"]"#),
            ("sep=;\na;b\n", "fails on line 1"),
            ("a\0,\0b\0\n\0", "fails on line 1"),
        ],
    );
}

#[test]
fn widths() {
    each(CSV, &[("a,b\n1,2,\n1,2,3\n1\n", r#"["a","b"] ["1","2",""] ["1"] dirty 3"#)]);
    each(TRIMMED, &[("a\n1,2\n", r#"["a"] ["1","2"]"#)]);
    each(PIPES, &[("a||b\nc\n", r#"["a","b"] dirty 2"#), ("\na,b\n", "fails on line 2")]);
    each(GBK, &[("title\na|b|c\n1|2|\n1|2|3\n", r#"["1","2",""] dirty 4"#)]);
}

#[test]
fn delimiters_and_line_ends() {
    each(PIPES, &[("\"a||b\"\na|||b\na|b||\n", r#"["\"a","b\""] ["a","|b"] ["a|b",""]"#)]);
    each(TILDES, &[("a，b\n~~~c，\"~~\"~~", r#"["a","b\n"] ["~c","~~"]"#)]);
    each(SPACED, &[("'a | b' | c|\n\r\n# '\r\nd\r\n", r#"["a | b","c|\n"] ["d"]"#)]);
}

#[test]
fn trimming_and_comments() {
    each(
        TRIMMED,
        &[
            (" a\t, \" b \" ,\u{3000}c\u{a0}\n", "[\"a\",\" b \",\"\u{3000}c\u{a0}\"]"),
            ("#\"\na,#b\n\"#c\"\n  # indented, and last", r##"["a","#b"] ["#c"]"##),
        ],
    );
}

#[test]
fn backslashes() {
    each(
        ESCAPED_TSV,
        &[
            ("\"\\\"\\n\\t\\x41\\u0042\\q\\\\\"\ta\\n\n", r#"["\"\n\tABq\\","a\\n"]"#),
            ("\"\\ud83d\\ude00\"\n\"\\ud83d\"\n\"\\xZZ\"\n\"a\"\"b\"\n", r#"["😀"] dirty 2 dirty 3 dirty 4"#),
            ("a\n\n\t\n", r#"["a"] [""] ["",""]"#),
        ],
    );
    each(ESCAPED_TEXT, &[(" a\\,b\\; ,c\\ ;d\\", r#"["a,b;","c "] dirty 3"#)]);
}

#[test]
fn headers_and_encodings() {
    each(
        GBK,
        &[
            ("\"a title\n\n\"two\nlines\"|b\n亅|乗\n", r#"["亅","乗"] skipped 1"#),
            ("title\na|b", ""),
            ("title\nreport||\na|b|c\n", "fails on line 2"),
        ],
    );
    let outcome = GBK.run(b"\xb1\xea\na|b\n\xb1\xea|1\n2|\x81\n3|4\n", &Way::default());
    assert_eq!(summary(&outcome), r#"["标","1"] ["3","4"] dirty 4"#);
    assert!(outcome.rejects[0].offset == 12 && outcome.rejects[0].reason.contains("`encoding`"));
}

#[test]
fn a_record_over_the_limit_fails_on_its_line() {
    let file = [b"a\n\"", &b"x".repeat(RECORD_LIMIT + (1 << 20))[..], b"\"\n"].concat();
    let outcome = CSV.run(&file, &Way::default());
    assert_eq!(summary(&outcome), r#"["a"] fails on line 2"#);
    assert!(outcome.failure.unwrap().contains("64 MiB"));
}

/// A job as jobc writes it, with a column of each type.
struct Orders;

struct Row<'a> {
    id: Option<Long<'a>>,
    paid: Option<bool>,
    total: Option<Double<'a>>,
    note: Option<Text<'a>>,
    at: Option<Date<'a>>,
}

impl DecodeDelimited for Orders {
    const DIALECT: Dialect = Dialect { skip_header: true, ..Dialect::CSV };
    const COLUMNS: Columns = Columns { headers: &["Order ID"], ..Columns::at_least(4) };
    const RULES: Rules<'static> = Rules { null_formats: &["\\N"], ..Rules::PLAIN };

    #[inline(always)]
    fn decode<'a>(&'a self, record: &Record<'a, Self, impl Level>) -> Row<'a> {
        Row {
            id: record.headed(0).long(),
            paid: record.at(0).boolean(),
            total: record.at(1).double(),
            note: record.at(2).string(),
            at: record.at(3).date(None),
        }
    }
}

impl Encode for Orders {
    type Row<'a> = Row<'a>;

    #[inline(always)]
    fn encode(&self, row: &Row, out: &mut Out<impl Level>) {
        out.raw(b"[");
        out.json(row.id);
        out.raw(b",");
        out.json(row.paid);
        out.raw(b",");
        out.json(row.total);
        out.raw(b",");
        out.json(row.note);
        out.raw(b",");
        out.json(row.at);
        out.raw(b"]\n");
    }
}

fn orders(text: &str, way: &Way) -> Outcome {
    run(&(Arc::new(Delimited(Orders)) as Arc<dyn Format>), &[text.as_bytes()], way)
}

#[test]
fn a_header_is_found_by_name_or_the_job_fails() {
    let cases = [
        ("a,b,c,d,e,\" order id \"\ny,1,x,20240325,,7\n", r#"[7,true,1,"x","2024-03-25"]"#),
        ("a,b,c,d,order\ny,1,x,20240325,7\n", "fails on line 1"),
        ("a,b,c,d,Order ID,ORDER ID\ny,1,x,20240325,7,8\n", "fails on line 1"),
    ];
    for (text, expected) in cases {
        assert_eq!(summary(&orders(text, &Way::default())), expected);
    }
    let failure = orders("a;b;c;d;Order ID\n", &Way::default()).failure.unwrap();
    assert!(failure.contains("`fieldDelimiter` (is it \";\"?)") && failure.contains("`skipLines`"), "{failure}");
}

#[test]
fn typed_rows_in_any_order_give_what_each_does_alone() {
    let rows = [
        ("true,1.50,plain,2024-03-25 17:06:54,1", Ok(r#"[1,true,1.50,"plain","2024-03-25 17:06:54"]"#)),
        (r#""FALSE","-2e5","a ""b""","2024-02-29","-2""#, Ok(r#"[-2,false,-2e5,"a \"b\"","2024-02-29"]"#)),
        (" n , .5, 5\" ,2024/3/5T1:02Z,+003", Ok(r#"[3,false,0.5," 5\" ","2024-03-05 01:02:00+00:00"]"#)),
        (",,,,4", Ok(r#"[4,null,null,"",null]"#)),
        ("\\N,\\N,\"\\N\",\\N,\\N", Ok("[null,null,null,null,null]")),
        ("y,1,x,2024-02-30,6", Err(r#"column 3: "2024-02-30" is not a day"#)),
        ("maybe,1,x,,7.5", Err(r#"column 4: "7.5" is not a whole number"#)),
        ("y,1,x,", Err("has 4 of the 5 cells")),
    ];
    crate::for_seeds(30, |rng| {
        let rows: Vec<_> = (0..crate::pick(rng, &[5, 50, 1500])).map(|_| crate::pick(rng, &rows)).collect();
        let text = rows.iter().fold("a,b,c,d,Order ID".to_owned(), |text, row| text + "\r\n" + row.0);
        let outcome = orders(&text, &crate::any_way(rng, text.len()));
        let (mut output, mut rejects) = (outcome.output.lines(), outcome.rejects.iter());
        for (line, (raw, expected)) in (2..).zip(rows) {
            match expected {
                Ok(json) => assert_eq!(output.next(), Some(json)),
                Err(why) => {
                    let reject = rejects.next().unwrap();
                    assert!(
                        reject.line == Some(line) && reject.raw == raw && reject.reason.contains(why),
                        "{reject:?}"
                    );
                }
            }
        }
        assert_eq!((output.next(), rejects.next(), outcome.failure), (None, None, None));
    });
}
