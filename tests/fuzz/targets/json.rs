//! Three bytes choose where the records are, and read sizes; the rest is the file.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[kind, one, other, ref file @ ..] = data else { return };
    jobc_fuzz::json::check(usize::from(kind % 3), file, &jobc_fuzz::way([one, other], file.len()));
});
