//! The instruction sets that this machine can run a kernel on.

use jobc_runtime::simd::{self, Kernel};

#[derive(Clone, Copy, Debug)]
pub enum Isa {
    Portable,
    /// SSE2, where that is not the best.
    #[cfg(target_arch = "x86_64")]
    Baseline,
    Best,
}

impl Isa {
    pub const ALL: &[Self] = &[
        Self::Portable,
        #[cfg(target_arch = "x86_64")]
        Self::Baseline,
        Self::Best,
    ];

    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Portable => simd::run_at(fearless_simd::Fallback::new(), kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Baseline => simd::run_at(fearless_simd::Level::new().as_sse2().unwrap(), kernel),
            Self::Best => simd::dispatch(kernel),
        }
    }
}

/// Asserts that `convert` leaves the same behind on each of them.
pub fn all_convert_alike(input: &[u8], convert: impl Fn(Isa, &mut jobc_runtime::format::Converted)) {
    let results = Isa::ALL.iter().map(|&isa| {
        let mut converted = Default::default();
        convert(isa, &mut converted);
        let output = converted.output(0..converted.marks.len()).escape_ascii().to_string();
        let records = format!("{:?} {:?} {:?}", converted.marks, converted.dirty, converted.blank_rows);
        (isa, (output, records, converted.consumed, converted.lines, converted.failure))
    });
    for pair in results.collect::<Vec<_>>().windows(2) {
        assert_eq!(pair[0].1, pair[1].1, "{:?} and {:?} on {}", pair[0].0, pair[1].0, input.escape_ascii());
    }
}
