//! Just enough of a web server for the demo: any GET is given one file, and any other request is taken note of.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

pub struct Request {
    /// The method and path.
    pub line: String,
    pub body: String,
}

/// Serves `file` on loopback for as long as the process lives.
pub fn start(file: &'static str) -> io::Result<(SocketAddr, Receiver<Request>)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let sender = sender.clone();
            thread::spawn(move || answer(&stream, file, &sender));
        }
    });
    Ok((address, receiver))
}

fn answer(mut stream: &TcpStream, file: &str, received: &Sender<Request>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head = reader.by_ref().lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head = head.collect::<io::Result<Vec<_>>>()?;
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let body = io::read_to_string(reader.take(length.unwrap_or(0)))?;
    let (line, _version) = head.first().and_then(|line| line.rsplit_once(' ')).ok_or(io::ErrorKind::InvalidData)?;

    let reply = if line.starts_with("GET ") {
        file
    } else {
        received.send(Request { line: line.to_owned(), body }).map_err(io::Error::other)?;
        "{}"
    };
    write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{reply}", reply.len())
}
