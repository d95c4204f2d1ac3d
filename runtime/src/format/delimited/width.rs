//! Holds each row to the width that the top of its file set.

use super::index::Window;
use super::{Dialect, Layout};
use crate::format::{BAD_BYTES, Column};
use crate::value::trim;

impl Layout {
    /// Why a record cannot be given to the job, if it cannot.
    pub(super) fn misfit(
        &self,
        dialect: &Dialect,
        window: Window,
        start: u32,
        ends: &[u32],
    ) -> Option<(Option<Column>, String)> {
        if simdutf8::basic::from_utf8(&window.text.bytes()[start as usize..*ends.last()? as usize]).is_err() {
            return Some((None, format!("the record {BAD_BYTES}")));
        }
        if ends.len() < self.least {
            let reason = format!(
                "the row has {} of the {} cells that the job needs; look for a missing `fieldDelimiter`, or a line break that is not in quotes",
                ends.len(),
                self.least
            );
            return Some((Some(Column::Index(ends.len())), reason));
        }
        // The same whichever parser found the cell: its text within any quotes, and whether those in it are doubled.
        let content = |index: usize| {
            let from =
                index.checked_sub(1).map_or(start as usize, |before| ends[before] as usize + dialect.delimiter.len());
            match &window.text.bytes()[from..ends[index] as usize] {
                [open, inner @ .., _] if window.verbatim && dialect.quote == Some(*open) => {
                    (trim(inner), Some(char::from(*open)))
                }
                cell => (trim(cell), None),
            }
        };
        let stray = (self.most..ends.len()).find(|&index| !content(index).0.is_empty())?;
        let (value, quote) = content(stray);
        let value = String::from_utf8_lossy(value);
        let value =
            quote.map_or(value.to_string(), |quote| value.replace(&format!("{quote}{quote}"), &quote.to_string()));
        let value: String = value.chars().take(80).collect();
        let why = match self.exact {
            true => "columns that the writer has; give the writer more, or the reader its own list",
            false => {
                "cells of the file's first row, so a stray delimiter may have shifted the row; quote that cell, or allow this with `raggedRows`"
            }
        };
        Some((Some(Column::Index(stray)), format!("column {stray}: {value:?} lies beyond the {} {why}", self.most)))
    }
}
