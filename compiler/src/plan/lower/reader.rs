//! The four readers.

use jobc_schema::{FileFormat, FileKeys, HttpFileReader, RequestTimes, RestApiReader, StreamReader};

use super::Lowering;
use super::http::Reserved;
use super::inputs::{Inputs, Records};
use super::numbers::{ABOVE_ZERO, COUNT, WHOLE};
use crate::job::{At, Part, ReaderKeys};
use crate::plan::{
    ApiReader, Compression, DataMode, DirtyData, Download, FileReader, Format, Method, Paging, Reader, Source,
};

const RESUMING: &Reserved = &[
    ("Range", "remove it; `--skip` and `--limit` read part of a file"),
    ("If-Range", "remove it; it is set when a download resumes"),
];

impl Lowering<'_> {
    pub(super) fn reader<'a>(&mut self, reader: &'a Part<ReaderKeys>) -> (Reader, Inputs<'a>) {
        let at = At::new(&reader.node);
        match &reader.keys {
            ReaderKeys::HttpFile(keys) => {
                let source = Source::Http(Box::new(self.download(keys, at)));
                self.files(source, &keys.file, at)
            }
            ReaderKeys::TxtFile(keys) => {
                self.refuse_empty(&keys.path, at.key("path"));
                let source = Source::Local(keys.path.iter().map(|path| self.template(path)).collect());
                self.files(source, &keys.file, at)
            }
            ReaderKeys::Stream(keys) => self.stream(keys, at),
            ReaderKeys::RestApi(keys) => {
                let inputs = self.inputs(&keys.column, at.key("column"), Records::Json);
                (Reader::Api(Box::new(self.api_reader(keys, at))), inputs)
            }
        }
    }

    fn refuse_empty(&mut self, files: &[String], at: At) {
        if files.is_empty() {
            self.faults.error(at, format!("`{}` names no file", at.name), "give at least one");
        }
    }

    fn download(&mut self, keys: &HttpFileReader, at: At) -> Download {
        let method = keys.request_method.unwrap_or(Method::Get);
        let mut request =
            self.request(&keys.connection, at, method, &[("requestHeaders", &keys.request_headers)], RESUMING);
        if method != Method::Get {
            self.no_effect(at, &["requestParam"], "unless `requestMethod` is GET");
            request.body = self.lift_within(&keys.request_body, at.key("requestBody"));
        } else if !at.key("requestMethod").is_refused() {
            self.no_effect(at, &["requestBody"], "unless `requestMethod` is POST or PUT");
            request.query = self.query(&keys.request_param, at.key("requestParam"));
        }
        let (names, has_datasource) = (at.key("fileName"), at.key("datasource").is_given());
        self.refuse_empty(&keys.file_name, names);
        let files = keys.file_name.iter().enumerate();
        Download {
            files: files.map(|(index, name)| self.url(name, names.item(index), has_datasource)).collect(),
            request,
            connect_timeout_seconds: self.late_number(
                &keys.connect_timeout_seconds,
                at.key("connectTimeoutSeconds"),
                ABOVE_ZERO,
            ),
            socket_timeout_seconds: self.late_number(
                &keys.socket_timeout_seconds,
                at.key("socketTimeoutSeconds"),
                ABOVE_ZERO,
            ),
        }
    }

    fn files<'a>(&mut self, source: Source, keys: &FileKeys, at: At<'a>) -> (Reader, Inputs<'a>) {
        let is_json = matches!(keys.file_format, Some(FileFormat::Json | FileFormat::JsonLines));
        let records = if is_json { Records::Json } else { Records::Delimited };
        let mut inputs = self.inputs_unless_refused(keys, at, records);
        inputs.null_formats = keys.null_format.iter().flatten().flatten().cloned().collect();
        let format = if is_json {
            self.json_format(keys, at)
        } else {
            if !at.key("fileFormat").is_refused() {
                self.no_effect(at, &["dataPath", "dirtyData"], "on a csv or text file");
            }
            Format::Delimited(self.dialect(keys, at, inputs.use_headers()))
        };
        let reader = FileReader {
            source,
            compress: keys.compress,
            entries: self.entries(keys, at),
            encoding: self.encoding(&keys.encoding, at.key("encoding")),
            null_formats: inputs.null_formats.clone(),
            format,
        };
        (Reader::Files(Box::new(reader)), inputs)
    }

    /// Which keys a column needs depends on the format.
    fn inputs_unless_refused<'a>(&mut self, keys: &FileKeys, at: At<'a>, records: Records) -> Inputs<'a> {
        if at.key("fileFormat").is_refused() {
            return Inputs::default();
        }
        self.inputs(&keys.column, at.key("column"), records)
    }

    fn json_format(&mut self, keys: &FileKeys, at: At) -> Format {
        self.no_effect(at, &["skipLines", "decimalSeparator", "thousandsSeparator"], "on a JSON file");
        if keys.skip_header {
            self.no_effect(at, &["skipHeader"], "on a JSON file");
        }
        let missing = keys.dirty_data.unwrap_or(DirtyData::Dirty);
        if keys.file_format == Some(FileFormat::Json) {
            return Format::Json { data_path: self.path(&keys.data_path, at.key("dataPath")), missing };
        } else if !keys.data_path.is_empty() {
            let help = "each line is one record: begin each column's `name` with this path instead";
            self.faults.error(at.key("dataPath"), "`dataPath` does not apply to a jsonl file", help);
        }
        Format::JsonLines { missing }
    }

    fn entries(&mut self, keys: &FileKeys, at: At) -> Option<String> {
        if keys.entries.is_empty() || at.key("compress").is_refused() {
            return None;
        } else if keys.compress != Some(Compression::Zip) {
            self.faults.error(at.key("entries"), "`entries` picks among a zip's files", r#"add "compress": "zip""#);
        } else if let Err(error) = glob::Pattern::new(&keys.entries) {
            let help = "a glob looks like `*.csv`; write a literal `[` as `[[]`";
            self.faults.error(at.key("entries"), format!("`entries` is not a glob: {}", error.msg), help);
        }
        Some(keys.entries.clone())
    }

    fn stream<'a>(&mut self, keys: &StreamReader, at: At<'a>) -> (Reader, Inputs<'a>) {
        let inputs = self.inputs(&keys.column, at.key("column"), Records::Generated);
        if inputs.is_all() {
            if at.key("sliceRecordCount").is_given() {
                let help = "add `column` to generate records, or remove this to read standard input";
                self.faults.error(at.key("sliceRecordCount"), "there are no columns to generate", help);
            }
            return (self.files(Source::Stdin, &FileKeys::default(), at).0, inputs);
        }
        self.require(at, "sliceRecordCount", "a stream reader with columns");
        let count = self.late_number(&keys.slice_record_count, at.key("sliceRecordCount"), WHOLE);
        (Reader::Generated { count }, inputs)
    }

    fn api_reader(&mut self, keys: &RestApiReader, at: At) -> ApiReader {
        let mut api = self.api(&keys.api, at, keys.method.unwrap_or(Method::Get), &[]);
        if api.request.method != Method::Get {
            api.request.body = self.lift_within(&keys.parameters, at.key("parameters"));
        } else if !at.key("method").is_refused() {
            api.request.query = self.query(&keys.parameters, at.key("parameters"));
        }
        ApiReader {
            api,
            data_mode: keys.data_mode.unwrap_or(DataMode::Many),
            data_path: self.path(&keys.data_path, at.key("dataPath")),
            missing: keys.dirty_data.unwrap_or(DirtyData::Dirty),
            paging: self.paging(keys, at),
        }
    }

    fn paging(&mut self, keys: &RestApiReader, at: At) -> Paging {
        let pages = at.key("pagination");
        let by_number = keys.request_times == Some(RequestTimes::Multiple);
        let by_cursor = pages.key("cursorPath").is_given() || pages.key("cursorParam").is_given();
        if [by_number, by_cursor, keys.pagination.link].iter().filter(|way| **way).count() > 1 {
            let help = r#"keep one of "requestTimes": "multiple", a cursor, and `link`"#;
            self.faults.error(pages, "there is more than one way to find the next page", help);
        }
        if by_number {
            return self.page_range(keys, at);
        } else if keys.request_times.is_none() && !at.key("requestTimes").is_refused() {
            self.refuse_idle_range(at);
        }
        if !by_cursor {
            return if keys.pagination.link { Paging::Link } else { Paging::Single };
        }
        self.require(pages, "cursorPath", "a cursor");
        self.require(pages, "cursorParam", "a cursor");
        let path = self.inner_path(&keys.pagination.cursor_path, pages.key("cursorPath")).unwrap_or_default();
        Paging::Cursor { path, parameter: keys.pagination.cursor_param.clone() }
    }

    /// To read one page where several were meant would lose records in silence.
    fn refuse_idle_range(&mut self, at: At) {
        let keys = ["requestParam", "startIndex", "endIndex", "step"].map(|key| at.key(key));
        if let Some(key) = keys.into_iter().find(|key| key.is_given()) {
            let help = r#"add "requestTimes": "multiple", or "single" if pages are not asked for by number"#;
            self.faults.error(key, format!("`{}` needs `requestTimes`", key.name), help);
        }
    }

    fn page_range(&mut self, keys: &RestApiReader, at: At) -> Paging {
        for key in ["requestParam", "startIndex"] {
            self.require(at, key, r#""requestTimes": "multiple""#);
        }
        if let (Ok(start), Ok(end)) = (keys.start_index.parse::<u64>(), keys.end_index.parse::<u64>())
            && end < start
        {
            self.faults.error(
                at.key("endIndex"),
                "`endIndex` is below `startIndex`",
                "swap them; both ends are included",
            );
        }
        Paging::Range {
            parameter: keys.request_param.clone(),
            start: self.late_number(&keys.start_index, at.key("startIndex"), WHOLE),
            end: self.late_number(&keys.end_index, at.key("endIndex"), WHOLE),
            step: self.late_number(&keys.step, at.key("step"), COUNT),
        }
    }
}
