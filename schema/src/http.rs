//! The keys that every step that speaks HTTP shares.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::choice::choices;
use crate::scalar::{Count, Decimal, Group, Headers, Late, Text};

choices! {
    /// A request's method.
    Method {
        Get = "get",
        Post = "post",
        Put = "put",
    }
    /// How requests prove who sends them.
    AuthType {
        None = "none" | "No Auth" | "authTypeNone",
        Basic = "basic" | "Basic Auth",
        Token = "token" | "Token Auth",
        Aliyun = "aliyun" | "Aliyun API Signature",
        OAuth2 = "oauth2",
    }
    /// Which of Alibaba Cloud's request signatures is meant.
    AliyunScheme {
        Roa = "roa",
        Acs3 = "acs3",
        Gateway = "gateway",
    }
    /// Whether a body holds one record or a list of them.
    DataMode {
        One = "oneData",
        Many = "multiData",
    }
    /// What an API answers in.
    ResponseType {
        Json = "json",
    }
}

/// How to reach a server.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Connection {
    /// An entry of the data sources file, read when the job runs. The step's own keys win over the entry's.
    #[schemars(with = "Text", example = &"orders_feed")]
    pub datasource: String,
    #[serde(flatten)]
    pub auth: Auth,
    /// A private certificate authority, or a client certificate. A jobc extension.
    #[schemars(with = "Group<Tls>")]
    pub tls: Tls,
    /// How often a request is repeated after a passing fault. A jobc extension.
    #[schemars(with = "Group<Retry>")]
    pub retry: Retry,
}

/// Credentials.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Auth {
    /// How requests prove who sends them. Unset beside a `datasource`, it is the scheme of the step's own
    /// credentials, or else the data source's. `oauth2` (client credentials) is a jobc extension.
    #[schemars(with = "AuthType", example = &"token")]
    pub auth_type: Option<AuthType>,
    /// The user name for `basic`.
    #[schemars(with = "Late<Text>", example = &"${API_USER}")]
    pub auth_username: String,
    /// The password for `basic`.
    #[schemars(with = "Late<Text>", example = &"${API_PASSWORD}")]
    pub auth_password: String,
    /// The token for `token`, sent as `Authorization: Bearer`.
    #[schemars(with = "Late<Text>", example = &"${API_TOKEN}")]
    pub auth_token: String,
    /// The AccessKey ID for `aliyun`.
    #[schemars(with = "Late<Text>", example = &"${ACCESS_KEY}")]
    pub access_key: String,
    /// The AccessKey secret for `aliyun`.
    #[schemars(with = "Late<Text>", example = &"${ACCESS_SECRET}")]
    pub access_secret: String,
    /// Which of Alibaba Cloud's signatures `aliyun` means. A jobc extension.
    #[schemars(with = "AliyunScheme", extend("default" = "roa"))]
    pub aliyun_scheme: Option<AliyunScheme>,
    /// Where `oauth2` gets its tokens. A jobc extension.
    #[schemars(with = "Late<Text>", example = &"https://login.example.com/oauth/token")]
    pub token_url: String,
    /// The client's name for `oauth2`. A jobc extension.
    #[schemars(with = "Late<Text>", example = &"${CLIENT_ID}")]
    pub client_id: String,
    /// The client's secret for `oauth2`. A jobc extension.
    #[schemars(with = "Late<Text>", example = &"${CLIENT_SECRET}")]
    pub client_secret: String,
    /// The scopes that `oauth2` asks for, separated by spaces. A jobc extension.
    #[schemars(with = "Late<Text>", example = &"orders.write")]
    pub scope: String,
}

/// Certificates. The server's is always verified.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Tls {
    /// A PEM file of certificate authorities to trust.
    #[schemars(with = "Late<Text>", example = &"ca.pem")]
    pub ca_file: String,
    /// A PEM file with the client's certificate.
    #[schemars(with = "Late<Text>", example = &"client.pem")]
    pub cert_file: String,
    /// A PEM file with the client's private key.
    #[schemars(with = "Late<Text>", example = &"client.key")]
    pub key_file: String,
}

/// Backoff between attempts.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Retry {
    /// The most times that one request is sent.
    #[schemars(with = "Late<Count>", extend("default" = 8))]
    pub attempts: String,
    /// The first wait. Later ones grow, with jitter.
    #[schemars(with = "Late<Decimal>", extend("default" = 0.5))]
    pub initial_seconds: String,
    /// The longest wait.
    #[schemars(with = "Late<Decimal>", extend("default" = 30))]
    pub max_seconds: String,
}

/// A REST API.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Api {
    /// The API's address. Required unless the data source gives it.
    #[schemars(with = "Late<Text>", example = &"https://api.example.com/orders")]
    pub url: String,
    /// Headers for every request, as an object or as JSON text.
    #[schemars(with = "Headers", example = serde_json::json!({ "X-Tenant": "acme" }))]
    pub custom_header: IndexMap<String, String>,
    /// More headers. Where both name one, `customHeader` wins.
    #[schemars(with = "Headers", example = serde_json::json!({ "Accept": "application/json" }))]
    pub default_header: IndexMap<String, String>,
    /// How long to wait for an answer. A jobc extension.
    #[schemars(with = "Late<Decimal>", extend("default" = 60))]
    pub timeout_seconds: String,
    /// The most requests to start in a second. Unset, there is no limit. A jobc extension.
    #[schemars(with = "Late<Decimal>", example = 10)]
    pub requests_per_second: String,
    /// What the API answers in.
    #[schemars(with = "ResponseType", extend("default" = "json"))]
    pub response_type: Option<ResponseType>,
    #[serde(flatten)]
    pub connection: Connection,
}
