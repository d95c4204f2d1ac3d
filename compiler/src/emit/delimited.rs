//! `decode` for CSV and text.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::literal::{Fields, bytes, encoding, number, texts};
use super::row::{Lookup, Row};
use crate::plan::{Cells, Dialect, FileReader, Origin, Plan};

pub fn decode(plan: &Plan, row: &Row, files: &FileReader, dialect: &Dialect) -> TokenStream {
    let (mut least, mut headers) = (0, Vec::new());
    let body = row.literal(|origin| match origin {
        Origin::Header(header) => {
            headers.push(header.clone());
            (headers.len() - 1, |number| quote!(record.headed(#number)))
        }
        Origin::Index(index) => {
            least = least.max(index + 1);
            at(*index)
        }
        _ => unreachable!("a delimited file's columns are found by index or by header"),
    });
    let (least, headers, exact) =
        (number(least), (!headers.is_empty()).then(|| texts(&headers)), dialect.cells == Cells::Exactly);
    let columns = match (headers, exact) {
        (None, false) => quote!(Columns::at_least(#least)),
        (headers, _) => Fields::default()
            .maybe("headers", headers)
            .flag("exact", exact)
            .of(quote!(Columns), quote!(Columns::at_least(#least))),
    };
    let separators = (dialect.decimal_separator != "." || !dialect.thousands_separator.is_empty()).then(|| {
        let (decimal, thousands) = (&dialect.decimal_separator, &dialect.thousands_separator);
        quote!(Separators { decimal: #decimal, thousands: #thousands })
    });
    let body = if row.is_all_cells() { quote!(record.all()) } else { body };
    implementation(plan, row, self::dialect(files, dialect), columns, rules(&files.null_formats, separators), body)
}

/// The stream reader's random columns come as the cells of made-up lines, after a first that is not read.
pub fn decode_generated(plan: &Plan, row: &Row) -> TokenStream {
    let mut cells = 1;
    let body = row.literal(|_| {
        cells += 1;
        at(cells - 1)
    });
    let cells = number(cells);
    implementation(plan, row, quote!(Dialect::TEXT), quote!(Columns::at_least(#cells)), None, body)
}

/// `const RULES`, unless they are the plain ones.
pub fn rules(null_formats: &[String], separators: Option<TokenStream>) -> Option<TokenStream> {
    let differ = !null_formats.is_empty() || separators.is_some();
    let rules = Fields::default()
        .maybe("null_formats", (!null_formats.is_empty()).then(|| texts(null_formats)))
        .maybe("separators", separators)
        .of(quote!(Rules), quote!(Rules::PLAIN));
    differ.then(|| quote!(const RULES: Rules<'static> = #rules;))
}

fn at(index: usize) -> Lookup {
    (index, |index| quote!(record.at(#index)))
}

fn implementation(
    plan: &Plan,
    row: &Row,
    dialect: TokenStream,
    columns: TokenStream,
    rules: Option<TokenStream>,
    body: TokenStream,
) -> TokenStream {
    let reads_cells =
        row.is_all_cells() || plan.columns.iter().any(|column| !matches!(column.origin, Origin::Constant(_)));
    let (record, kind) = (if reads_cells { quote!(record) } else { quote!(_) }, row.kind());
    quote! {
        impl DecodeDelimited for Codec {
            const DIALECT: Dialect = #dialect;
            const COLUMNS: Columns = #columns;
            #rules

            #[inline(always)]
            fn decode<'a>(&'a self, #record: &Record<'a, Self, impl Level>) -> #kind {
                #body
            }
        }
    }
}

fn dialect(files: &FileReader, dialect: &Dialect) -> TokenStream {
    let some_byte = |byte| {
        let byte = Literal::byte_character(byte);
        quote!(Some(#byte))
    };
    let line_end = dialect.line_delimiter.as_deref().map(bytes).map(|bytes| quote!(LineEnd::Exactly(#bytes)));
    Fields::default()
        .maybe("encoding", encoding(files.encoding))
        .maybe("delimiter", (dialect.delimiter != ",").then(|| bytes(&dialect.delimiter)))
        .maybe("line_end", line_end)
        .maybe("quote", dialect.quote.filter(|&quote| quote != b'"').map(some_byte))
        .flag("backslash", dialect.backslash_escapes)
        .flag("trim", dialect.trim)
        .maybe("comment", dialect.comment.map(some_byte))
        .maybe("skip_blank_rows", (!dialect.skip_empty_records).then_some(false))
        .maybe("skip_lines", (dialect.skip_lines > 0).then(|| Literal::u64_unsuffixed(dialect.skip_lines)))
        .flag("skip_header", dialect.skip_header)
        .flag("ragged_rows", dialect.ragged_rows)
        .of(quote!(Dialect), if dialect.quote.is_some() { quote!(Dialect::CSV) } else { quote!(Dialect::TEXT) })
}
