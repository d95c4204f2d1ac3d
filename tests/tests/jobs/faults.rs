//! Everything goes wrong at random, and still each record ends up stored or rejected, once.
//!
//! `JOBC_SEEDS=1000` runs more seeds. A seed fixes the input, the settings and which batches are refused; where the
//! passing faults and the kills fall also depends on timing.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{env, thread};

use fastrand::Rng;
use jobc_tests::job::{download, rest};
use jobc_tests::sample::gzip;
use jobc_tests::{Job, Reply, Request, Rig};
use serde_json::{Value, json};

/// Seeds mostly sleep.
const SIDE_BY_SIDE: usize = 12;
const TIMEOUT: Duration = Duration::from_millis(200);
const STALL: Duration = Duration::from_millis(250);
/// About how long the target takes over a whole input: a few of the job's saves.
const WORK: Duration = Duration::from_millis(900);

#[derive(Debug, Default)]
struct Totals {
    records: AtomicU64,
    rejected: AtomicU64,
    repeated_requests: AtomicU64,
    kills: AtomicU64,
    kills_after_progress_was_saved: AtomicU64,
    kills_with_progress_unsaved: AtomicU64,
}

#[test]
fn no_record_is_lost_or_doubled() {
    let seeds = env::var("JOBC_SEEDS").map_or(24, |count| count.parse().unwrap());
    let (next, totals) = (AtomicU64::new(0), Totals::default());
    thread::scope(|scope| {
        for _ in 0..SIDE_BY_SIDE {
            scope.spawn(|| {
                for seed in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&seed| seed < seeds) {
                    // A panic gives the name of its thread.
                    let (named, totals) = (thread::Builder::new().name(format!("seed {seed}")), &totals);
                    named.spawn_scoped(scope, move || run(seed, totals)).unwrap().join().unwrap();
                }
            });
        }
    });
    println!("{seeds} seeds: {totals:#?}");
    for count in [totals.repeated_requests, totals.kills_after_progress_was_saved, totals.kills_with_progress_unsaved] {
        assert!(count.into_inner() > 0, "the faults missed the job");
    }
}

fn run(seed: u64, totals: &Totals) {
    let (mut rng, rig) = (Rng::with_seed(seed), Rig::default());
    let batch = rng.choice([1, 3, 16, 50, 512]).unwrap();
    // Each halving saves the state, so some seeds refuse nothing and leave the saving to the clock.
    let (count, refuses) = (rng.u32(20..(batch * 60).min(900)), rng.bool());
    let input = Input::new(&mut rng, count, refuses);
    let (job, file) = match rng.u8(..4) {
        0 => (Job::new(download().with(json!({"compress": "gzip"})), rest()), gzip(&input.file)),
        _ => (Job::main(), input.file.clone().into_bytes()),
    };
    serve_badly(&rig, file, &mut rng);
    let lanes = rng.choice([1, 1, 2, 4, 8]).unwrap();
    accept_badly(&rig, (WORK * lanes / count.div_ceil(batch)).min(TIMEOUT / 2), refuses, &mut rng);

    // The limit is exact, so a reject that is counted twice fails the job. At 0, no batch would be halved.
    let (errors, timeout) = (input.bad.len().max(1), TIMEOUT.as_secs_f64());
    let flags = format!("--state state batch={batch} errors={errors} attempts=1000 timeout={timeout}");
    let mut batches = Vec::new();
    for kills_left in (0..=rng.u8(1..5)).rev() {
        let mut running = rig.start(&mut rig.command(&job, &format!("{flags} concurrent={}", rng.u32(1..=2 * lanes))));
        thread::sleep(Duration::from_millis(rng.u64(..600)));
        if kills_left == 0 || running.has_ended() {
            running.wait().ok();
            break;
        }
        drop(running);
        batches.extend(rig.server.take_accepted());
        let (saved, last_stored) = (rig.saved(), batches.iter().rev().take(8).flat_map(Request::ids).max());
        totals.kills.fetch_add(1, Relaxed);
        totals.kills_after_progress_was_saved.fetch_add((saved > 0).into(), Relaxed);
        totals.kills_with_progress_unsaved.fetch_add((last_stored >= Some(saved)).into(), Relaxed);
        // Killed with only its exit left to do. Another run would be a new one, if the source has no validator.
        if !rig.state()["completion"].is_null() {
            break;
        }
    }
    batches.extend(rig.server.take_accepted());
    check(&input, &batches, &rig.rejects(), totals);
}

struct Input {
    file: String,
    good: Vec<Value>,
    /// The line and the text of each record that the reader or the target must find fault with.
    bad: Vec<Value>,
}

impl Input {
    fn new(rng: &mut Rng, count: u32, refuses: bool) -> Self {
        let mut input = Self { file: String::new(), good: Vec::new(), bad: Vec::new() };
        let (widest, mut line) = (rng.choice([1, 20, 200]).unwrap(), 1);
        for id in 0..count {
            let text = rng.choice(["ab", "é,", "\"\n"]).unwrap().repeat(rng.usize(..widest));
            let (raw, is_good) = match rng.u8(..80) {
                0 => (format!("x{id},dirty"), false),
                1 if refuses => (format!("{id},refuse"), false),
                _ => (format!("{id},\"{}\"", text.replace('"', "\"\"")), true),
            };
            if is_good {
                input.good.push(json!({"id": id, "text": text}))
            } else {
                input.bad.push(json!([line, raw]))
            }
            line += raw.lines().count();
            input.file += &(raw + "\n");
        }
        input
    }
}

fn serve_badly(rig: &Rig, file: Vec<u8>, rng: &mut Rng) {
    let kind = rng.u8(..4);
    let rng = Mutex::new(rng.fork());
    rig.server.on("/file", move |request| {
        let mut rng = rng.lock().unwrap().fork();
        let reply = match kind {
            0 => Reply::new(200, &*file),
            1 => Reply::tagged(&file),
            // Now and then it repeats the whole file.
            _ if rng.u8(..8) == 0 => Reply::tagged(&file),
            _ => Reply::ranged(&file, request),
        };
        let anywhere = rng.usize(..reply.body.len() + 100);
        match rng.u8(..20) {
            0 | 1 => Reply::new(rng.choice([429, 500, 502, 503]).unwrap(), "later"),
            2 | 3 => redirect(request, rng.choice([301, 302, 307]).unwrap()),
            4 => reply.stall(anywhere, STALL),
            5..12 => reply.cut(anywhere),
            _ => reply,
        }
    });
}

fn accept_badly(rig: &Rig, latency: Duration, refuses: bool, rng: &mut Rng) {
    let (salt, rng) = (rng.u64(..), Mutex::new(rng.fork()));
    rig.server.on("/sink", move |request| {
        let mut rng = rng.lock().unwrap().fork();
        // As with any target that honours keys, a batch's verdict is the same each time.
        let ids = request.ids();
        let luck = Rng::with_seed(salt ^ ids[0] << 16 ^ ids.len() as u64).u8(..30);
        let reply = match luck {
            _ if request.text().contains("refuse") => Reply::new(422, "refused"),
            0 if refuses && ids.len() > 8 => Reply::new(413, ""),
            1 if refuses && ids.len() > 1 => Reply::new(422, "not together"),
            _ => Reply::ok(),
        };
        thread::sleep(latency.mul_f64(rng.f64() * if refuses { 0.5 } else { 2.0 }));
        match rng.u8(..50) {
            0 | 1 => Reply::new(rng.choice([408, 500, 503, 504]).unwrap(), "later"),
            2 => Reply::new(429, "").header("Retry-After", "0"),
            3 => Reply::new(503, "").cut(0),
            4 | 5 => redirect(request, rng.choice([307, 308]).unwrap()),
            6 => reply.stall(0, STALL),
            7..10 => reply.cut(rng.usize(..40)),
            _ => reply,
        }
    });
}

/// Never twice in a row, so that no chain is too long.
fn redirect(request: &Request, status: u16) -> Reply {
    match request.query("moved") {
        Some(_) => Reply::new(503, ""),
        None => Reply::new(status, "").header("Location", "?moved=1"),
    }
}

fn check(input: &Input, batches: &[Request], rejects: &[Value], totals: &Totals) {
    let mut by_key = BTreeMap::new();
    for batch in batches {
        assert!(by_key.entry(batch.key()).or_insert(batch).body == batch.body, "two bodies under {}", batch.key());
    }
    let mut stored: Vec<_> = by_key.values().flat_map(|batch| batch.records()).collect();
    stored.sort_by_key(|record| record["id"].as_u64());
    let difference = stored.iter().zip(&input.good).find(|(stored, good)| stored != good);
    assert_eq!((difference, stored.len()), (None, input.good.len()), "keys: {:?}", by_key.keys());

    let mut rejected: Vec<_> = rejects.iter().map(|reject| json!([reject["line"], reject["raw"]])).collect();
    rejected.sort_by_key(|reject| reject[0].as_u64());
    assert_eq!(rejected, input.bad);

    totals.records.fetch_add((stored.len() + rejected.len()) as u64, Relaxed);
    totals.rejected.fetch_add(rejected.len() as u64, Relaxed);
    totals.repeated_requests.fetch_add((batches.len() - by_key.len()) as u64, Relaxed);
}
