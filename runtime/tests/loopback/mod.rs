//! A scripted HTTP server on loopback, and a run's context to meet it with.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use jobc_runtime::http::{Endpoint, Outcome, Retry, Target, TargetRules};
use jobc_runtime::params::Params;
use jobc_runtime::source::{Context, Shard};
use jobc_runtime::stop::Stop;

pub const QUICK: Endpoint = Endpoint {
    url: "${base}/data",
    retry: Retry { attempts: "3", initial_seconds: "0", max_seconds: "" },
    ..Endpoint::DEFAULT
};
pub const POST: Endpoint = Endpoint { method: jobc_runtime::http::Method::Post, ..QUICK };

#[derive(Clone, Debug)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    pub method: String,
    pub target: String,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.target.split(['?', '&']).find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    Length,
    Chunks,
    Close,
}

#[derive(Clone)]
pub struct Reply {
    /// 0 hangs up without a word.
    pub status: u16,
    pub headers: BTreeMap<&'static str, String>,
    pub body: Vec<u8>,
    pub framing: Framing,
    /// Hangs up after this much of the body.
    pub cut: Option<usize>,
    /// Keeps the connection open, and silent, instead of hanging up.
    pub stall: bool,
}

pub fn reply(status: u16, body: impl AsRef<[u8]>) -> Reply {
    let body = body.as_ref().to_vec();
    Reply { status, headers: BTreeMap::new(), body, framing: Framing::Length, cut: None, stall: false }
}

impl Reply {
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.insert(name, value.to_string());
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.remove(name);
        self
    }

    pub fn cut(self, cut: impl Into<Option<usize>>) -> Self {
        Self { cut: cut.into(), ..self }
    }

    pub fn framed(self, framing: Framing) -> Self {
        Self { framing, ..self }
    }

    pub fn stalled(self) -> Self {
        Self { stall: true, ..self }
    }

    /// Says whether the connection stays open.
    fn write(&self, to: &mut dyn Write) -> io::Result<bool> {
        if self.status == 0 {
            return Ok(self.stall);
        }
        let mut bytes = format!("HTTP/1.1 {} X\r\n", self.status).into_bytes();
        for (name, value) in &self.headers {
            write!(bytes, "{name}: {value}\r\n")?;
        }
        match self.framing {
            Framing::Length => write!(bytes, "Content-Length: {}\r\n\r\n", self.body.len())?,
            Framing::Chunks => write!(bytes, "Transfer-Encoding: chunked\r\n\r\n{:x}\r\n", self.body.len())?,
            Framing::Close => write!(bytes, "Connection: close\r\n\r\n")?,
        }
        bytes.extend(self.body.iter().take(self.cut.unwrap_or(usize::MAX)));
        if self.framing == Framing::Chunks && self.cut.is_none() {
            bytes.extend(b"\r\n0\r\n\r\n");
        }
        to.write_all(&bytes).and_then(|()| to.flush())?;
        Ok(self.stall || (self.cut.is_none() && self.framing != Framing::Close))
    }
}

pub trait Connection: Read + Write + Send {}
impl<T: Read + Write + Send> Connection for T {}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::over("http", |socket| Box::new(socket), script)
    }

    /// Gives these replies in turn, and the last from then on.
    pub fn replying(replies: impl Into<Vec<Reply>>) -> Self {
        let replies = replies.into();
        Self::new(move |request| replies[request.number.min(replies.len() - 1)].clone())
    }

    pub fn over(
        scheme: &str,
        wrap: impl Fn(TcpStream) -> Box<dyn Connection> + Send + 'static,
        script: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("{scheme}://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let (seen, script) = (server.seen.clone(), Arc::new(script));
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (connection, seen, script) = (wrap(socket), seen.clone(), script.clone());
                thread::spawn(move || serve(connection, &seen, &*script));
            }
        });
        server
    }

    pub fn seen(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }

    /// One header of every request so far; `-` where it was missing.
    pub fn headers(&self, name: &str) -> Vec<String> {
        self.seen().iter().map(|request| request.header(name).unwrap_or("-").to_owned()).collect()
    }

    /// A context in which `${base}` is this server.
    pub fn context(&self, more: &[(&str, &str)]) -> Context {
        context(params(&[&[("base", self.url.as_str())], more].concat()))
    }
}

fn serve(
    connection: Box<dyn Connection>,
    seen: &Mutex<Vec<Request>>,
    script: &dyn Fn(&Request) -> Reply,
) -> Option<()> {
    let mut connection = BufReader::new(connection);
    loop {
        let mut lines = connection.by_ref().lines().map_while(Result::ok);
        let first = lines.next()?;
        let (method, rest) = first.split_once(' ')?;
        let split = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let mut headers = BTreeMap::<_, String>::new();
        for (name, value) in lines.map_while(split) {
            headers.entry(name).and_modify(|values| *values += &format!(", {value}")).or_insert(value);
        }
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        connection.read_exact(&mut body).ok()?;
        let mut seen = seen.lock().unwrap();
        let target = rest.split(' ').next()?.to_owned();
        let request = Request { number: seen.len(), method: method.to_owned(), target, headers, body };
        seen.push(request.clone());
        drop(seen);
        script(&request).write(connection.get_mut()).ok().filter(|&open| open)?;
    }
}

pub fn params(values: &[(&str, &str)]) -> Params {
    Params::from(values.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect::<BTreeMap<_, _>>())
}

pub fn context(params: Params) -> Context {
    Context { params, tally: Arc::default(), concurrent: 1, shard: Shard { index: 0, count: 1 } }
}

/// Delivers one batch of five records.
pub async fn deliver(endpoint: &Endpoint, context: &Context) -> Outcome {
    let target = Target::prepare(endpoint, &TargetRules::DEFAULT, context, Stop::default()).unwrap();
    target.deliver("[1]".into(), "key-1", 5).await
}

#[track_caller]
pub fn failure(outcome: Outcome) -> String {
    match outcome {
        Outcome::Failed(error) => error.message,
        other => panic!("expected a failure, not {other:?}"),
    }
}

#[track_caller]
pub fn assert_acknowledged(outcome: Outcome) {
    assert!(matches!(outcome, Outcome::Acknowledged), "{outcome:?}");
}

#[track_caller]
pub fn assert_says(message: impl ToString, part: &str) {
    let message = message.to_string();
    assert!(message.contains(part), "`{part}` is not in: {message}");
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
