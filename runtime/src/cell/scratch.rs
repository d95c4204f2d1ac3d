//! What a row needs besides its input: room for mended cells, and a place for its first fault.

use std::cell::{Cell, RefCell};

use bumpalo::Bump;

use super::{PADDING, Span};
use crate::value::{Pen, Unfit};

/// Why a row is dirty.
#[derive(Debug)]
pub struct Fault {
    /// The number that its reader or writer gave the cell.
    pub column: usize,
    /// The cell was read well, but the writer cannot hold it.
    pub in_writer: bool,
    /// The start of the cell.
    pub value: String,
    pub why: Unfit,
}

/// Faults are noted here rather than returned, so that a row's code is one straight line.
#[derive(Default)]
pub struct Scratch {
    arena: Bump,
    faulty: Cell<bool>,
    fault: RefCell<Option<Fault>>,
}

impl Scratch {
    /// Frees the room that earlier rows took.
    pub fn reset(&mut self) {
        self.arena.reset();
    }

    /// Room for `len` bytes and their padding.
    #[inline(always)]
    pub fn room(&self, len: usize) -> &mut [u8] {
        const SMALL: usize = 64;
        // A fixed size is cleared by a few stores, where any other takes a call.
        if len <= SMALL {
            self.arena.alloc([0; SMALL + PADDING])
        } else {
            self.arena.alloc_slice_fill_copy(len + PADDING, 0)
        }
    }

    /// What `write` writes, given room for `most` bytes.
    #[inline(always)]
    pub fn write(&self, most: usize, write: impl FnOnce(&mut Pen) -> Result<(), Unfit>) -> Result<Span<'_>, Unfit> {
        let mut pen = Pen::new(self.room(most));
        write(&mut pen)?;
        Ok(pen.finish())
    }

    /// A row of a length that only the input knows.
    #[inline(always)]
    pub fn row<T: Copy>(&self, len: usize, blank: T) -> &mut [T] {
        self.arena.alloc_slice_fill_copy(len, blank)
    }

    pub fn copy(&self, text: &[u8]) -> Span<'_> {
        let room = self.room(text.len());
        room[..text.len()].copy_from_slice(text);
        Span::new(room, text.len())
    }

    #[cold]
    pub fn fail(&self, column: usize, cell: &[u8], why: Unfit) {
        self.note(column, false, cell, why);
    }

    #[cold]
    pub fn fail_writing(&self, column: usize, cell: &[u8], why: Unfit) {
        self.note(column, true, cell, why);
    }

    fn note(&self, column: usize, in_writer: bool, cell: &[u8], why: Unfit) {
        const SHOWN: usize = 80;
        if !self.faulty.replace(true) {
            let text = String::from_utf8_lossy(&cell[..cell.len().min(4 * SHOWN + 4)]);
            let value = match text.char_indices().nth(SHOWN) {
                Some((end, _)) => format!("{}…", &text[..end]),
                None => text.into_owned(),
            };
            self.fault.replace(Some(Fault { column, in_writer, value, why }));
        }
    }

    #[inline(always)]
    pub fn is_faulty(&self) -> bool {
        self.faulty.get()
    }

    pub fn take_fault(&self) -> Option<Fault> {
        self.faulty.set(false);
        self.fault.take()
    }
}
