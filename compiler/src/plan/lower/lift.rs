//! Takes credentials out of the job's text, and leaves parameters in their place.

use jobc_runtime::params::{Piece, pieces};

use super::{Lowering, has_bare_name};
use crate::job::{At, secrets};
use crate::plan::Template;

impl Lowering<'_> {
    /// For a value that is a credential as a whole. `place` goes into the parameter's name.
    pub(super) fn lift(&mut self, text: &str, at: At, place: &str) -> Template {
        let (scheme, credential) = text.split_at(scheme_length(text));
        let mut template = scheme.to_owned();
        let mut literal = String::new();
        for piece in pieces(&self.braced(credential, at)) {
            match piece {
                Piece::Text(text) => literal += text,
                Piece::Placeholder(name) => {
                    let before = self.stand_in(std::mem::take(&mut literal), true, place);
                    template += &format!("{before}${{{name}}}");
                }
            }
        }
        let follows_placeholder = template.len() > scheme.len();
        template += &self.stand_in(literal, follows_placeholder, place);
        self.template(&template)
    }

    /// For a URL, a query or a body, which may hold credentials.
    pub(super) fn lift_within(&mut self, text: &str, at: At) -> Template {
        let template = secrets::replace(text, |name, secret| self.lift(secret, at, &format!("{} {name}", at.name)));
        self.template(&template)
    }

    /// `$name` in a credential may be DataX's way to write a parameter, or part of a password: `-p` decides.
    fn braced(&mut self, mut text: &str, at: At) -> String {
        let mut braced = String::new();
        while let Some((before, name, after)) = self.split_given(text) {
            braced += &format!("{before}${{{name}}}");
            text = after;
        }
        let braced = braced + text;
        if has_bare_name(&braced) {
            let message = format!("`{}` holds what is taken for a credential, where a `$name` is not filled", at.name);
            self.faults.warning(at, message, "if that is a parameter, write it as `${name}`");
        }
        braced
    }

    /// Mere punctuation between placeholders, as in `${user}:${password}`, stays.
    fn stand_in(&mut self, literal: String, beside_placeholder: bool, place: &str) -> String {
        let is_punctuation = literal.len() <= 2 && literal.chars().all(|c| ":;,.- ".contains(c));
        if literal.is_empty() || (beside_placeholder && is_punctuation) {
            return literal;
        }
        let mut name = secrets::parameter_name(self.role, place);
        let count = self.secret_counts.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            // No place has two underscores in a row, so this is no other place's name.
            name += &format!("__{count}");
        }
        self.secrets.push((name.clone(), literal));
        format!("${{{name}}}")
    }
}

/// The length of the `Bearer ` before a placeholder, which is no secret.
fn scheme_length(text: &str) -> usize {
    let is_scheme = |word: &str| secrets::SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(word));
    let split = text.split_once(' ').filter(|(word, rest)| is_scheme(word) && rest.starts_with('$'));
    split.map_or(0, |(word, _)| word.len() + 1)
}
