//! The proxy variables. The test runs itself again, since a process cannot safely change its own environment.

mod loopback;

use std::env;
use std::process::Command;

use loopback::*;

#[tokio::test]
async fn the_proxy_variables_apply() {
    if let Ok(base) = env::var("BASE") {
        return println!("{:?}", deliver(&POST, &context(params(&[("base", &base)]))).await);
    }
    let (proxy, server) = (Server::replying([reply(403, "by proxy")]), Server::replying([reply(200, "")]));
    let address = proxy.url.replace("://", "://user:example@");
    let run = |variables: &[(&str, &str)]| {
        let mut command = Command::new(env::current_exe().unwrap());
        String::from_utf8(command.arg("--nocapture").env_clear().envs(variables.to_vec()).output().unwrap().stdout)
            .unwrap()
    };

    assert_says(run(&[("BASE", &server.url), ("HTTP_PROXY", &address)]), "by proxy");
    assert_eq!(proxy.seen()[0].target, format!("{}/data", server.url));
    assert_eq!(proxy.headers("proxy-authorization"), ["Basic dXNlcjpleGFtcGxl"]);

    let said = run(&[("BASE", &server.url.replace("http", "https")), ("HTTPS_PROXY", &address)]);
    assert!(said.contains("through the proxy") && !said.contains("example"), "{said}");
    assert_eq!(proxy.seen()[1].method, "CONNECT");

    assert!(server.seen().is_empty());
    assert_says(run(&[("BASE", &server.url), ("HTTP_PROXY", &address), ("NO_PROXY", "127.0.0.1")]), "Acknowledged");
}
