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

/// The statements of `encode`.
pub fn statements(row: &Row) -> Vec<TokenStream> {
    let mut cells = match &row.places[..] {
        [] => vec![quote!(out.cells(self, row);)],
        [value] => vec![quote!(out.only_cell(self, #value);)],
        values => {
            let numbers = (0..values.len()).map(number);
            numbers.zip(values).map(|(number, value)| quote!(out.cell(self, #number, #value);)).collect()
        }
    };
    cells.push(quote!(out.end_line(self);));
    cells
}
