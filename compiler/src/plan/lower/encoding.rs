//! The names of character encodings.

use encoding_rs::Encoding;

use super::Lowering;
use crate::job::At;

/// Names that Java and Python have and the web lacks, in lower case with no punctuation.
const ALIASES: [(&[&str], &str); 13] = [
    (&["utf8bom", "utf8sig"], "utf-8"),
    (&["utf16", "utf16le", "unicodelittle", "unicodelittleunmarked", "xutf16lebom"], "utf-16le"),
    (&["utf16be", "unicodebig", "unicodebigunmarked"], "utf-16be"),
    (&["cp936", "ms936", "windows936", "xmswin936", "euccn", "xeuccn"], "gbk"),
    (&["gb180302000", "gb180302022"], "gb18030"),
    (&["cp950", "ms950", "windows950", "xwindows950", "big5hkscs", "ms950hkscs"], "big5"),
    (&["cp932", "windows932", "windows31j", "shiftjis"], "shift_jis"),
    (&["cp949", "ms949", "xwindows949", "euckr"], "euc-kr"),
    (&["cp874", "ms874", "xwindows874", "tis620"], "windows-874"),
    (&["eucjp"], "euc-jp"),
    (&["iso2022jp"], "iso-2022-jp"),
    (&["koi8r"], "koi8-r"),
    (&["macroman", "xmacroman"], "macintosh"),
];

/// The encoding of this name, be it the web's or Java's.
pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let bare: String = name.chars().filter(|c| !"-_ ".contains(*c)).map(|c| c.to_ascii_lowercase()).collect();
    let alias = ALIASES.iter().find(|(aliases, _)| aliases.contains(&bare.as_str())).map(|&(_, label)| label);
    let labels = [name, &name.replace('_', "-"), &bare, alias.unwrap_or_default()];
    labels.into_iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
}

impl Lowering<'_> {
    pub(super) fn encoding(&mut self, name: &str, at: At) -> &'static Encoding {
        let encoding = encoding_named(name);
        if encoding.is_none() && !name.is_empty() {
            let help =
                "use a name such as `utf-8`, `gbk`, `gb18030`, `big5`, `shift_jis`, `windows-1252` or `utf-16le`";
            self.faults.error(at, format!("`{name}` is not an encoding that jobc knows"), help);
        }
        encoding.unwrap_or(encoding_rs::UTF_8)
    }
}
