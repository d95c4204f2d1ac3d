//! `encode` for JSON: all between two values is one literal.

use proc_macro2::TokenStream;
use quote::quote;

use super::literal::bytes;
use super::row::Row;
use crate::plan::Tree;

/// A JSON value as the text around its leaves: one more text than there are leaves.
pub struct Skeleton<'a, Leaf> {
    pub texts: Vec<String>,
    pub leaves: Vec<&'a Leaf>,
}

impl<'a, Leaf> Skeleton<'a, Leaf> {
    pub fn of(tree: &'a Tree<Leaf>) -> Self {
        let mut skeleton = Self { texts: vec![String::new()], leaves: Vec::new() };
        skeleton.add(tree);
        skeleton
    }

    fn add(&mut self, tree: &'a Tree<Leaf>) {
        match tree {
            Tree::Null => self.push("null"),
            Tree::Leaf(leaf) => {
                self.leaves.push(leaf);
                self.texts.push(String::new());
            }
            Tree::Object(_) | Tree::Array(_) => {
                let ([open, close], members) = members(tree);
                self.push(open);
                for (at, (key, member)) in members.into_iter().enumerate() {
                    self.push(if at > 0 { "," } else { "" });
                    self.push(&key);
                    self.add(member);
                }
                self.push(close);
            }
        }
    }

    pub fn push(&mut self, text: &str) {
        self.texts.last_mut().into_iter().for_each(|last| last.push_str(text));
    }
}

/// The brackets, and each member with the text that leads it: its key and a colon, or nothing.
fn members<Leaf>(tree: &Tree<Leaf>) -> ([&'static str; 2], Vec<(String, &Tree<Leaf>)>) {
    match tree {
        Tree::Object(members) => (
            ["{", "}"],
            members.iter().map(|(key, member)| (format!("{}:", serde_json::Value::from(&**key)), member)).collect(),
        ),
        Tree::Array(elements) => (["[", "]"], elements.iter().map(|element| (String::new(), element)).collect()),
        Tree::Null | Tree::Leaf(_) => (["", ""], Vec::new()),
    }
}

/// The body of `encode`. `separator` follows each record.
pub fn statements(row: &Row, record: &Tree<usize>, omit_nulls: bool, separator: &str) -> TokenStream {
    if omit_nulls {
        let (record, separator) = (without_nulls(row, record), bytes(separator));
        return quote!(#record out.raw(#separator););
    }
    let mut skeleton = Skeleton::of(record);
    skeleton.push(separator);
    let last = bytes(&skeleton.texts.pop().unwrap_or_default());
    let (texts, values) =
        (skeleton.texts.iter().map(|text| bytes(text)), skeleton.leaves.iter().map(|&&column| &row.places[column]));
    quote!(#(out.json_after(#texts, #values);)* out.raw(#last);)
}

/// A null is left out of an object. In an array it stays, or the others would move.
fn without_nulls(row: &Row, tree: &Tree<usize>) -> TokenStream {
    let (brackets, members) = members(tree);
    let [open, close] = brackets.map(bytes);
    let members = members.into_iter().map(|(key, member)| match (member, bytes(&key)) {
        (&Tree::Leaf(column), lead) if !key.is_empty() => {
            let value = &row.places[column];
            quote!(out.member(#lead, #value);)
        }
        (_, lead) => {
            let value = without_nulls(row, member);
            quote!(out.item(#lead); #value)
        }
    });
    match *tree {
        Tree::Null => quote!(out.raw(b"null");),
        Tree::Leaf(column) => {
            let value = &row.places[column];
            quote!(out.json(#value);)
        }
        _ => quote!(out.open(#open); #(#members)* out.close(#close);),
    }
}
