//! Pages that are asked for by number, several at a time.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::{io, thread};

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::page::{Page, Pager, Records, Seen};
use crate::http::{Request, new_runtime};
use crate::params::Params;
use crate::source::{Layout, Part, Source};
use crate::{Error, Result};

/// Fewer pages are fetched ahead once they are so large that together they would take more than this.
const AHEAD_BYTES: usize = 16 << 20;
/// What a page is taken to weigh until one has come.
const UNKNOWN_PAGE: usize = 4 << 20;

/// The values that the paging parameter takes.
pub(super) struct Numbers {
    param: String,
    start: i64,
    end: Option<i64>,
    step: u64,
}

impl Numbers {
    pub fn new(params: &Params, param: &str, start: &str, end: &str, step: &str) -> Result<Self> {
        let numbers = Self {
            param: params.text(param)?,
            start: params.number("startIndex", start)?.unwrap_or(1),
            end: params.number("endIndex", end)?,
            step: params.number("step", step)?.map_or(1, NonZeroU64::get),
        };
        if numbers.param.is_empty() {
            return Err(Error::usage("requestParam is empty; name the parameter that takes the page's number"));
        }
        match numbers.end {
            Some(end) if end < numbers.start => {
                Err(Error::usage(format!("endIndex {end} is below startIndex {}; swap or change them", numbers.start)))
            }
            _ => Ok(numbers),
        }
    }

    fn of_page(&self, index: usize) -> Option<i64> {
        let number = self.start.checked_add_unsigned(self.step.checked_mul(index as u64)?)?;
        self.end.is_none_or(|end| number <= end).then_some(number)
    }
}

pub(super) struct Numbered {
    pager: Arc<Pager>,
    request: Request,
    numbers: Numbers,
    /// How far apart this shard's pages are.
    stride: usize,
    concurrent: usize,
    largest_page: Option<usize>,
    /// Pages on their way, by index.
    ahead: VecDeque<(usize, JoinHandle<Result<Page>>)>,
    seen: Seen,
    ended: bool,
    /// Runs on its own thread, so that pages keep coming while the reader is busy.
    runtime: Handle,
    /// Dropping it ends that thread.
    _running: oneshot::Sender<()>,
}

impl Numbered {
    pub fn new(pager: Arc<Pager>, request: Request, numbers: Numbers, concurrent: usize) -> Result<Self> {
        request.with_parameter(&numbers.param, "0")?;
        let (runtime, (running, dropped)) = (new_runtime()?, oneshot::channel());
        let handle = runtime.handle().clone();
        thread::Builder::new().name("pages".into()).spawn(move || runtime.block_on(dropped))?;
        Ok(Self {
            pager,
            request,
            numbers,
            stride: 1,
            concurrent,
            largest_page: None,
            ahead: VecDeque::new(),
            seen: Seen::default(),
            ended: false,
            runtime: handle,
            _running: running,
        })
    }

    fn spawn(&self, index: usize) -> Option<JoinHandle<Result<Page>>> {
        let (pager, param, number) = (self.pager.clone(), &self.numbers.param, self.numbers.of_page(index)?);
        let (request, label) = (self.request.with_parameter(param, &number.to_string()), format!("{param} {number}"));
        Some(self.runtime.spawn(async move { pager.fetch(&request?, &label).await }))
    }

    fn wait(&self, task: JoinHandle<Result<Page>>) -> Result<Page> {
        self.runtime.block_on(task).map_err(io::Error::from)?
    }

    /// Sets page `index` and this shard's next ones on their way, and waits for the first.
    fn take(&mut self, index: usize) -> Result<Option<Page>> {
        while let Some((_, passed_over)) = self.ahead.pop_front_if(|(at, _)| *at != index) {
            passed_over.abort();
        }
        while self.ahead.len() < self.concurrent.min(AHEAD_BYTES / self.largest_page.unwrap_or(UNKNOWN_PAGE)).max(1) {
            let next = self.ahead.back().map_or(Some(index), |(last, _)| last.checked_add(self.stride));
            let Some(entry) = next.and_then(|next| Some((next, self.spawn(next)?))) else { break };
            self.ahead.push_back(entry);
        }
        let Some((_, task)) = self.ahead.pop_front() else { return Ok(None) };
        let page = self.wait(task)?;
        self.largest_page = self.largest_page.max(Some(page.body.len().max(1)));
        Ok(Some(page))
    }

    /// Page `index` and its records, or `None` past `endIndex`.
    fn take_checked(&mut self, index: usize) -> Result<Option<(Page, Option<Records>)>> {
        let Some(page) = self.take(index)? else { return Ok(None) };
        let mut records = self.pager.records(&page)?;
        // A shard whose own first page is empty has yet to learn what a sound one says.
        if records.is_none() && index > 0 && index < self.stride {
            self.has_records(0);
            records = self.pager.records(&page)?;
        }
        // Within an `endIndex`, the numbers may be ids, and several may get the same single answer, such as "not found".
        let may_repeat = |records: &Records| self.numbers.end.is_some() && !records.is_list && self.seen.is_varied();
        if let Some(records) = records.filter(|records| !may_repeat(records)) {
            let advice = "check that requestParam is the name this API uses, and that endIndex is its last page";
            self.seen.admit(&page, records, advice)?;
        }
        Ok(Some((page, records)))
    }

    /// Whether another shard's page has records, if that can be learnt.
    fn has_records(&self, index: usize) -> Option<bool> {
        let page = self.wait(self.spawn(index)?).ok()?;
        Some(self.pager.records(&page).ok()?.is_some())
    }

    /// A whole run ends at the first empty page, which only one shard sees. So a shard that comes to its own end
    /// looks at the other shards' pages around it, to agree with a whole run or else to fail.
    fn settle_end(&self, index: usize, ending: Result<()>) -> Result<()> {
        let mut before = index.saturating_sub(self.stride - 1)..index;
        if before.any(|other| self.has_records(other) == Some(false)) {
            return Ok(());
        }
        ending?;
        let mut after = index.saturating_add(1)..index.saturating_add(self.stride);
        if after.any(|other| self.has_records(other) == Some(true)) {
            let (param, number) = (&self.numbers.param, self.numbers.of_page(index).unwrap_or_default());
            return Err(Error::failed(format!(
                "{param} {number} is empty but a later page is not, so shards cannot agree on the last; set endIndex"
            )));
        }
        Ok(())
    }
}

impl Source for Numbered {
    fn identity(&self) -> String {
        let Numbers { param, start, end, step } = &self.numbers;
        let end = end.map_or("the first empty page".to_owned(), |end| end.to_string());
        format!("{}\n{param} from {start} to {end} by {step}", self.request.identity(&self.pager.client.masker))
    }

    fn layout(&self) -> Layout {
        Layout::Pages
    }

    fn set_stride(&mut self, stride: u64) {
        self.stride = usize::try_from(stride).unwrap_or(usize::MAX).max(1);
    }

    fn open(&mut self, index: usize, _first: Option<u64>) -> Result<Option<Part>> {
        if self.numbers.end.is_some() {
            return Ok(self.take_checked(index)?.map(|(page, records)| page.into_part(records)));
        }
        if self.ended {
            return Ok(None);
        }
        let ending = match self.take_checked(index) {
            Ok(Some((page, records @ Some(_)))) => return Ok(Some(page.into_part(records))),
            ending => ending.map(drop),
        };
        self.ahead.drain(..).for_each(|(_, past_the_end)| past_the_end.abort());
        self.settle_end(index, ending)?;
        self.ended = true;
        Ok(None)
    }
}
