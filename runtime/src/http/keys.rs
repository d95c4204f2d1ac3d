//! Fields such as `project_key=${project}`: hidden as credentials, though as often they name the data.

use crate::Result;
use crate::params::{Params, Piece, is_merely_a_key, is_secret_parameter, pieces, placeholders};

/// A digest of the parameters in such fields, but for those that are themselves named as secrets.
/// `texts` are URLs, queries and bodies; all are templates.
pub(super) fn digest(texts: &[&str], headers: &[(&str, &str)], params: &Params) -> Result<Option<u64>> {
    let in_headers = headers.iter().flat_map(|&(field, value)| placeholders(value).map(move |name| (field, name)));
    let found = texts.iter().flat_map(|text| placeholders_by_field(text)).chain(in_headers);
    let values = found
        .filter(|(field, name)| is_merely_a_key(field) && !is_secret_parameter(name))
        .map(|(_, name)| params.text(&format!("${{{name}}}")))
        .collect::<Result<Vec<_>>>()?;
    Ok((!values.is_empty()).then(|| crate::digest(&Vec::from_iter(values.iter().map(String::as_str)))))
}

/// Each placeholder, after the name of the query, form or JSON field that it stands in.
fn placeholders_by_field(template: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut field = "";
    pieces(template).filter_map(move |piece| match piece {
        Piece::Placeholder(name) => Some((field, name)),
        Piece::Text(text) => {
            let last = text.rsplit(['?', '&', ';', ',', '{']).find_map(|field| field.split_once(['=', ':']));
            field = last.map_or(field, |(name, _)| name);
            None
        }
    })
}
