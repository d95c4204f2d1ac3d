//! Credentials reach the server, and nothing else.

mod loopback;

use jobc_runtime::http::{AliyunScheme, Auth, Endpoint, Target, TargetRules};
use jobc_runtime::params::{Inputs, Params};
use jobc_runtime::stop::Stop;
use loopback::*;

const OAUTH2: Endpoint = Endpoint {
    auth: Auth::OAuth2 { token_url: "${issuer}/token", client_id: "id", client_secret: "s&cret", scope: "a b" },
    ..POST
};

#[tokio::test]
async fn each_kind_sets_its_header_and_an_echo_of_it_is_masked() {
    let cases = [
        (Endpoint { auth: Auth::Basic { username: "u", password: "p@ss word" }, ..POST }, "Basic dTpwQHNzIHdvcmQ="),
        (Endpoint { url: "http://u:${p}@${host}/data", ..POST }, "Basic dTpwQHNzIHdvcmQ="),
        (Endpoint { auth: Auth::Token { token: "example-token" }, ..POST }, "Bearer example-token"),
        (Endpoint { auth: Auth::Token { token: "bearer example-token\n" }, ..POST }, "Bearer example-token"),
        (Endpoint { headers: &[("Authorization", "Token example-token")], ..POST }, "Token example-token"),
        (
            Endpoint { url: "http://u:${p}@${host}/data", auth: Auth::Token { token: "example-token" }, ..POST },
            "Bearer example-token",
        ),
    ];
    for (endpoint, expected) in cases {
        let server =
            Server::new(|request| reply(401, request.header("authorization").unwrap().split(' ').nth(1).unwrap()));
        let context = server.context(&[("p", "p@ss word"), ("host", &server.url["http://".len()..])]);
        assert_says(failure(deliver(&endpoint, &context).await), "HTTP 401 Unauthorized: ***");
        assert_eq!(server.headers("authorization"), [expected]);
    }
}

#[tokio::test]
async fn every_attempt_is_signed_afresh() {
    for (scheme, nonce, signature) in [
        (AliyunScheme::Roa, "x-acs-signature-nonce", "authorization"),
        (AliyunScheme::Acs3, "x-acs-signature-nonce", "authorization"),
        (AliyunScheme::Gateway, "x-ca-nonce", "x-ca-signature"),
    ] {
        let server = Server::replying([reply(503, ""), reply(200, "")]);
        let auth = Auth::Aliyun { scheme, access_key: "example-key", access_secret: "example-secret" };
        assert_acknowledged(deliver(&Endpoint { auth, ..POST }, &server.context(&[])).await);
        for values in [server.headers(nonce), server.headers(signature)] {
            assert_ne!(values[0], values[1]);
        }
        assert_eq!(server.headers("accept"), ["application/json"; 2]);
    }
}

#[tokio::test]
async fn a_data_source_lies_under_the_steps_own_keys() {
    let server = Server::replying([reply(200, "")]);
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = r#"{"api": {"url": "${base}/v1/?t=1", "defaultHeader": "{\"A\": \"1\", \"B\": 2}",
        "securityProtocol": "Token Auth", "authToken": "inherited"}}"#;
    std::fs::write(&file, text).unwrap();
    let assignments = [("base".to_owned(), server.url.clone())].into();
    let inputs = Inputs { assignments, datasources: Some(file.path().into()), env_file: None };
    let context = context(Params::load(inputs, &[], &["api"]).unwrap());
    let api = Endpoint { datasource: "api", url: "", ..POST };
    for endpoint in [
        api,
        Endpoint { url: "/rows", headers: &[("b", "3"), ("authorization", "own")], ..api },
        Endpoint { url: "${base}/v2", auth: Auth::None, ..api },
    ] {
        assert_acknowledged(deliver(&endpoint, &context).await);
    }
    let targets: Vec<_> = server.seen().into_iter().map(|request| request.target).collect();
    assert_eq!(targets, ["/v1/?t=1", "/v1/rows?t=1", "/v2"]);
    assert_eq!(server.headers("authorization"), ["Bearer inherited", "own", "-"]);
    assert_eq!([server.headers("a"), server.headers("b")], [["1", "1", "1"], ["2", "3", "2"]]);
}

fn issuer(life: &'static str) -> Server {
    Server::new(move |request| {
        reply(200, format!(r#"{{"access_token":"token-{}","expires_in":{life}}}"#, request.number))
    })
}

#[tokio::test]
async fn workers_share_a_token_and_renew_it_once_after_a_401() {
    let issuer = issuer("3600");
    let server = Server::new(|request| {
        reply(if request.header("authorization") == Some("Bearer token-0") { 401 } else { 200 }, "")
    });
    let context = server.context(&[("issuer", &issuer.url)]);
    let target = Target::prepare(&OAUTH2, &TargetRules::DEFAULT, &context, Stop::default()).unwrap();
    let send = |key| target.deliver("[]".into(), key, 1);
    <[_; 3]>::from(tokio::join!(send("a"), send("b"), send("c"))).into_iter().for_each(assert_acknowledged);
    assert_eq!(issuer.headers("authorization"), ["Basic aWQ6cyUyNmNyZXQ="; 2]);
    assert_eq!(issuer.seen()[0].text(), "grant_type=client_credentials&scope=a%20b");
    assert_eq!(context.tally.maybe_duplicated.get(), 0);
}

#[tokio::test]
async fn an_expired_token_is_not_used() {
    let (issuer, server) = (issuer("\"0\""), Server::replying([reply(503, ""), reply(200, "")]));
    assert_acknowledged(deliver(&OAUTH2, &server.context(&[("issuer", &issuer.url)])).await);
    assert_eq!(server.headers("authorization"), ["Bearer token-0", "Bearer token-1"]);
}

#[tokio::test]
async fn a_second_401_fails_without_showing_a_token() {
    let (issuer, server) = (issuer("null"), Server::replying([reply(401, "token-0 token-1 are no good")]));
    assert_says(failure(deliver(&OAUTH2, &server.context(&[("issuer", &issuer.url)])).await), "*** *** are no good");
    assert_eq!(server.seen().len(), 2);
}

#[tokio::test]
async fn the_secret_goes_in_the_form_where_the_issuer_wants_it_there() {
    let issuer = Server::replying([reply(401, ""), reply(200, r#"{"access_token":"example"}"#)]);
    let server = Server::replying([reply(200, "")]);
    assert_acknowledged(deliver(&OAUTH2, &server.context(&[("issuer", &issuer.url)])).await);
    assert!(issuer.seen()[1].text().ends_with("&client_id=id&client_secret=s%26cret"));

    let issuer = Server::new(|request| reply(400, &request.body));
    let message = failure(deliver(&OAUTH2, &server.context(&[("issuer", &issuer.url)])).await);
    assert_says(message, "client_secret=***; check tokenUrl");
}
