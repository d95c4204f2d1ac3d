//! The only `unsafe` in jobc: text that can be read past its end, and room that can be written past its end.
//!
//! A cell is checked and copied with a few whole-vector loads and stores. With slices, each of those
//! needs its own bounds check. These two types check once, when they are made, that some slack
//! follows; their methods stay within it. Beside the same types written with slices, that converts
//! the benchmark's `orders` and `reviews` 9% and 10% faster, and `five` 2%.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;

/// How many readable bytes follow every span. They may hold anything.
pub const PADDING: usize = 64;

/// Text, followed by [`PADDING`].
#[derive(Clone, Copy)]
pub struct Span<'a> {
    /// Invariant: `len + PADDING` bytes from here are borrowed for `'a`.
    start: NonNull<u8>,
    len: usize,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: a span is a shared borrow of bytes, like `&[u8]`.
unsafe impl Send for Span<'_> {}
// SAFETY: as above.
unsafe impl Sync for Span<'_> {}

impl<'a> Span<'a> {
    /// The first `len` bytes of a buffer that goes on for `PADDING` more.
    #[inline(always)]
    pub const fn new(buffer: &'a [u8], len: usize) -> Self {
        assert!(buffer.len() >= PADDING && len <= buffer.len() - PADDING);
        Self { start: NonNull::from_ref(buffer).cast(), len, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: within the invariant.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    /// The `N` bytes from `at`, which run into the padding where the text is too short for them.
    #[inline(always)]
    pub fn ahead<const N: usize>(self, at: usize) -> &'a [u8; N] {
        const { assert!(N <= PADDING) };
        assert!(at <= PADDING - N || at <= self.len);
        // SAFETY: either way `at + N <= len + PADDING`, which is within the invariant.
        unsafe { self.start.add(at).cast().as_ref() }
    }

    #[inline(always)]
    pub fn slice(self, start: usize, end: usize) -> Self {
        assert!(start <= end && end <= self.len);
        // SAFETY: the new span ends no later than this one, so its padding lies within this one's text and padding.
        Self { start: unsafe { self.start.add(start) }, len: end - start, borrow: PhantomData }
    }
}

/// The most that one [`Room::window`] may take. A buffer's last `SLACK` bytes are only ever written over.
pub const SLACK: usize = 2 * PADDING;

/// The free end of an output buffer. Once something has not fitted, nothing more does.
pub struct Room<'a> {
    /// Invariant: while `next < limit`, all from `next` to `limit + SLACK` is borrowed mutably for `'a`.
    next: *mut u8,
    limit: *mut u8,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> Room<'a> {
    #[inline(always)]
    pub fn new(buffer: &'a mut [u8]) -> Self {
        let (next, len) = (buffer.as_mut_ptr(), buffer.len());
        Self { next, limit: next.wrapping_add(len.saturating_sub(SLACK)), borrow: PhantomData }
    }

    /// How far it is from its slack; zero if something did not fit.
    #[inline(always)]
    pub fn left(&self) -> usize {
        self.limit.addr().saturating_sub(self.next.addr())
    }

    /// Has `write` fill the next `size` bytes, of which only the first `keep` stay written.
    #[inline(always)]
    pub fn window(&mut self, size: usize, keep: usize, write: impl FnOnce(&mut [u8])) {
        assert!(size <= SLACK && keep <= size);
        if self.next >= self.limit {
            return std::hint::cold_path();
        }
        let start = self.next;
        self.next = start.wrapping_add(keep);
        // SAFETY: `start < limit` and `size <= SLACK`, so this is within the invariant; it borrows `self`, so it is unique.
        write(unsafe { std::slice::from_raw_parts_mut(start, size) });
    }

    /// The next `len` bytes, however many that is.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Option<&mut [u8]> {
        if len >= self.left() {
            self.next = self.limit;
            return None;
        }
        let start = self.next;
        self.next = start.wrapping_add(len);
        // SAFETY: `start + len < limit`, so this is within the invariant; it borrows `self`, so it is unique.
        Some(unsafe { std::slice::from_raw_parts_mut(start, len) })
    }
}

impl Default for Room<'_> {
    #[inline(always)]
    fn default() -> Self {
        Self::new(&mut [])
    }
}
