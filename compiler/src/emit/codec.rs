//! The `Codec`, which holds what all rows share, and the `main` that makes it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::literal::{text, texts};
use super::row::{Row, takes_zone};
use crate::plan::{Column, Origin, Plan, Reader};

pub fn declaration(plan: &Plan, row: &Row) -> TokenStream {
    let mut held: Vec<_> = constants(plan, row)
        .map(|(field, column, values)| {
            let kind = row.field_type(column, values.len(), quote!('static));
            quote!(#field: #kind)
        })
        .collect();
    held.extend(rows_need_zone(plan).then(|| quote!(zone: Zone)));
    let fields = if held.is_empty() { quote!(;) } else { quote!({ #(#held),* }) };
    quote!(struct Codec #fields)
}

/// `format` is the runtime's wrapper for the reader's kind of file.
pub fn main(plan: &Plan, row: &Row, format: &TokenStream) -> TokenStream {
    let null_formats = match &plan.reader {
        Reader::Files(files) => texts(&files.null_formats),
        _ => texts(&[]),
    };
    let mut held: Vec<_> = constants(plan, row)
        .map(|(field, column, values)| {
            let read = row.read(column, quote!(cell), quote!(&zone));
            let (method, values) = match row.is_wide() {
                true => (quote!(constants), texts(&values)),
                false => (quote!(constant), text(&values[0]).into_token_stream()),
            };
            quote!(#field: setup.#method(#values, #null_formats, |cell| #read)?)
        })
        .collect();
    let needs_zone = rows_need_zone(plan) || constants(plan, row).any(|(_, column, _)| takes_zone(column));
    let named_zone = plan.settings.time_zone.as_ref().filter(|_| needs_zone);
    let setup = if held.is_empty() && named_zone.is_none() { quote!(_) } else { quote!(setup) };
    held.extend(rows_need_zone(plan).then(|| quote!(zone)));
    let codec = if held.is_empty() { quote!(Codec) } else { quote!(Codec { #(#held),* }) };
    let body = match named_zone {
        Some(name) => quote!({ let zone = setup.zone(#name)?; Ok(#format(#codec)) }),
        None if needs_zone => quote!({ let zone = Zone::UNSET; Ok(#format(#codec)) }),
        None => quote!(Ok(#format(#codec))),
    };
    quote! {
        fn main() -> std::process::ExitCode {
            JOB.main(|#setup| #body)
        }
    }
}

/// Each field of the row that holds constants other than null, its first column, and their values.
fn constants<'a>(plan: &'a Plan, row: &'a Row) -> impl Iterator<Item = (&'a Ident, &'a Column, Vec<String>)> {
    let value = |&member: &usize| match &plan.columns[member].origin {
        Origin::Constant(value) => value.clone(),
        _ => None,
    };
    row.fields().filter_map(move |(field, column, members)| {
        Some((field, column, members.iter().map(value).collect::<Option<_>>()?))
    })
}

fn rows_need_zone(plan: &Plan) -> bool {
    plan.columns.iter().any(|column| takes_zone(column) && !matches!(column.origin, Origin::Constant(_)))
}
