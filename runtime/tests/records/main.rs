//! From a file's bytes to the bytes of its records, in process: seeded properties, and tables of cases.
//!
//! `JOBC_TEST_ROUNDS=100` runs each property on a hundred times as many seeds.

mod cells;
mod checks;
mod dates;
mod dialects;
mod json;
mod output;
mod splitter;

use fastrand::Rng;

fn for_seeds(count: u64, mut property: impl FnMut(&mut Rng)) {
    let rounds = std::env::var("JOBC_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    (0..count * rounds).for_each(|seed| property(&mut Rng::with_seed(seed)));
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Up to `most` of the pieces, in any order.
fn jumble(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, pieces)).collect()
}

/// The text with one character dropped, replaced or added.
fn slip(rng: &mut Rng, text: &str, pieces: &[&str]) -> String {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let end = text.ceil_char_boundary(text.len().min(start + rng.usize(..2)));
    [&text[..start], &jumble(rng, pieces, 1), &text[end..]].concat()
}

/// Any thread count, and reads from single bytes to whole chunks; never so many that a file of `len` is slow.
fn any_way(rng: &mut Rng, len: usize) -> checks::run::Way {
    let most = pick(rng, &[1, 3, 20, 200, 9000, 300_000]).max(len / 100);
    let reads = (0..7).map(|_| rng.usize(1..=most)).collect();
    checks::run::Way { reads, workers: rng.usize(1..=4), can_jump: rng.u8(..4) > 0, ..Default::default() }
}
