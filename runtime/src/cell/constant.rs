//! A cell that the job itself holds.

use super::{Cell, Rules, Scratch, Span};
use crate::simd::NoLevel;

#[derive(Clone, Copy)]
pub struct Constant<'a> {
    text: Span<'a>,
    rules: Rules<'a>,
    scratch: &'a Scratch,
}

impl<'a> Constant<'a> {
    pub fn new(text: &str, rules: Rules<'a>, scratch: &'a Scratch) -> Self {
        Self { text: scratch.copy(text.as_bytes()), rules, scratch }
    }
}

impl<'a> Cell<'a> for Constant<'a> {
    type Level = NoLevel;

    fn level(self) -> Option<NoLevel> {
        None
    }

    fn rules(self) -> Rules<'a> {
        self.rules
    }

    fn scratch(self) -> &'a Scratch {
        self.scratch
    }

    fn column(self) -> usize {
        0
    }

    fn text(self) -> Option<Span<'a>> {
        Some(self.text)
    }
}
