//! Four bytes choose a dialect, read sizes and a number of shards; the rest is the file.

#![no_main]

use jobc_fuzz::run::shards_add_up;
use jobc_fuzz::splitter::JOBS;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[job, one, other, shards, ref file @ ..] = data else { return };
    let (job, way) = (JOBS[usize::from(job) % JOBS.len()], jobc_fuzz::way([one, other], file.len()));
    match shards % 16 {
        count @ 2..=4 => shards_add_up(&(job.format)(), &[file], &way, count.into()),
        _ => job.check(file, &way),
    }
});
