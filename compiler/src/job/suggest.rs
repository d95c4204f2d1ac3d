//! "Did you mean".

/// The known word that `typed` is a slip of: in letter case, in punctuation, or by a letter in every four.
pub(super) fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = letters(typed);
    let allowed = ((typed.len() + 1) / 4).clamp(1, 3);
    let near = known.into_iter().map(|word| (letters(word), word));
    let near = near.filter(|(letters, _)| letters.len().abs_diff(typed.len()) <= allowed);
    let distances = near.map(|(letters, word)| (strsim::osa_distance(&typed, &letters), word));
    distances.filter(|&(distance, _)| distance <= allowed).min_by_key(|&(distance, _)| distance).map(|(_, word)| word)
}

/// The known word that holds `typed`, or that `typed` holds: `fieldDelimiter` for `delimiter`.
pub(super) fn related<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = letters(typed);
    let holds = |outer: &str, inner: &str| inner.len() > 4 && outer.contains(inner);
    known.into_iter().find(|word| holds(&letters(word), &typed) || holds(&typed, &letters(word)))
}

/// Help for a value that is none of `known`.
pub(super) fn one_of(typed: &str, known: &[&str]) -> String {
    match closest(typed, known.iter().copied()).or_else(|| related(typed, known.iter().copied())) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("use one of `{}`", known.join("`, `")),
    }
}

fn letters(word: &str) -> String {
    word.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).map(|c| c.to_ascii_lowercase()).collect()
}
