//! The `Row` that a reader and a writer share, and the call that types each of its values.

use std::collections::HashSet;

use indexmap::IndexSet;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::literal::{text, texts};
use crate::plan::{Column, Conversion, Origin, Plan, Reader, Type};

/// Beyond this many columns, a call for each cell builds far sooner than inlined code, and runs about as fast.
const WIDE: usize = 24;

pub struct Row<'a> {
    plan: &'a Plan,
    /// The field for each column.
    pub fields: Vec<Ident>,
    patterns: IndexSet<&'a str>,
}

impl<'a> Row<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut taken = HashSet::from(["zone".to_owned()]);
        let field = |(at, column): (usize, &Column)| {
            let name = snake_case(&column.name).filter(|name| taken.insert(name.clone()));
            format_ident!("{}", name.unwrap_or(format!("column_{at}")))
        };
        let sides = plan.columns.iter().flat_map(|column| [&column.read, &column.write].map(|side| (column, side)));
        let patterns = sides
            .filter(|(column, _)| column.origin != Origin::Constant(None))
            .filter_map(|(_, side)| side.pattern.as_deref());
        Self { plan, fields: plan.columns.iter().enumerate().map(field).collect(), patterns: patterns.collect() }
    }

    /// `["*"]` for a writer with no columns: a row is as long as its record.
    pub fn is_all_cells(&self) -> bool {
        self.fields.is_empty()
    }

    pub fn kind(&self) -> TokenStream {
        if self.plan.columns.iter().all(|column| value_kind(column) == Type::Boolean) && !self.is_all_cells() {
            quote!(Row)
        } else {
            quote!(Row<'a>)
        }
    }

    /// The items of `Encode` that are the same for every writer.
    pub fn encode_items(&self) -> TokenStream {
        let (kind, wide) = (
            self.kind(),
            (self.fields.len() > WIDE).then(|| {
                quote!(
                    const WIDE: bool = true;
                )
            }),
        );
        quote!(type Row<'a> = #kind; #wide)
    }

    pub fn declarations(&self) -> TokenStream {
        let patterns = self.patterns.iter().map(|&pattern| {
            let (name, pattern) = (self.pattern_name(pattern), text(pattern));
            quote!(const #name: Pattern = Pattern::new(#pattern);)
        });
        let (fields, kind) = (&self.fields, self.kind());
        let kinds = self.plan.columns.iter().map(|column| value_type(column, quote!('a)));
        let row = match self.is_all_cells() {
            true => quote!(type #kind = &'a [Option<Text<'a>>];),
            false => quote!(struct #kind { #(#fields: Option<#kinds>),* }),
        };
        let mut held: Vec<_> = (self.constants())
            .map(|(field, column, _)| {
                let kind = value_type(column, quote!('static));
                quote!(#field: Option<#kind>)
            })
            .collect();
        held.extend(self.rows_need_zone().then(|| quote!(zone: Zone)));
        let codec = if held.is_empty() {
            quote!(
                struct Codec;
            )
        } else {
            quote!(struct Codec { #(#held),* })
        };
        quote!(#(#patterns)* #row #codec)
    }

    /// `format` is the runtime's wrapper for the reader's kind of file.
    pub fn main(&self, format: &TokenStream) -> TokenStream {
        let null_formats = match &self.plan.reader {
            Reader::Files(files) => texts(&files.null_formats),
            _ => texts(&[]),
        };
        let mut held: Vec<_> = (self.constants())
            .map(|(field, column, value)| {
                let (value, read) = (text(value), self.read(column, quote!(cell), quote!(&zone)));
                quote!(#field: setup.constant(#value, #null_formats, |cell| #read)?)
            })
            .collect();
        let needs_zone = self.rows_need_zone() || self.constants().any(|(_, column, _)| takes_zone(column));
        let named_zone = self.plan.settings.time_zone.as_ref().filter(|_| needs_zone);
        let setup = if held.is_empty() && named_zone.is_none() { quote!(_) } else { quote!(setup) };
        held.extend(self.rows_need_zone().then(|| quote!(zone)));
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

    /// The expression for a whole row. `cell` gives the reader's cell for a column that is not a constant.
    pub fn literal(&self, mut cell: impl FnMut(&Column) -> TokenStream) -> TokenStream {
        let values = self.fields.iter().zip(&self.plan.columns).map(|(field, column)| match column.origin {
            Origin::Constant(None) => quote!(None),
            Origin::Constant(Some(_)) => quote!(self.#field),
            _ => self.read(column, cell(column), quote!(&self.zone)),
        });
        let fields = &self.fields;
        quote!(Row { #(#fields: #values),* })
    }

    fn read(&self, column: &Column, cell: TokenStream, zone: TokenStream) -> TokenStream {
        let pattern = |pattern: &Option<String>| pattern.as_ref().map(|pattern| self.pattern_name(pattern));
        let read = pattern(&column.read.pattern).map_or(quote!(None), |name| quote!(Some(&#name)));
        let (call, gives) = match (column.conversion, pattern(&column.write.pattern)) {
            (Conversion::String, _) => (quote!(string()), Type::String),
            (Conversion::Long, _) => (quote!(long()), Type::Long),
            (Conversion::Double, _) => (quote!(double()), Type::Double),
            (Conversion::Boolean, _) => (quote!(boolean()), Type::Boolean),
            (Conversion::NumberAsBoolean, _) => (quote!(number_as_boolean()), Type::Boolean),
            (Conversion::Date, None) => (quote!(date(#read)), Type::Date),
            (Conversion::Date, Some(write)) => (quote!(date_as_text(#read, &#write, #zone)), Type::String),
            (Conversion::DateAsEpoch, _) => (quote!(date_as_epoch(#read, #zone)), Type::Long),
            (Conversion::EpochAsDate, None) => (quote!(epoch_as_date(#zone)), Type::Date),
            (Conversion::EpochAsDate, Some(write)) => (quote!(epoch_as_text(&#write, #zone)), Type::String),
        };
        let wanted = type_name(value_kind(column));
        if gives == value_kind(column) { quote!(#cell.#call) } else { quote!(#cell.#call.map(#wanted::from)) }
    }

    fn pattern_name(&self, pattern: &str) -> Ident {
        match self.patterns.get_index_of(pattern) {
            Some(at) if self.patterns.len() > 1 => format_ident!("FORMAT_{}", at + 1),
            _ => format_ident!("FORMAT"),
        }
    }

    fn constants(&self) -> impl Iterator<Item = (&Ident, &Column, &String)> {
        self.fields.iter().zip(&self.plan.columns).filter_map(|(field, column)| match &column.origin {
            Origin::Constant(value) => Some((field, column, value.as_ref()?)),
            _ => None,
        })
    }

    fn rows_need_zone(&self) -> bool {
        self.plan.columns.iter().any(|column| takes_zone(column) && !matches!(column.origin, Origin::Constant(_)))
    }
}

fn takes_zone(column: &Column) -> bool {
    matches!(column.conversion, Conversion::DateAsEpoch | Conversion::EpochAsDate) || is_formatted(column)
}

fn is_formatted(column: &Column) -> bool {
    matches!(column.conversion, Conversion::Date | Conversion::EpochAsDate) && column.write.pattern.is_some()
}

/// A date in the writer's own format is text like any other.
fn value_kind(column: &Column) -> Type {
    if is_formatted(column) { Type::String } else { column.write.kind }
}

fn type_name(kind: Type) -> TokenStream {
    match kind {
        Type::Long => quote!(Long),
        Type::Double => quote!(Double),
        Type::Boolean => quote!(bool),
        Type::String => quote!(Text),
        Type::Date => quote!(Date),
        Type::Bytes => quote!(Bytes),
    }
}

fn value_type(column: &Column, lifetime: TokenStream) -> TokenStream {
    let name = type_name(value_kind(column));
    if value_kind(column) == Type::Boolean { name } else { quote!(#name<#lifetime>) }
}

/// `order.totalPrice` gives `order_total_price`; `None` for a name that gives no good field.
fn snake_case(name: &str) -> Option<String> {
    let mut spaced = String::new();
    for character in name.chars().take(60) {
        if character.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(if character.is_ascii_alphanumeric() { character } else { ' ' });
    }
    let name = spaced.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_");
    let is_free = syn::parse_str::<Ident>(&name).is_ok() && name != "gen" && !name.starts_with("column_");
    is_free.then_some(name)
}
