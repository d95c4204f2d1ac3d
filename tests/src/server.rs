//! An HTTP/1.1 server on loopback that answers as it is told, and remembers what it was asked.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::{Reply, sample};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and the query.
    pub target: String,
    pub body: Vec<u8>,
    /// How many requests for this path came before it, since the path's handler was set.
    pub number: usize,
    headers: Vec<(String, String)>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.target.split(['?', '&']).find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn key(&self) -> &str {
        self.header("Idempotency-Key").unwrap()
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub fn records(&self) -> Vec<Value> {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn ids(&self) -> Vec<u64> {
        self.records().iter().map(|record| record["id"].as_u64().unwrap()).collect()
    }

    fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }
}

type Handler = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

#[derive(Default)]
struct Books {
    routes: BTreeMap<String, (Handler, usize)>,
    requests: Vec<Request>,
    accepted: Vec<Request>,
}

pub struct Server {
    address: SocketAddr,
    books: Arc<Mutex<Books>>,
}

impl Server {
    /// Starts one that accepts whatever is sent to `/sink`.
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), books: Arc::default() };
        let books = Arc::downgrade(&server.books);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(books) = books.upgrade() else { return };
                thread::spawn(move || converse(&stream, &books));
            }
        });
        server.accept_all();
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn on(&self, path: &str, handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) {
        self.books.lock().unwrap().routes.insert(path.into(), (Arc::new(handler), 0));
    }

    /// Serves a file with an ETag and ranges.
    pub fn serve(&self, path: &str, file: impl Into<Vec<u8>>) {
        let file = file.into();
        self.on(path, move |request| Reply::ranged(&file, request));
    }

    /// Serves `count` sample records at `/pages`, 100 to a page.
    pub fn serve_pages(&self, count: u64) {
        self.on("/pages", move |request| {
            let start = request.query("page").unwrap().parse::<u64>().unwrap() * 100;
            Reply::new(200, json!({"rows": sample::records(start..count.min(start + 100))}).to_string())
        });
    }

    pub fn accept_all(&self) {
        self.accept_only(usize::MAX);
    }

    /// Takes so many requests at `/sink`, and then fails the job.
    pub fn accept_only(&self, count: usize) {
        self.on("/sink", move |request| if request.number < count { Reply::ok() } else { Reply::new(403, "no more") });
    }

    pub fn requests(&self, path: &str) -> Vec<Request> {
        self.books.lock().unwrap().requests.iter().filter(|request| request.path() == path).cloned().collect()
    }

    /// The batches that got a 2xx, whether or not it reached the job. The server then forgets all requests.
    pub fn take_accepted(&self) -> Vec<Request> {
        let mut books = self.books.lock().unwrap();
        books.requests.clear();
        std::mem::take(&mut books.accepted)
    }

    /// The ids of the sample records in those batches, as they came.
    pub fn take_ids(&self) -> Vec<u64> {
        let id = |record: Value| {
            assert_eq!(record["text"], format!("row {}", record["id"]));
            record["id"].as_u64().unwrap()
        };
        self.take_accepted().iter().flat_map(Request::records).map(id).collect()
    }
}

impl Drop for Server {
    /// Wakes the listener, which ends once it finds the books gone.
    fn drop(&mut self) {
        self.books = Arc::default();
        _ = TcpStream::connect(self.address);
    }
}

fn converse(mut stream: &TcpStream, books: &Mutex<Books>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    loop {
        let mut request = read(&mut reader)?;
        let handler = {
            let Books { routes, requests, .. } = &mut *books.lock().unwrap();
            let handler = routes.get_mut(request.path()).map(|(handler, count)| {
                request.number = std::mem::replace(count, *count + 1);
                handler.clone()
            });
            requests.push(request.clone());
            handler
        };
        let reply = handler.map_or(Reply::new(404, ""), |handler| handler(&request));
        if request.header("Idempotency-Key").is_some() && reply.status / 100 == 2 {
            books.lock().unwrap().accepted.push(request);
        }
        reply.send(&mut stream)?;
    }
}

fn read(reader: &mut impl BufRead) -> io::Result<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut slots = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut slots);
    parsed.parse(&head).unwrap();
    let own = |header: &httparse::Header| (header.name.into(), String::from_utf8_lossy(header.value).into());
    let mut request = Request {
        method: parsed.method.unwrap().into(),
        target: parsed.path.unwrap().into(),
        body: Vec::new(),
        number: 0,
        headers: parsed.headers.iter().map(own).collect(),
    };
    request.body = vec![0; request.header("Content-Length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut request.body)?;
    Ok(request)
}
