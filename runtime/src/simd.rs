//! The one place that knows about vectors: byte comparisons that give a bit for each byte.
//!
//! Everything else is written once against [`Level`], and compiled for the CPU's baseline (SSE2,
//! NEON, or plain code) and, on x86, for AVX2. Which one runs is chosen at run time.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32, u32x8};

/// The bytes in a [`Block`].
pub const BLOCK: usize = 32;

/// An instruction set that this CPU is known to have.
pub trait Level: Copy + Send + Sync + 'static {
    type Simd: Simd;
    /// The work that generated code repeats for each column is done in calls.
    const IS_OUTLINED: bool;

    fn simd(self) -> Self::Simd;

    /// Runs `work` as a function of its own, compiled for this level.
    #[inline(never)]
    fn call<R>(self, work: impl FnOnce() -> R) -> R {
        self.simd().vectorize(work)
    }

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Block<Self> {
        Block(u8x32::load_array_ref(self.simd(), bytes))
    }
}

#[derive(Clone, Copy)]
pub struct At<S, const OUTLINED: bool>(pub S);

impl<S: Simd, const OUTLINED: bool> Level for At<S, OUTLINED> {
    type Simd = S;
    const IS_OUTLINED: bool = OUTLINED;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }
}

/// The level of a cell that has none.
#[cfg(target_arch = "x86_64")]
pub type NoLevel = At<fearless_simd::Sse2, true>;
#[cfg(target_arch = "aarch64")]
pub type NoLevel = At<fearless_simd::Neon, true>;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub type NoLevel = At<fearless_simd::Fallback, true>;

/// Work that can be done at any level.
pub trait Kernel {
    type Output;

    /// For jobs of many columns, where a copy of the code for each cell would be slow to build and to run.
    const WIDE: bool = false;

    /// Must be `#[inline(always)]`, as must all that it calls with `level`.
    fn run<L: Level>(self, level: L) -> Self::Output;
}

/// Runs at the best level that this CPU has.
pub fn dispatch<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    {
        let best = fearless_simd::Level::new();
        match (best.as_avx2(), best.as_sse2()) {
            (Some(avx2), _) => run_at(avx2, kernel),
            (_, Some(sse2)) => run_at(sse2, kernel),
            _ => unreachable!("every x86-64 CPU has SSE2"),
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::dispatch!(fearless_simd::Level::new(), simd => run_at(simd, kernel))
}

pub fn run_at<S: Simd, K: Kernel>(simd: S, kernel: K) -> K::Output {
    simd.vectorize(
        #[inline(always)]
        || if K::WIDE { kernel.run(At::<S, true>(simd)) } else { kernel.run(At::<S, false>(simd)) },
    )
}

#[derive(Clone, Copy)]
pub struct Block<L: Level>(u8x32<L::Simd>);

impl<L: Level> Block<L> {
    #[inline(always)]
    pub fn equal(self, byte: u8) -> u32 {
        self.0.simd_eq(byte).to_bitmask() as u32
    }

    #[inline(always)]
    pub fn same(self, other: Self) -> u32 {
        self.0.simd_eq(other.0).to_bitmask() as u32
    }

    #[inline(always)]
    pub fn either(self, one: u8, other: u8) -> u32 {
        (self.0.simd_eq(one) | self.0.simd_eq(other)).to_bitmask() as u32
    }

    #[inline(always)]
    pub fn at_most(self, byte: u8) -> u32 {
        self.0.simd_le(byte).to_bitmask() as u32
    }

    #[inline(always)]
    pub fn digits(self) -> u32 {
        (self.0 - b'0').simd_le(9).to_bitmask() as u32
    }

    /// The bytes that JSON escapes in a string.
    #[inline(always)]
    pub fn json_specials(self) -> u32 {
        // Flipping one bit puts the quote just after the control characters.
        ((self.0 ^ 2).simd_le(b'"' ^ 2) | self.0.simd_eq(b'\\')).to_bitmask() as u32
    }

    /// Its bytes at `sources`, or zero for a place beyond it, each combined with that of `fixed`.
    #[inline(always)]
    pub fn rearrange(self, sources: Self, fixed: Self) -> [u8; BLOCK] {
        (self.0.swizzle_dyn_precise(sources.0) | fixed.0).into()
    }

    #[inline(always)]
    fn with(self, byte: u8, places: u32) -> Self {
        let simd = self.0.simd;
        Self(mask8x32::from_bitmask(simd, places.into()).select(u8x32::splat(simd, byte), self.0))
    }

    /// The bytes from `low` to `slack` above it, each by its own bounds.
    #[inline(always)]
    pub fn within(self, low: Self, slack: Self) -> u32 {
        (self.0 - low.0).simd_le(slack.0).to_bitmask() as u32
    }
}

/// A mask of the first `len` bytes of a block; all of it for a longer `len`.
#[inline(always)]
pub fn first(len: usize) -> u32 {
    ((1u64 << len.min(BLOCK)) - 1) as u32
}

/// Two blocks side by side, for scanning long text.
#[derive(Clone, Copy)]
pub struct Stripe<L: Level>(Block<L>, Block<L>);

/// The bytes in a [`Stripe`].
pub const STRIPE: usize = 2 * BLOCK;

impl<L: Level> Stripe<L> {
    #[inline(always)]
    pub fn load(level: L, bytes: &[u8; STRIPE]) -> Self {
        let (halves, _) = bytes.as_chunks();
        Self(level.load(&halves[0]), level.load(&halves[1]))
    }

    #[inline(always)]
    pub fn bytes(self) -> [u8; STRIPE] {
        self.0.0.combine(self.1.0).into()
    }

    /// The same, but with `byte` in some places.
    #[inline(always)]
    pub fn with(self, byte: u8, places: u64) -> Self {
        Self(self.0.with(byte, places as u32), self.1.with(byte, (places >> BLOCK) as u32))
    }

    #[inline(always)]
    pub fn equal(self, byte: u8) -> u64 {
        u64::from(self.0.equal(byte)) | u64::from(self.1.equal(byte)) << BLOCK
    }

    #[inline(always)]
    pub fn either(self, one: u8, other: u8) -> u64 {
        u64::from(self.0.either(one, other)) | u64::from(self.1.either(one, other)) << BLOCK
    }

    #[inline(always)]
    pub fn holds_either(self, one: u8, other: u8) -> bool {
        let (Block(low), Block(high)) = (self.0, self.1);
        (low.simd_eq(one) | low.simd_eq(other) | high.simd_eq(one) | high.simd_eq(other)).any_true()
    }

    #[inline(always)]
    pub fn at_most(self, byte: u8) -> u64 {
        u64::from(self.0.at_most(byte)) | u64::from(self.1.at_most(byte)) << BLOCK
    }

    #[inline(always)]
    pub fn json_specials(self) -> u64 {
        u64::from(self.0.json_specials()) | u64::from(self.1.json_specials()) << BLOCK
    }
}

/// Starts `list` with the place of each set bit, plus `base`. It takes no branch: eight places are stored for each
/// byte of `bits`, and the next byte's overwrite those that do not count.
#[inline(always)]
pub fn list_bits(level: impl Level, bits: u64, base: u32, list: &mut [u32; STRIPE]) {
    #[repr(align(32))]
    struct Places([u32; 8]);
    static PLACES: [Places; 256] = {
        let (mut table, mut entry) = ([const { Places([0; 8]) }; 256], 0);
        while entry < 8 * table.len() {
            let (byte, bit) = (entry / 8, entry % 8);
            table[byte].0[(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
            entry += 1;
        }
        table
    };
    let base = u32x8::splat(level.simd(), base);
    for shift in (0..u64::BITS).step_by(8) {
        let places = u32x8::load_array_ref(level.simd(), &PLACES[usize::from((bits >> shift) as u8)].0);
        let before = bits.unbounded_shl(u64::BITS - shift).count_ones() as usize;
        (places + base + shift).store_slice(&mut list[before..before + 8]);
    }
}

/// Sets each bit that has an odd number of set bits at or below it: given quotes, what lies inside them.
#[inline(always)]
pub fn prefix_parity(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}
