//! The `Endpoint` of any step that speaks HTTP.

use proc_macro2::TokenStream;
use quote::quote;

use super::literal::{Fields, text};
use crate::plan::{AliyunScheme, Api, Auth, AuthType, Download, Method, Request};

pub fn api(api: &Api) -> TokenStream {
    endpoint(&api.url, &api.request, ["", &api.timeout_seconds], &api.requests_per_second)
}

pub fn download(download: &Download) -> TokenStream {
    endpoint("", &download.request, [&download.connect_timeout_seconds, &download.socket_timeout_seconds], "")
}

fn endpoint(
    url: &str,
    request: &Request,
    [connect_timeout, timeout]: [&str; 2],
    requests_per_second: &str,
) -> TokenStream {
    let connection = &request.connection;
    let method = match request.method {
        Method::Get => None,
        Method::Post => Some(quote!(Method::Post)),
        Method::Put => Some(quote!(Method::Put)),
    };
    let (names, values) =
        request.headers.iter().map(|(name, value)| (text(name), text(value))).collect::<(Vec<_>, Vec<_>)>();
    let tls = Fields::default()
        .text("ca_file", &connection.tls.ca_file)
        .text("cert_file", &connection.tls.cert_file)
        .text("key_file", &connection.tls.key_file);
    let retry = Fields::default()
        .text("attempts", &connection.retry.attempts)
        .text("initial_seconds", &connection.retry.initial_seconds)
        .text("max_seconds", &connection.retry.max_seconds);
    Fields::default()
        .text("datasource", &connection.datasource)
        .text("url", url)
        .maybe("method", method)
        .text("query", &request.query)
        .maybe("headers", (!names.is_empty()).then(|| quote!(&[#((#names, #values)),*])))
        .text("body", &request.body)
        .maybe("auth", auth(&connection.auth))
        .maybe("tls", tls.unless_default(quote!(Tls)))
        .maybe("retry", retry.unless_default(quote!(Retry)))
        .text("connect_timeout_seconds", connect_timeout)
        .text("timeout_seconds", timeout)
        .text("requests_per_second", requests_per_second)
        .of(quote!(Endpoint), quote!(Endpoint::DEFAULT))
}

/// `None` leaves it to the data source.
fn auth(auth: &Auth) -> Option<TokenStream> {
    let Auth {
        auth_username,
        auth_password,
        auth_token,
        access_key,
        access_secret,
        token_url,
        client_id,
        client_secret,
        scope,
        ..
    } = auth;
    Some(match auth.auth_type? {
        AuthType::None => quote!(Auth::None),
        AuthType::Basic => quote!(Auth::Basic { username: #auth_username, password: #auth_password }),
        AuthType::Token => quote!(Auth::Token { token: #auth_token }),
        AuthType::OAuth2 => {
            quote!(Auth::OAuth2 { token_url: #token_url, client_id: #client_id, client_secret: #client_secret, scope: #scope })
        }
        AuthType::Aliyun => {
            let scheme = match auth.aliyun_scheme {
                None | Some(AliyunScheme::Roa) => quote!(Roa),
                Some(AliyunScheme::Acs3) => quote!(Acs3),
                Some(AliyunScheme::Gateway) => quote!(Gateway),
            };
            quote!(Auth::Aliyun { scheme: AliyunScheme::#scheme, access_key: #access_key, access_secret: #access_secret })
        }
    })
}
