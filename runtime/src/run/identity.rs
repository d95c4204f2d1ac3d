//! All that decides a run's records, as one number. State files hold it, so no text here may change.

use crate::digest;
use crate::source::Shard;
use crate::source::unpack::Compression;

pub struct Identity<'a> {
    pub shape: &'a str,
    pub constants: &'a [String],
    pub source: &'a str,
    pub destination: &'a str,
    pub skip: u64,
    pub limit: Option<u64>,
    pub shard: Shard,
    pub compression: Compression,
}

impl Identity<'_> {
    pub fn digest(&self) -> u64 {
        let Self { shape, constants, source, destination, skip, shard: Shard { index, count }, .. } = *self;
        let limit = self.limit.map_or("None".into(), |limit| limit.to_string());
        let compression = match self.compression {
            Compression::None => "None".into(),
            Compression::Gzip => "gzip".into(),
            Compression::Bzip2 => "bzip2".into(),
            Compression::Zip { entries } => format!("zip {entries}"),
        };
        let constants = String::from_iter(constants.iter().map(|text| format!("{}:{text}", text.len())));
        let selection = format!("{skip} {limit} Shard {{ index: {index}, count: {count} }} {compression}");
        digest(&[shape, &format!("[{constants}]"), source, destination, &selection])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::files::LocalFiles;
    use crate::source::generated::{Generated, Random};
    use crate::source::{Context, Reader};

    #[test]
    fn digests_never_change() {
        let constants = ["a\"é".to_owned(), String::new()];
        let with = |compression| {
            let (shape, source, destination, shard) = ("shape", "from", "to", Shard { index: 1, count: 3 });
            Identity { shape, constants: &constants, source, destination, skip: 5, limit: Some(7), shard, compression }
                .digest()
        };
        let all = [Compression::None, Compression::Gzip, Compression::Bzip2, Compression::Zip { entries: "*.csv" }];
        assert_eq!(
            all.map(with),
            [0x54e2_69cb_6e83_426e, 0xd2e3_a579_55c5_2417, 0xf97d_6569_2c3e_4ea4, 0xb43c_944f_3747_b9e7]
        );
    }

    #[test]
    fn nor_do_the_texts_of_sources() {
        use Random::*;
        let context =
            Context { params: Default::default(), tally: Default::default(), concurrent: 1, shard: Shard::WHOLE };
        let text = |reader: &dyn Reader| reader.prepare(&context).unwrap().identity();
        assert_eq!(text(&LocalFiles { paths: &["Cargo.toml", "src/*.rs"] }), "Cargo.toml\0src/*.rs\0");
        let random = &[Long(-1, 2), Double(0.0, 1.0), Text(3, 4), Boolean(5, 6), Date(7, 8)];
        assert_eq!(
            text(&Generated { count: "9", concurrent: "", random }),
            "9 records, long -1 2, double 0 3ff0000000000000, text 3 4, boolean 5 6, date 7 8"
        );
    }
}
