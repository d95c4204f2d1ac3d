//! The txtfile writer. It writes a hidden draft, which gets its name only when the job has succeeded.

mod member;
mod naming;

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use self::member::Member;
pub use self::member::OutputCompression;
use self::naming::Naming;
pub use self::naming::WriteMode;
use super::print::Print;
use super::{Destination, Records, Sink, Writer};
use crate::encode::{Quoting, Style};
use crate::halt::Halt;
use crate::ledger::{Ledger, Point};
use crate::source::Context;
use crate::{Error, Result, pipeline};

/// With `--state`, how often the draft is brought to a length that it can be cut back to.
const CHECKPOINT: Duration = Duration::from_millis(400);

pub struct FileWriter {
    pub path: &'static str,
    pub file_name: &'static str,
    pub write_mode: WriteMode,
    pub header: Option<(&'static [&'static str], Style)>,
    pub encoding: &'static Encoding,
    pub compress: Option<OutputCompression>,
}

impl FileWriter {
    pub const DEFAULT: Self = Self {
        path: "",
        file_name: "",
        write_mode: WriteMode::NonConflict,
        header: None,
        encoding: &encoding_rs::UTF_8_INIT,
        compress: None,
    };

    /// What comes before the first record.
    fn top(&self) -> Result<Vec<u8>> {
        let mut text = Vec::from(if [UTF_16LE, UTF_16BE].contains(&self.encoding) { "\u{feff}" } else { "" });
        if let Some((names, style)) = self.header {
            if style.quoting == Quoting::Csv {
                let mut csv = csv::WriterBuilder::new().delimiter(style.delimiter[0]).from_writer(&mut text);
                csv.write_record(names).map_err(io::Error::from)?;
                drop(csv);
                text.pop();
            } else {
                text.extend(names.iter().map(|name| name.as_bytes()).collect::<Vec<_>>().join(style.delimiter));
            }
            text.extend(style.line_end);
        }
        let mut top = Vec::new();
        if self.encoding == UTF_8 {
            return Ok(text);
        }
        pipeline::encode(self.encoding, &text, &mut top).map_err(|why| Error::usage(why).within("`header`"))?;
        Ok(top)
    }
}

impl Writer for FileWriter {
    fn prepare(&self, context: &Context, _: &Halt) -> Result<Box<dyn Destination>> {
        let (folder, name) = (context.params.text(self.path)?, context.params.text(self.file_name)?);
        let naming = Naming::new(folder.into(), name, context.shard, self.write_mode)?;
        Ok(Box::new(Prepared { naming, top: self.top()?, encoding: self.encoding, compress: self.compress }))
    }
}

struct Prepared {
    naming: Naming,
    top: Vec<u8>,
    encoding: &'static Encoding,
    compress: Option<OutputCompression>,
}

impl Destination for Prepared {
    fn identity(&self) -> String {
        let compress = match self.compress {
            None => "plain",
            Some(OutputCompression::Gzip) => "gzip",
            Some(OutputCompression::Bzip2) => "bzip2",
        };
        let (encoding, top) = (self.encoding.name(), crc32fast::hash(&self.top));
        format!("{} {top:08x} {encoding} {compress}", self.naming.path().display())
    }

    fn encoding(&self) -> &'static Encoding {
        self.encoding
    }

    fn can_resume(&self, run: &str, point: &Point) -> bool {
        fs::metadata(self.naming.draft(run)).is_ok_and(|draft| draft.len() >= point.output_bytes)
    }

    fn has_committed(&self, run: &str) -> bool {
        self.naming.is_published(run)
    }

    fn open(self: Box<Self>, ledger: Arc<Ledger>) -> Result<Box<dyn Sink>> {
        let Self { naming, top, compress, .. } = *self;
        let (draft, kept) = (naming.draft(&ledger.run), ledger.resume_point().map_or(0, |point| point.output_bytes));
        let open = || {
            naming.make_way()?;
            let mut file = File::options().create(true).write(true).truncate(false).open(&draft)?;
            file.set_len(kept)?;
            file.seek(SeekFrom::End(0))?;
            ledger.depend_on(file.try_clone()?);
            let mut member = Member::begin(file, compress);
            member.write_all(if kept == 0 { &top } else { &[] })?;
            Ok(member)
        };
        let member = open().map_err(|error| cannot_write(&naming, error))?;
        Ok(Box::new(Draft { naming, draft, member, compress, ledger, records: 0, checkpoint: Instant::now() }))
    }

    fn rehearse(self: Box<Self>, ledger: Arc<Ledger>) -> Result<Box<dyn Sink>> {
        Box::new(Print { print: true }).open(ledger)
    }
}

struct Draft {
    naming: Naming,
    draft: PathBuf,
    member: Member,
    compress: Option<OutputCompression>,
    ledger: Arc<Ledger>,
    records: u64,
    checkpoint: Instant,
}

impl Draft {
    /// Leaves the draft whole as far as it goes, and gives its length.
    fn end_member(&mut self) -> io::Result<u64> {
        let mut file = self.member.finish()?;
        let len = file.stream_position()?;
        self.member = Member::begin(file, self.compress);
        Ok(len)
    }
}

impl Sink for Draft {
    fn push(&mut self, records: &mut Records) -> Result<()> {
        self.records += records.range.len() as u64;
        self.member.write_all(records.take_all()).map_err(|error| cannot_write(&self.naming, error))
    }

    fn flush(&mut self, point: Point) -> Result<()> {
        if self.ledger.keeps_state() && (self.compress.is_none() || self.checkpoint.elapsed() > CHECKPOINT) {
            let output_bytes = self.end_member().map_err(|error| cannot_write(&self.naming, error))?;
            self.ledger.reach(Point { output_bytes, ..point });
            self.checkpoint = Instant::now();
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        let durable = self.ledger.keeps_state();
        let mut commit = || {
            let file = self.member.finish()?;
            if durable {
                file.sync_data()?;
            }
            // NFS tells of a full disk only when a file is closed, and dropping one would not hear it.
            nix::unistd::close(file)?;
            self.naming.publish(&self.draft, durable)
        };
        commit().map_err(|error| cannot_write(&self.naming, error))?;
        self.ledger.tally.written.add(self.records);
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.ledger.keeps_state() {
            // It is gone already if it was published.
            _ = fs::remove_file(&self.draft);
        }
    }
}

fn cannot_write(naming: &Naming, error: io::Error) -> Error {
    Error::failed(format!("cannot write {}: {error}", naming.path().display()))
}
