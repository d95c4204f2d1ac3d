//! The names of character encodings.

use encoding_rs::{Encoding, GBK, UTF_8, UTF_16BE, WINDOWS_874, WINDOWS_1252, WINDOWS_1254};

use super::Lowering;
use crate::job::At;

/// UTF-8 that begins with a byte order mark.
const WITH_BOM: [&str; 2] = ["utf8bom", "utf8sig"];

/// Encodings that stand in for smaller ones, each with what marks a name as its own.
static WIDER: [(&Encoding, &[&str]); 4] =
    [(WINDOWS_1252, &["1252"]), (WINDOWS_1254, &["1254"]), (WINDOWS_874, &["874"]), (GBK, &["gbk", "936"])];

/// Names that Java and Python have and the web lacks, in lower case with no punctuation.
const ALIASES: [(&[&str], &str); 13] = [
    (&WITH_BOM, "utf-8"),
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
    let bare = bare(name);
    let alias = ALIASES.iter().find(|(aliases, _)| aliases.contains(&bare.as_str())).map(|&(_, label)| label);
    let labels = [name, &name.replace('_', "-"), &bare, alias.unwrap_or_default()];
    labels.into_iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
}

fn bare(name: &str) -> String {
    name.chars().filter(|c| !"-_ ".contains(*c)).map(|c| c.to_ascii_lowercase()).collect()
}

impl Lowering<'_> {
    pub(super) fn encoding(&mut self, name: &str, at: At) -> &'static Encoding {
        // With no byte order mark, Java reads big-endian, and the web little-endian.
        let encoding = if self.classic && bare(name) == "utf16" { Some(UTF_16BE) } else { encoding_named(name) };
        if encoding.is_none() && !name.is_empty() {
            let help =
                "use a name such as `utf-8`, `gbk`, `gb18030`, `big5`, `shift_jis`, `windows-1252` or `utf-16le`";
            self.faults.error(at, format!("`{name}` is not an encoding that jobc knows"), help);
        }
        encoding.unwrap_or(UTF_8)
    }

    /// A name that will do for reading may promise other bytes than a writer gives.
    pub(super) fn output_encoding(&mut self, name: &str, at: At) -> &'static Encoding {
        let (encoding, bare) = (self.encoding(name, at), bare(name));
        if WITH_BOM.contains(&&*bare) {
            self.faults.error(at, "jobc writes UTF-8 without a byte order mark", "write `utf-8`");
        } else if WIDER.iter().any(|(wider, marks)| *wider == encoding && !marks.iter().any(|it| bare.contains(it))) {
            let message = format!("`{name}` is written as {}, which has more characters", encoding.name());
            self.faults.warning(at, message, format!("write `{}` if that is fine", encoding.name()));
        }
        encoding
    }
}
