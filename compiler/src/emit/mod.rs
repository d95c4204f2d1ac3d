//! From a plan to a crate's `main.rs`. Nothing here can fail, and job text gets in only as escaped literals.
//!
//! `row` declares the `Row`. A reader's emitter writes `decode`, which fills it, and a writer's writes
//! `encode`, which empties it; neither knows the other.

mod codec;
mod delimited;
mod http;
mod json_in;
mod json_out;
mod literal;
mod reader;
mod row;
mod shape;
mod text_out;
mod writer;

use proc_macro2::TokenStream;
use quote::quote;

use self::literal::{Fields, texts};
use self::row::Row;
use crate::plan::Plan;

pub fn main_rs(name: &str, plan: &Plan) -> String {
    let row = Row::new(plan);
    let (reader, writer) = (reader::emit(plan, &row), writer::emit(plan, &row));
    let job = job(name, plan, &reader.compression);
    let (declarations, codec, main) =
        (row.declarations(), codec::declaration(plan, &row), codec::main(plan, &row, &reader.format));
    let (source, decode, sink, encode) = (reader.settings, reader.decode, writer.settings, writer.encode);
    let file = quote! {
        use jobc_runtime::prelude::*;

        #main
        #job
        #source
        #sink
        #declarations
        #codec
        #decode
        #encode
    };
    format!("//! A sync job, compiled by jobc. To change it, edit the job file and compile again.\n\n{}", print(file))
}

fn job(name: &str, plan: &Plan, compression: &TokenStream) -> TokenStream {
    let settings = Fields::default()
        .text("error_records", &plan.settings.error_records)
        .text("error_percentage", &plan.settings.error_percentage)
        .text("concurrent", &plan.settings.concurrent)
        .text("throttle", &plan.settings.throttle)
        .text("mbps", &plan.settings.mbps)
        .text("records_per_second", &plan.settings.records_per_second)
        .of(quote!(Settings), quote!(Settings::DEFAULT));
    let (compiler, shape) = (env!("CARGO_PKG_VERSION"), shape::digest(plan));
    let (parameters, datasources) = (texts(&plan.parameters), texts(&plan.datasources));
    quote! {
        const JOB: Job = Job {
            name: #name,
            compiler: #compiler,
            shape: #shape,
            parameters: #parameters,
            datasources: #datasources,
            reader: &READER,
            compression: #compression,
            writer: &WRITER,
            settings: #settings,
        };
    }
}

/// Item by item, for the blank lines between them that tokens cannot hold.
fn print(file: TokenStream) -> String {
    let file: syn::File = syn::parse2(file).expect("emitters write Rust");
    let print = |item| prettyplease::unparse(&syn::File { items: vec![item], ..syn::parse_quote!() });
    file.items.into_iter().map(print).collect::<Vec<_>>().join("\n").replace(";\n    #[", ";\n\n    #[")
}
