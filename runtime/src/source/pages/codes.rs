//! Tells the last page from a refusal that comes as a 200 with no records, by the status that APIs put in the body.

use std::collections::BTreeMap;

use crate::format::json::path::{Segment, find, scalar_text};
use crate::{Error, Result};

const KEYS: [&str; 3] = ["code", "errcode", "status"];

type Codes = [Option<String>; KEYS.len()];

#[derive(Default)]
pub(super) struct SeenCodes {
    /// Those of the first page that had records.
    usual: Option<Codes>,
    /// Those of pages with none, until they can be held against that one's, and what to say if they differ.
    doubtful: BTreeMap<Codes, Error>,
}

impl SeenCodes {
    /// For a page with records.
    pub fn note_sound(&mut self, text: &str) -> Result<()> {
        self.usual.get_or_insert_with(|| codes(text));
        self.settle_doubts()
    }

    /// For a page with none. It fails with `refusal`, now or once a sound page has been seen, if the API refused it.
    pub fn judge_empty(&mut self, text: &str, is_list: bool, refusal: Error) -> Result<()> {
        let (codes, usual) = (codes(text), self.usual.clone().unwrap_or_default());
        let is_failure = |code: &str| matches!(code.parse(), Ok(401 | 403 | 429 | 500..=599u16));
        if codes.iter().zip(&usual).any(|(code, usual)| code != usual && code.as_deref().is_some_and(is_failure)) {
            return Err(refusal);
        }
        // An empty list may come with a code of its own for "no more".
        if !is_list {
            self.doubtful.entry(codes).or_insert(refusal);
        }
        self.settle_doubts()
    }

    fn settle_doubts(&mut self) -> Result<()> {
        let Some(usual) = &self.usual else { return Ok(()) };
        let differ = |codes: &Codes| codes.iter().zip(usual).any(|pair| matches!(pair, (Some(a), Some(b)) if a != b));
        let refused = std::mem::take(&mut self.doubtful).into_iter().find(|(codes, _)| differ(codes));
        refused.map_or(Ok(()), |(_, refusal)| Err(refusal))
    }
}

fn codes(text: &str) -> Codes {
    KEYS.map(|key| Some(scalar_text(find(text, &[Segment::Key(key)]).ok()??).into_owned()))
}
