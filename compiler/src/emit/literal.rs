//! Values as Rust literals.

use encoding_rs::Encoding;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::plan::{JsonPath, Segment};

/// A struct literal that names only the fields which differ from a default.
#[derive(Default)]
pub struct Fields {
    named: Vec<TokenStream>,
    some_left_out: bool,
}

impl Fields {
    pub fn set(self, name: &str, value: impl ToTokens) -> Self {
        self.maybe(name, Some(value))
    }

    pub fn maybe(mut self, name: &str, value: Option<impl ToTokens>) -> Self {
        let name = format_ident!("{name}");
        self.some_left_out |= value.is_none();
        self.named.extend(value.map(|value| quote!(#name: #value)));
        self
    }

    /// A template, whose default is empty.
    pub fn text(self, name: &str, value: &str) -> Self {
        self.maybe(name, (!value.is_empty()).then(|| text(value)))
    }

    /// A flag that is off by default.
    pub fn flag(self, name: &str, on: bool) -> Self {
        self.maybe(name, on.then_some(true))
    }

    /// `None` when every field has its default.
    pub fn unless_default(self, kind: TokenStream) -> Option<TokenStream> {
        (!self.named.is_empty()).then(|| self.of(kind.clone(), quote!(#kind::DEFAULT)))
    }

    pub fn of(self, kind: TokenStream, default: TokenStream) -> TokenStream {
        match (&self.named[..], self.some_left_out) {
            ([], _) => default,
            (named, true) => quote!(#kind { #(#named,)* ..#default }),
            (named, false) => quote!(#kind { #(#named),* }),
        }
    }
}

pub fn text(value: &str) -> Literal {
    raw("r", value).unwrap_or_else(|| Literal::string(value))
}

pub fn bytes(value: &str) -> Literal {
    raw("br", value).unwrap_or_else(|| Literal::byte_string(value.as_bytes()))
}

/// JSON reads far better in a raw string, where one is safe.
fn raw(prefix: &str, value: &str) -> Option<Literal> {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'#');
    (is_plain && value.contains('"')).then(|| format!("{prefix}#\"{value}\"#").parse().ok())?
}

pub fn texts(values: &[String]) -> TokenStream {
    let values = values.iter().map(|value| text(value));
    quote!(&[#(#values),*])
}

pub fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

pub fn path(path: &JsonPath) -> TokenStream {
    let segments = path.iter().map(|segment| match segment {
        Segment::Key(key) => quote!(Segment::Key(#key)),
        Segment::Index(index) => {
            let index = number(*index);
            quote!(Segment::Index(#index))
        }
    });
    quote!(&[#(#segments),*])
}

/// `None` for UTF-8, the default everywhere.
pub fn encoding(encoding: &'static Encoding) -> Option<TokenStream> {
    let name = format_ident!("{}_INIT", encoding.name().to_uppercase().replace('-', "_"));
    (encoding != encoding_rs::UTF_8).then(|| quote!(&encoding_rs::#name))
}
