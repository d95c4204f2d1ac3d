//! The `Row` that a reader and a writer share, and the call that types each of its values.

use std::mem::discriminant;

use indexmap::{IndexMap, IndexSet};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::literal::{number, text};
use crate::plan::{Column, Conversion, Origin, Plan, Type};

/// Beyond this many columns, inlined code for each is slow to build and outgrows the instruction cache. Columns that
/// are read alike then share an array in the `Row` and a loop in `decode`, and `encode` makes a call for each.
const WIDE: usize = 24;

/// How a reader finds a column's cell: a number, and the expression that takes it.
pub type Lookup = (usize, fn(TokenStream) -> TokenStream);

pub struct Row<'a> {
    plan: &'a Plan,
    /// Each field, and the columns that it holds.
    fields: IndexMap<Ident, Vec<usize>>,
    /// Where each column's value is in `row`.
    pub places: Vec<TokenStream>,
    patterns: IndexSet<&'a str>,
}

impl<'a> Row<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let columns = plan.columns.iter().filter(|column| column.origin != Origin::Constant(None));
        let patterns =
            columns.flat_map(|column| [&column.read, &column.write]).filter_map(|side| side.pattern.as_deref());
        let mut row = Self { plan, fields: IndexMap::new(), places: Vec::new(), patterns: patterns.collect() };
        let mut alike = IndexSet::new();
        for (at, column) in plan.columns.iter().enumerate() {
            let field = if row.is_wide() {
                let is_null = column.origin == Origin::Constant(None);
                let way = (discriminant(&column.origin), is_null, row.read(column, quote!(), quote!()).to_string());
                format_ident!("columns_{}", alike.insert_full(way).0)
            } else {
                let name = snake_case(&column.name).filter(|name| !row.fields.contains_key(name));
                name.unwrap_or(format_ident!("column_{at}"))
            };
            let members = row.fields.entry(field.clone()).or_default();
            let member = number(members.len());
            members.push(at);
            row.places.push(if row.is_wide() { quote!(row.#field[#member]) } else { quote!(row.#field) });
        }
        row
    }

    pub fn is_wide(&self) -> bool {
        self.plan.columns.len() > WIDE
    }

    /// Each field, its first column, and all its columns' numbers.
    pub fn fields(&self) -> impl Iterator<Item = (&Ident, &Column, &[usize])> {
        self.fields.iter().map(|(field, members)| (field, &self.plan.columns[members[0]], &members[..]))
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
            self.is_wide().then(|| {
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
        let fields = self.fields().map(|(field, column, members)| {
            let kind = self.field_type(column, members.len(), quote!('a));
            quote!(#field: #kind)
        });
        let kind = self.kind();
        let row = match self.is_all_cells() {
            true => quote!(type #kind = &'a [Option<Text<'a>>];),
            false => quote!(struct #kind { #(#fields),* }),
        };
        quote!(#(#patterns)* #row)
    }

    /// For `count` columns that are read as `column` is.
    pub fn field_type(&self, column: &Column, count: usize, lifetime: TokenStream) -> TokenStream {
        let (name, count) = (type_name(value_kind(column)), number(count));
        let kind = if value_kind(column) == Type::Boolean { name } else { quote!(#name<#lifetime>) };
        if self.is_wide() { quote!([Option<#kind>; #count]) } else { quote!(Option<#kind>) }
    }

    /// The code that gives a whole row. `find` is asked about each column that is not a constant, in order.
    pub fn literal(&self, mut find: impl FnMut(&Origin) -> Lookup) -> TokenStream {
        let is_constant = |origin: &Origin| matches!(origin, Origin::Constant(_));
        let origins = self.plan.columns.iter().map(|column| &column.origin);
        let lookups: Vec<_> = origins.map(|origin| (!is_constant(origin)).then(|| find(origin))).collect();
        let (mut values, mut loops) = (Vec::new(), Vec::new());
        for (field, column, members) in self.fields() {
            let read = |cell| self.read(column, cell, quote!(&self.zone));
            let count = number(members.len());
            let nulls = if self.is_wide() { quote!([None; #count]) } else { quote!(None) };
            let value = match lookups[members[0]] {
                None if column.origin == Origin::Constant(None) => nulls,
                None => quote!(self.#field),
                Some((at, cell)) if !self.is_wide() => read(cell(number(at).into_token_stream())),
                Some((_, cell)) => {
                    let numbers = members.iter().filter_map(|&member| Some(number(lookups[member]?.0)));
                    let value = read(cell(quote!(at)));
                    loops.push(
                        quote!(for (value, &at) in row.#field.iter_mut().zip(&[#(#numbers),*]) { *value = #value; }),
                    );
                    nulls
                }
            };
            values.push(quote!(#field: #value));
        }
        let row = quote!(Row { #(#values),* });
        if loops.is_empty() { row } else { quote!(let mut row = #row; #(#loops)* row) }
    }

    pub fn read(&self, column: &Column, cell: TokenStream, zone: TokenStream) -> TokenStream {
        let pattern = |pattern: &Option<String>| pattern.as_ref().map(|pattern| self.pattern_name(pattern));
        let read = pattern(&column.read.pattern).map_or(quote!(None), |name| quote!(Some(&#name)));
        let (call, gives) = match (column.conversion, pattern(&column.write.pattern)) {
            (Conversion::String, _) if column.write.kind == Type::Bytes => (quote!(bytes()), Type::Bytes),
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
}

pub fn takes_zone(column: &Column) -> bool {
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

/// `order.totalPrice` gives `order_total_price`; `None` for a name that gives no good field.
fn snake_case(name: &str) -> Option<Ident> {
    let mut spaced = String::new();
    for character in name.chars().take(60) {
        if character.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(if character.is_ascii_alphanumeric() { character } else { ' ' });
    }
    let name = spaced.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_");
    let is_taken = matches!(&*name, "gen" | "zone") || name.starts_with("column_") || name.starts_with("columns_");
    syn::parse_str(&name).ok().filter(|_| !is_taken)
}
