//! The `setting` object.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::choice::choices;
use crate::scalar::{Count, Decimal, Group, Ignored, Integer, Kept, Late, List, Switch, Text, Whole};

choices! {
    /// How many dirty records a job bears.
    Strategy {
        Ignore = "Ignore",
        Tolerance = "Tolerance",
        ZeroTolerance = "ZeroTolerance",
    }
}

/// Limits and defaults for the whole job.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Setting {
    /// How many dirty records the job bears. Unset, it bears none.
    #[schemars(with = "Group<ErrorLimit>")]
    pub error_limit: ErrorLimit,
    /// How hard the job presses its source and target.
    #[schemars(with = "Group<Speed>")]
    pub speed: Speed,
    /// Defaults for every step.
    #[schemars(with = "Group<Common>")]
    pub common: Common,
    #[schemars(with = "Ignored")]
    pub execute_mode: IgnoredAny,
    #[schemars(with = "Ignored")]
    pub jvm_option: IgnoredAny,
    #[schemars(with = "Ignored")]
    pub jvm_memory: IgnoredAny,
    #[schemars(with = "Ignored")]
    pub failover_enable: IgnoredAny,
    #[schemars(with = "Ignored")]
    pub locale: IgnoredAny,
}

/// How many dirty records the job bears.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ErrorLimit {
    /// The job fails at the first dirty record past this many. `""` means no limit.
    #[schemars(with = "Kept<Late<Whole>>", extend("default" = 0), example = &"")]
    pub record: Option<String>,
    /// The share of records, from 0 to 1, that may be dirty. It is checked at the end. Given alone, it lifts the
    /// limit on their number.
    #[schemars(with = "Late<Decimal>", example = 0.02)]
    pub percentage: String,
    /// `Ignore` bears any number, `ZeroTolerance` bears none, and `Tolerance` goes by `record` and `percentage`.
    #[schemars(with = "Strategy", extend("default" = "Tolerance"))]
    pub strategy: Option<Strategy>,
}

/// How hard the job presses its source and target.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Speed {
    /// The most requests in flight, up to 10,000. With 1, records arrive in file order. Parsing uses every core
    /// regardless.
    #[schemars(with = "Late<Count>", extend("default" = 1))]
    pub concurrent: String,
    /// Turns `mbps` on.
    #[schemars(with = "Late<Switch>", extend("default" = false))]
    pub throttle: String,
    /// The most uncompressed input to read in a second, in MiB, when `throttle` is true.
    #[schemars(with = "Late<Decimal>", example = 12)]
    pub mbps: String,
    /// DataX's name for `concurrent`.
    #[schemars(with = "Late<Count>", example = 4)]
    pub channel: String,
    /// DataX's limit on the bytes read in a second. 0 or less means none.
    #[schemars(with = "Integer", example = 1_048_576)]
    pub byte: String,
    /// DataX's limit on the records read in a second. 0 or less means none.
    #[schemars(with = "Late<Integer>", example = 10_000)]
    pub record: String,
    #[schemars(with = "Ignored")]
    pub dmu: IgnoredAny,
}

/// Defaults for every step.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Common {
    /// Defaults for every column.
    #[schemars(with = "Group<ColumnDefaults>")]
    pub column: ColumnDefaults,
}

/// Defaults for every column. DataX's formats are known so that a job that changes them can be refused.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ColumnDefaults {
    /// The zone of wall-clock times, for casts to and from epoch milliseconds or an offset: an IANA name, or a fixed
    /// offset. In a classic DataX file the default is `GMT+8`.
    #[schemars(with = "Text", example = &"Asia/Shanghai", example = &"GMT+8")]
    pub time_zone: String,
    #[schemars(with = "Text", extend("doNotSuggest" = true))]
    pub datetime_format: String,
    #[schemars(with = "Text", extend("doNotSuggest" = true))]
    pub date_format: String,
    #[schemars(with = "Text", extend("doNotSuggest" = true))]
    pub time_format: String,
    #[schemars(with = "List<Text>", extend("doNotSuggest" = true))]
    pub extra_formats: Vec<String>,
    #[schemars(with = "Text", extend("doNotSuggest" = true))]
    pub encoding: String,
    #[schemars(with = "Ignored")]
    pub locale: IgnoredAny,
}
