//! Where one batch ends and the next begins. That depends on the records alone, never on how they arrive.

use crate::format::Mark;
use crate::sink::Records;

/// A batch keeps its records' text, for the rejects file; this bounds it when long rows give short records.
const MOST_INPUT: usize = 32 << 20;

pub struct Quota {
    most: Amount,
    taken: Amount,
}

#[derive(Default)]
struct Amount {
    records: usize,
    output: usize,
    input: usize,
}

impl Quota {
    pub fn new(records: usize, output: usize) -> Self {
        Self { most: Amount { records, output, input: MOST_INPUT }, taken: Amount::default() }
    }

    /// How many of `records` join the open batch, and whether it is then full. A record too large for any goes alone.
    pub fn admit(&mut self, records: &Records) -> (usize, bool) {
        let Self { most, taken } = self;
        let marks = &records.chunk.converted.marks[records.range.clone()];
        let start = records.chunk.converted.start_of(records.range.start);
        let input = |marks: &[Mark]| marks.iter().map(|mark| (mark.stop - mark.start) as usize).sum::<usize>();

        let offered = &marks[..marks.len().min(most.records - taken.records)];
        let mut count = offered.partition_point(|mark| taken.output + mark.end - start <= most.output);
        let mut total = taken.input + input(&marks[..count]);
        while total > most.input && count > 0 {
            count -= 1;
            total -= input(&marks[count..=count]);
        }
        let alone = taken.records == 0 && count == 0;
        if alone || count < marks.len() || taken.records + count == most.records {
            *taken = Amount::default();
            return (count + usize::from(alone), true);
        }
        let output = taken.output + records.chunk.converted.start_of(records.range.end) - start;
        *taken = Amount { records: taken.records + count, output, input: total };
        (count, false)
    }
}
