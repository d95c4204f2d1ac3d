//! `decode` for JSON: a loop for each object and array that the job's paths go through.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use proc_macro2::TokenStream;
use quote::quote;

use super::delimited::rules;
use super::literal::{bytes, encoding, number, texts};
use super::row::Row;
use crate::plan::{DirtyData, FileReader, Origin, Segment, spell};

/// A value that some path ends at or goes through.
#[derive(Default)]
struct Node {
    /// The number of the path that ends here.
    path: Option<usize>,
    keys: IndexMap<String, Node>,
    indexes: IndexMap<usize, Node>,
}

/// `files` is `None` for the restapi reader.
pub fn decode(row: &Row, records: TokenStream, missing: DirtyData, files: Option<&FileReader>) -> TokenStream {
    let (mut root, mut paths) = (Node::default(), Vec::new());
    let literal = row.literal(|origin| {
        let Origin::Path(path) = origin else { unreachable!("a JSON record's columns are found by path") };
        let end = path.iter().fold(&mut root, |node, segment| match segment {
            Segment::Key(key) => node.keys.entry(key.clone()).or_default(),
            Segment::Index(index) => node.indexes.entry(*index).or_default(),
        });
        let at = *end.path.get_or_insert_with(|| {
            paths.push(spell(path));
            paths.len() - 1
        });
        (at, |at| quote!(json.cell(#at, &found)))
    });
    let (count, kind) = (number(paths.len()), row.kind());
    let walk = match (row.is_wide() && !root.is_leaf()).then(|| root.tree()) {
        Some(tree) => quote!(static TREE: Tree = #tree; TREE.walk(json, &mut found);),
        None => root.walk(),
    };
    let found = (!paths.is_empty()).then(|| quote!(let mut found = [Found::MISSING; #count];));
    let names = texts(&paths);
    let missing = (missing == DirtyData::Null).then(|| {
        quote!(
            const MISSING_IS_NULL: bool = true;
        )
    });
    let is_answer = files.is_none().then(|| {
        quote!(
            const IS_ANSWER: bool = true;
        )
    });
    let encoding = files
        .and_then(|files| encoding(files.encoding))
        .map(|it| quote!(const ENCODING: &encoding_rs::Encoding = #it;));
    let rules = files.and_then(|files| rules(&files.null_formats, None));
    quote! {
        impl DecodeJson for Codec {
            const RECORDS: Records = #records;
            const PATHS: &[&str] = #names;
            #missing
            #is_answer
            #encoding
            #rules

            #[inline(always)]
            fn decode<'a>(&'a self, json: &mut Parser<'a, Self, impl Level>) -> #kind {
                #found
                #walk
                #literal
            }
        }
    }
}

impl Node {
    fn is_leaf(&self) -> bool {
        self.keys.is_empty() && self.indexes.is_empty()
    }

    /// The numbers of the paths that end here or below.
    fn paths(&self) -> Vec<usize> {
        self.path.into_iter().chain(self.keys.values().chain(self.indexes.values()).flat_map(Self::paths)).collect()
    }

    /// The runtime's `Tree`, which a wide job has in place of code.
    fn tree(&self) -> TokenStream {
        let path = match self.path.map(number) {
            Some(at) if self.is_leaf() => return quote!(Tree::leaf(#at)),
            Some(at) => quote!(Some(#at)),
            None => quote!(None),
        };
        let keys = BTreeMap::from_iter(self.keys.iter().map(|(key, node)| ((key.len(), key), node.tree())));
        let indexes = BTreeMap::from_iter(self.indexes.iter().map(|(&index, node)| (index, node.tree())));
        let (names, numbers) = (keys.keys().map(|(_, key)| bytes(key)), indexes.keys().copied().map(number));
        let (paths, members, elements) = (self.paths().into_iter().map(number), keys.values(), indexes.values());
        quote! {
            Tree { path: #path, paths: &[#(#paths),*], keys: &[#((#names, #members)),*], indexes: &[#((#numbers, #elements)),*] }
        }
    }

    /// Statements that read this value.
    fn walk(&self) -> TokenStream {
        let copy = self.path.map(number).map(|at| quote!(json.copy_into(&mut found[#at]);));
        let keys = self.keys.iter().map(|(key, node)| node.arm(bytes(key), true));
        let indexes = self.indexes.iter().map(|(&index, node)| node.arm(number(index), false));
        let object = quote! {
            let mut object = json.object();
            while let Some(key) = json.key(&mut object) {
                match key { #(#keys)* _ => json.skip(), }
            }
        };
        let array = quote! {
            let mut array = json.array();
            while let Some(index) = json.index(&mut array) {
                match index { #(#indexes)* _ => json.skip(), }
            }
        };
        match (self.keys.is_empty(), self.indexes.is_empty()) {
            (true, true) => quote!(json.skip();),
            (false, true) => quote!(#copy #object),
            (true, false) => quote!(#copy #array),
            (false, false) => quote!(#copy if json.is_array() { #array } else { #object }),
        }
    }

    fn arm(&self, pattern: proc_macro2::Literal, is_key: bool) -> TokenStream {
        match self.path.filter(|_| self.is_leaf()).map(number) {
            Some(at) => quote!(#pattern => json.take_into(&mut found[#at]),),
            None => {
                let (paths, walk) = (self.paths().into_iter().map(number), self.walk());
                let is_new = is_key.then(|| quote!(Found::expect_none(&mut found, &[#(#paths),*]);));
                quote!(#pattern => { #is_new #walk })
            }
        }
    }
}
