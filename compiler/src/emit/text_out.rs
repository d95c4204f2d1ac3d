//! `encode` for delimited lines.

use proc_macro2::TokenStream;
use quote::quote;

use super::literal::{bytes, number};
use super::row::Row;

/// `impl TextWriter`. `quoting` names a variant of `Quoting`.
pub fn style(delimiter: &str, line_end: &str, null: &str, quoting: TokenStream) -> TokenStream {
    let [delimiter, line_end, null] = [delimiter, line_end, null].map(bytes);
    quote! {
        impl TextWriter for Codec {
            const STYLE: Style = Style { delimiter: #delimiter, line_end: #line_end, null: #null, quoting: Quoting::#quoting };
        }
    }
}

/// The body of `encode`.
pub fn statements(row: &Row) -> TokenStream {
    let cells = match &row.fields[..] {
        [] => quote!(out.cells(self, row);),
        [field] => quote!(out.only_cell(self, row.#field);),
        fields => {
            let numbers = (0..fields.len()).map(number);
            quote!(#(out.cell(self, #numbers, row.#fields);)*)
        }
    };
    quote!(#cells out.end_line(self);)
}
