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
    let cells = match &row.places[..] {
        [] => quote!(out.cells(self, row);),
        [value] => quote!(out.only_cell(self, #value);),
        values => {
            let numbers = (0..values.len()).map(number);
            quote!(#(out.cell(self, #numbers, #values);)*)
        }
    };
    quote!(#cells out.end_line(self);)
}
