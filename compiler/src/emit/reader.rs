//! Each reader's settings, and which format's emitter writes its `decode`.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::literal::{Fields, number, path, text, texts};
use super::row::Row;
use super::{delimited, http, json_in};
use crate::plan::{ApiReader, Compression, DataMode, FileReader, Format, Origin, Paging, Plan, Random, Reader, Source};

pub struct Emitted {
    /// `const READER`.
    pub settings: TokenStream,
    pub compression: TokenStream,
    pub decode: TokenStream,
    /// The runtime's wrapper that makes a `Format` of the codec.
    pub format: TokenStream,
}

pub fn emit(plan: &Plan, row: &Row) -> Emitted {
    let uncompressed =
        |settings, decode, format| Emitted { settings, compression: quote!(Compression::None), decode, format };
    match &plan.reader {
        Reader::Generated { count } => {
            uncompressed(generated(plan, count), delimited::decode_generated(plan, row), quote!(Delimited))
        }
        Reader::Api(api) => {
            let at = path(&api.data_path);
            let records =
                if api.data_mode == DataMode::One { quote!(Records::One(#at)) } else { quote!(Records::Each(#at)) };
            uncompressed(rest_api(api), json_in::decode(row, records, api.missing, None), quote!(Json))
        }
        Reader::Files(files) => {
            let json = |records, missing| (json_in::decode(row, records, missing, Some(files)), quote!(Json));
            let (decode, format) = match &files.format {
                Format::Delimited(dialect) => (delimited::decode(plan, row, files, dialect), quote!(Delimited)),
                Format::JsonLines { missing } => json(quote!(Records::Lines), *missing),
                Format::Json { data_path, missing } => {
                    let at = path(data_path);
                    json(quote!(Records::Each(#at)), *missing)
                }
            };
            Emitted { settings: source(&files.source), compression: compression(files), decode, format }
        }
    }
}

fn source(source: &Source) -> TokenStream {
    match source {
        Source::Stdin => quote!(
            const READER: Stdin = Stdin;
        ),
        Source::Local(paths) => {
            let paths = texts(paths);
            quote!(const READER: LocalFiles = LocalFiles { paths: #paths };)
        }
        Source::Http(download) => {
            let (endpoint, file_names) = (http::download(download), texts(&download.files));
            quote!(const READER: HttpFile = HttpFile { file_names: #file_names, endpoint: #endpoint };)
        }
    }
}

fn compression(files: &FileReader) -> TokenStream {
    match files.compress {
        None => quote!(Compression::None),
        Some(Compression::Gzip) => quote!(Compression::Gzip),
        Some(Compression::Bzip2) => quote!(Compression::Bzip2),
        Some(Compression::Zip) => {
            let entries = text(files.entries.as_deref().unwrap_or_default());
            quote!(Compression::Zip { entries: #entries })
        }
    }
}

fn rest_api(reader: &ApiReader) -> TokenStream {
    let paging = match &reader.paging {
        Paging::Single => None,
        Paging::Link => Some(quote!(Paging::Link)),
        Paging::Range { parameter, start, end, step } => {
            Some(quote!(Paging::Range { param: #parameter, start: #start, end: #end, step: #step }))
        }
        Paging::Cursor { path: at, parameter } => {
            let at = path(at);
            Some(quote!(Paging::Cursor { path: #at, param: #parameter }))
        }
    };
    let settings = Fields::default()
        .set("endpoint", http::api(&reader.api))
        .maybe("data_path", (!reader.data_path.is_empty()).then(|| path(&reader.data_path)))
        .maybe("paging", paging)
        .of(quote!(RestApi), quote!(RestApi::DEFAULT));
    quote!(const READER: RestApi = #settings;)
}

fn generated(plan: &Plan, count: &str) -> TokenStream {
    let (long, double) = (Literal::i64_unsuffixed, Literal::f64_unsuffixed);
    let random = plan.columns.iter().filter_map(|column| {
        let Origin::Random(random) = column.origin else { return None };
        let (kind, [low, high]) = match random {
            Random::Long { low, high } => (quote!(Long), [low, high].map(long)),
            Random::Double { low, high } => (quote!(Double), [low, high].map(double)),
            Random::Text { low, high } => (quote!(Text), [low, high].map(number)),
            Random::Boolean { falses, trues } => (quote!(Boolean), [falses, trues].map(Literal::u32_unsuffixed)),
            Random::Date { low, high } => (quote!(Date), [low, high].map(long)),
        };
        Some(quote!(Random::#kind(#low, #high)))
    });
    let has_double = plan.columns.iter().any(|column| matches!(column.origin, Origin::Random(Random::Double { .. })));
    let may_be_near_pi = has_double.then(|| quote!(#[allow(clippy::approx_constant)]));
    let concurrent = &plan.settings.concurrent;
    quote!(#may_be_near_pi const READER: Generated = Generated { count: #count, concurrent: #concurrent, random: &[#(#random),*] };)
}
