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

/// The statements of `encode`. `separator` follows each record.
pub fn statements(row: &Row, record: &Tree<usize>, omit_nulls: bool, separator: &str) -> Vec<TokenStream> {
    if omit_nulls {
        let separator = bytes(separator);
        return [without_nulls(row, record), vec![quote!(out.raw(#separator);)]].concat();
    }
    let mut skeleton = Skeleton::of(record);
    skeleton.push(separator);
    let last = bytes(&skeleton.texts.pop().unwrap_or_default());
    let values = skeleton.texts.iter().zip(skeleton.leaves).map(|(text, &column)| {
        let (text, value) = (bytes(text), &row.places[column]);
        quote!(out.json_after(#text, #value);)
    });
    values.chain([quote!(out.raw(#last);)]).collect()
}

/// A null is left out of an object. In an array it stays, or the others would move.
fn without_nulls(row: &Row, tree: &Tree<usize>) -> Vec<TokenStream> {
    let (brackets, members) = members(tree);
    let [open, close] = brackets.map(bytes);
    let members = members.into_iter().flat_map(|(key, member)| match (member, bytes(&key)) {
        (&Tree::Leaf(column), lead) if !key.is_empty() => {
            let value = &row.places[column];
            vec![quote!(out.member(#lead, #value);)]
        }
        (_, lead) => [vec![quote!(out.item(#lead);)], without_nulls(row, member)].concat(),
    });
    match *tree {
        Tree::Null => vec![quote!(out.raw(b"null");)],
        Tree::Leaf(column) => {
            let value = &row.places[column];
            vec![quote!(out.json(#value);)]
        }
        _ => [quote!(out.open(#open);)].into_iter().chain(members).chain([quote!(out.close(#close);)]).collect(),
    }
}
