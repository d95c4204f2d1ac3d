//! Enums that match in any letter case.

use schemars::{Schema, json_schema};

use crate::scalar::or_unset;

/// Editors offer the `enum`; the pattern lets every other letter case pass.
pub(crate) fn schema(spellings: &[&str]) -> Schema {
    let message = format!("Expected one of {}.", spellings.join(", "));
    json_schema!({
        "anyOf": [
            { "enum": spellings, "errorMessage": message },
            { "type": ["string", "null"], "pattern": or_unset(&any_case(spellings)), "errorMessage": message },
        ],
    })
}

/// A pattern for any of the words. JSON Schema has no flag for ignoring case.
pub(crate) fn any_case(words: &[&str]) -> String {
    let letter = |c: char| match c {
        'a'..='z' | 'A'..='Z' => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
        _ => c.to_string(),
    };
    words.iter().map(|word| word.chars().map(letter).collect::<String>()).collect::<Vec<_>>().join("|")
}

/// Declares enums from their spellings, the usual one first.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident = $usual:literal $(| $other:literal)*,)+ })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The usual spelling.
            pub fn name(self) -> &'static str {
                self.spellings()[0]
            }

            fn spellings(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &[$usual $(, $other)*],)+
                }
            }

            /// The value that `text` spells, in any letter case.
            pub fn named(text: &str) -> Option<Self> {
                let spells = |choice: &Self| choice.spellings().iter().any(|word| word.eq_ignore_ascii_case(text));
                Self::ALL.iter().copied().find(spells)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                Self::named(&text).ok_or_else(|| serde::de::Error::unknown_variant(&text, &[$($usual),+]))
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $crate::choice::schema(&[$($usual $(, $other)*),+])
            }
        }
    )*};
}

pub(crate) use choices;
