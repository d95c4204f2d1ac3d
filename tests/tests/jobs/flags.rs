//! The command line of a job's binary, and its parameters.

use jobc_tests::job::{download, file, generated, local, rest};
use jobc_tests::sample::{csv, csv_with_dirty, ids, ids_but};
use jobc_tests::{Job, Rig};
use serde_json::json;

#[test]
fn a_bad_command_line_is_exit_2_before_any_request() {
    let cases = [
        ("--nonsense", "--nonsense"),
        ("--skip many", "--skip"),
        ("--shard 2/2", "0/4"),
        ("-p nameless", "has no `=`"),
        ("batch=0", "batchSize"),
        ("concurrent=many", "speed.concurrent"),
        ("throttle=true mbps=0", "speed.mbps"),
        ("base=nowhere", "http"),
        ("--env-file missing", "missing"),
        ("--state no/such/folder", "no/such/folder"),
        ("--report no/such/folder", "cannot write the report"),
    ];
    let rig = Rig::serving(csv(0..3));
    for (flags, message) in cases {
        assert_eq!(rig.run(&Job::main(), flags).fails(2, message).stdout, "");
        assert!(rig.server.requests("/file").is_empty(), "{flags}");
    }
    assert_eq!(rig.run(&Job::main(), "batch=0").report["status"], "failed");
}

#[test]
fn help_and_version() {
    let rig = Rig::default();
    let help = rig.run(&Job::main(), "--help").fails(0, "").stdout;
    assert!(Job::main().program.parameters.iter().all(|name| help.contains(&format!("\n  {name}\n"))), "{help}");
    assert!(rig.run(&Job::main(), "--version").fails(0, "").stdout.starts_with("job (jobc "));
}

#[test]
fn quiet_leaves_only_errors() {
    let rig = Rig::serving(csv_with_dirty(0..3, &[1]));
    rig.run(&Job::main(), "spare=1").ok().says("does not use the parameter `spare`");
    assert_eq!(rig.run(&Job::main(), "spare=1 --quiet").ok().stderr, "");
    rig.run(&Job::main(), "errors=0 --quiet").fails(1, "error: ");
}

#[test]
fn skip_and_limit_count_dirty_records_but_not_blank_rows() {
    let rig = Rig::serving(format!("\n\n{}", csv_with_dirty(0..30_000, &[1, 20_001])));
    let cases = [
        ("--limit 0", vec![], 0),
        ("--limit 3", vec![0, 2], 1),
        ("--skip 20000 --limit 600", ids_but(20_000..20_600, &[20_001]), 1),
        ("--skip 29998 --limit 18446744073709551615", ids(29_998..30_000), 0),
        ("--skip 40000", vec![], 0),
    ];
    for (flags, sent, rejected) in cases {
        assert_eq!(rig.run(&Job::main(), flags).ok().count("rejected"), rejected, "{flags}");
        assert_eq!(rig.server.take_ids(), sent, "{flags}");
    }
}

#[test]
fn the_way_on_that_a_failure_names_is_right() {
    let rig = Rig::serving(csv(0..100));
    rig.server.accept_only(3);
    rig.run(&Job::main(), "batch=10 --skip 5 --limit 80").fails(1, "--skip 35 --limit 50");
    rig.server.accept_all();
    rig.run(&Job::main(), "--skip 35 --limit 50").ok();
    assert_eq!(rig.server.take_ids(), ids(5..85));
}

#[test]
fn a_dry_run_prints_what_would_go_and_leaves_nothing() {
    let input = csv_with_dirty(0..8, &[2]);
    let rig = Rig::serving(&*input);
    rig.write("in", input);
    let bodies = rig.run(&Job::main(), "batch=3 --dry-run --state state").ok().stdout;
    let rows = rig.run(&Job::new(local(), file()), "--dry-run").ok().stdout;
    assert_eq!(rows, csv(0..2) + &csv(3..8));
    assert_eq!(rig.list(""), ["in", "report", "stderr", "stdout"]);
    assert!(rig.server.requests("/sink").is_empty());

    rig.run(&Job::main(), "batch=3").ok();
    assert_eq!(bodies, String::from_iter(rig.server.take_accepted().iter().map(|batch| format!("{}\n", batch.text()))));
}

#[test]
fn a_parameter_comes_from_the_flag_the_environment_then_the_env_file() {
    let (rig, job) = (Rig::default(), Job::new(generated(), rest()));
    let text = |flags: &[&str], environment: Option<&str>| {
        let mut command = rig.command(&job, "count=1");
        command.args(flags).env_remove("text").envs(environment.map(|value| ("text", value)));
        rig.start(&mut command).wait().ok();
        rig.server.take_accepted()[0].records()[0]["text"].clone()
    };
    rig.write("job.env", "text=default file\n");
    rig.write("named", "text=named file\n");
    assert_eq!(text(&[], None), "default file");
    assert_eq!(text(&["--env-file", "named"], None), "named file");
    assert_eq!(text(&[], Some("environment")), "environment");
    assert_eq!(text(&["-p", "-Dbatch=1 -Dtext='two words'"], Some("environment")), "two words");
    for value in [r"C:\temp", r#"say "hi""#, "${count}", "$count", "a=b", ""] {
        assert_eq!(text(&["-p", &format!("text={value}")], None), value);
    }
}

#[test]
fn every_unset_parameter_is_named() {
    let rig = Rig::default();
    rig.start(rig.command(&Job::main(), "").env_remove("batch").env_remove("query")).wait().fails(2, "batch, query");
}

#[test]
fn a_parameter_stays_text_wherever_it_goes() {
    let column = json!([{"index": 0, "type": "long"}, {"type": "string", "value": "${a.b} $d $dt $${a} $other"}]);
    let reader = json!({
        "fileName": "${base}/${name}", "requestParam": "q=${q}", "requestHeaders": {"X-Note": "${note}"},
        "column": column,
    });
    let (rig, job) = (Rig::default(), Job::new(download().with(reader), rest()));
    rig.server.serve("/a/b%3Fc%23", "1\n");
    rig.run(&job, "name=a/b?c# q=x&y=% a=0 a.b=1 d=2 dt=3").ok();
    assert_eq!(rig.server.requests("/a/b%3Fc%23")[0].query("q"), Some("x%26y%3D%25"));
    assert_eq!(rig.server.take_accepted()[0].records()[0]["text"], "1 2 3 ${a} $other");
    rig.start(rig.command(&job, "").env("note", "a\r\nX-Other: b")).wait().fails(2, "note");
}

#[test]
fn a_report_or_rejects_on_standard_output_leave_the_rows_alone() {
    let rig = Rig::serving(csv_with_dirty(0..3, &[1]));
    let outcome = rig.run(&Job::main(), "--dry-run batch=1 --report /dev/stdout --rejects /dev/stdout").fails(0, "");
    let lines: Vec<serde_json::Value> =
        outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((lines.len(), &lines[3]["status"]), (4, &"ok".into()), "{}", outcome.stdout);
}
