//! Each writer's settings and its `encode`.

use proc_macro2::TokenStream;
use quote::quote;

use super::json_out::{self, Skeleton};
use super::literal::{Fields, encoding, path, text, texts};
use super::row::Row;
use super::{http, text_out};
use crate::plan::{
    ApiWriter, BodyFormat, BodyPart, DataMode, FileWriter, Layout, OutputCompression, Plan, Rows, WriteMode, Writer,
};

/// The most statements in one function.
const PART: usize = 100;

pub struct Emitted {
    /// `const WRITER`.
    pub settings: TokenStream,
    pub encode: TokenStream,
}

pub fn emit(plan: &Plan, row: &Row) -> Emitted {
    let lines = |rows: &Rows, quoting| {
        (
            Some(text_out::style(&rows.delimiter, &rows.line_delimiter, &rows.null_format, quoting)),
            text_out::statements(row),
        )
    };
    let (settings, (style, statements)) = match &plan.writer {
        Writer::Stream { print, delimiter } => {
            let style = text_out::style(delimiter, "\n", "null", quote!(Never));
            (quote!(const WRITER: Print = Print { print: #print };), (Some(style), text_out::statements(row)))
        }
        Writer::File(file) => {
            let encode = match &file.layout {
                Layout::Text(rows) => lines(rows, quote!(Refuse)),
                Layout::Csv(rows) => lines(rows, quote!(Csv)),
                Layout::JsonLines(record) => (None, json_out::statements(row, record, false, "\n")),
            };
            (file_writer(file), encode)
        }
        Writer::Api(api) => {
            let separator = if api.body_format == BodyFormat::Lines { "\n" } else { "," };
            (rest_writer(api), (None, json_out::statements(row, &api.record, api.omit_nulls, separator)))
        }
    };
    let (items, parts) = (row.encode_items(), statements.chunks(PART));
    let body = if row.is_wide() && parts.len() > 1 {
        parts.map(|part| quote!(out.part(|out| { #(#part)* });)).collect()
    } else {
        quote!(#(#statements)*)
    };
    let encode = quote! {
        #style
        impl Encode for Codec {
            #items

            #[inline(always)]
            fn encode(&self, row: &Row, out: &mut Out<impl Level>) {
                #body
            }
        }
    };
    Emitted { settings, encode }
}

fn file_writer(file: &FileWriter) -> TokenStream {
    let write_mode = match file.write_mode {
        WriteMode::Truncate => quote!(WriteMode::Truncate),
        WriteMode::Append => quote!(WriteMode::Append),
        WriteMode::NonConflict => quote!(WriteMode::NonConflict),
    };
    let header = match &file.layout {
        Layout::Text(rows) | Layout::Csv(rows) if !rows.header.is_empty() => Some(texts(&rows.header)),
        _ => None,
    };
    let compress = file.compress.map(|compress| match compress {
        OutputCompression::Gzip => quote!(Some(OutputCompression::Gzip)),
        OutputCompression::Bzip2 => quote!(Some(OutputCompression::Bzip2)),
    });
    let settings = Fields::default()
        .text("path", &file.path)
        .text("file_name", &file.file_name)
        .set("write_mode", write_mode)
        .maybe("header", header.map(|names| quote!(Some((#names, Codec::STYLE)))))
        .maybe("encoding", encoding(file.encoding))
        .maybe("compress", compress)
        .of(quote!(FileWriter), quote!(FileWriter::DEFAULT));
    quote!(const WRITER: FileWriter = #settings;)
}

fn rest_writer(api: &ApiWriter) -> TokenStream {
    let success_when = api.success_when.as_ref().map(|rule| {
        let (at, equals) = (path(&rule.path), text(&rule.equals));
        quote!(Some(SuccessWhen { path: #at, equals: #equals }))
    });
    let rules = Fields::default()
        .maybe("success_when", success_when)
        .flag("gzip", api.gzip)
        .flag("ndjson", api.body_format == BodyFormat::Lines);
    let [before, after] = around_records(api);
    let settings = Fields::default()
        .set("endpoint", http::api(&api.api))
        .maybe("rules", rules.unless_default(quote!(TargetRules)))
        .maybe("batched", (api.data_mode == DataMode::One).then_some(false))
        .text("batch_size", &api.batch_size)
        .text("max_batch_bytes", &api.max_batch_bytes)
        .text("before", &before)
        .text("after", &after)
        .of(quote!(RestWriter), quote!(RestWriter::DEFAULT));
    quote!(const WRITER: RestWriter = #settings;)
}

/// The templates for what comes before a body's records, and after.
fn around_records(api: &ApiWriter) -> [String; 2] {
    let in_array = api.data_mode == DataMode::Many && api.body_format != BodyFormat::Lines;
    let Skeleton { texts, leaves } = Skeleton::of(&api.body);
    let (mut sides, mut side) = ([String::new(), String::new()], 0);
    for (text, leaf) in texts.iter().zip(leaves.into_iter().map(Some).chain([None])) {
        // Keys are not templates.
        sides[side] += &text.replace("${", "$${");
        match leaf {
            Some(BodyPart::Json(value)) => sides[side] += value,
            Some(BodyPart::Records) => {
                sides[0] += if in_array { "[" } else { "" };
                sides[1] += if in_array { "]" } else { "" };
                side = 1;
            }
            None => {}
        }
    }
    sides
}
