"""What the shipping scripts share: a sample job, and a loopback server that is its source and its target."""

import hashlib
import json
import os
import ssl
import subprocess
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
JOBC = Path(os.environ.get("JOBC", ROOT / "target/debug/jobc")).absolute()
TOOLS = ROOT / "target/tools"
TOKEN = "example-token-for-the-target"
PIECE = 1 << 16

Json = dict[str, Any]


def run(*command: str | Path, **options: Any) -> str:
    """Runs a command that must succeed, and returns its standard output."""
    return str(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout)


def sample(count: int) -> tuple[bytes, list[Json]]:
    """A CSV file with quoted line breaks, and the records that `job` makes of it."""
    records = [{"id": i, "text": f"row {i},\nsecond line"} for i in range(count)]
    return "".join(f'{record["id"]},"{record["text"]}"\n' for record in records).encode(), records


def job(reader: Json | None = None, writer: Json | None = None, setting: Json | None = None) -> str:
    """Reads ${source} and sends it to ${target}, with a token typed into the job."""
    read = {"fileName": "${source}", "column": [{"index": 0, "type": "long"}, {"index": 1, "type": "string"}]}
    write = {
        "url": "${target}",
        "method": "post",
        "dataMode": "multiData",
        "authType": "token",
        "authToken": TOKEN,
        "column": [{"name": "id", "type": "long"}, {"name": "text", "type": "string"}],
    }
    steps = [
        {"stepType": "httpfile", "category": "reader", "name": "Reader", "parameter": read | (reader or {})},
        {"stepType": "restapi", "category": "writer", "name": "Writer", "parameter": write | (writer or {})},
    ]
    return json.dumps({"type": "job", "version": "2.0", "setting": setting or {}, "steps": steps})


class Server(ThreadingHTTPServer):
    """Gives `file` to any GET, and keeps one batch for each idempotency key that is POSTed with the token."""

    request_queue_size = 128

    def __init__(self, file: bytes = b"", tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.file, self.ranges = file, True
        self.batches: dict[str, list[Json]] = {}
        self.posts: list[str] = []
        self.sent: list[int] = []  # The size of each piece of a body that has left.
        self.before_answer: Callable[[], None] = lambda: None
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.parameters = ["-p", f"source={self.url}/file", "-p", f"target={self.url}/records"]
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take(self) -> list[Json]:
        """The records kept so far, by id; the server then starts afresh."""
        records = sorted((record for batch in self.batches.values() for record in batch), key=lambda r: r["id"])
        self.batches, self.posts = {}, []
        return records

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Clients get killed here, and shards hang up once they have their share."""


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        file = self.server.file
        headers = {"ETag": f'"{hashlib.sha256(file).hexdigest()[:16]}"'}
        if not self.server.ranges:
            return self.reply(200, file, headers)
        headers["Accept-Ranges"] = "bytes"
        if "Range" not in self.headers or self.headers.get("If-Range", headers["ETag"]) != headers["ETag"]:
            return self.reply(200, file, headers)
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        start = int(first) if first else max(0, len(file) - int(last))
        end = min(len(file), int(last) + 1) if first and last else len(file)
        if start >= end:
            return self.reply(416, b"", {"Content-Range": f"bytes */{len(file)}"})
        return self.reply(206, file[start:end], headers | {"Content-Range": f"bytes {start}-{end - 1}/{len(file)}"})

    do_HEAD = do_GET

    def do_POST(self) -> None:
        batch = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply(401, b"", {})
        self.server.batches.setdefault(self.headers["Idempotency-Key"], batch)
        self.server.posts.append(self.headers["Idempotency-Key"])
        self.server.before_answer()
        return self.reply(200, b"{}", {})

    def reply(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        for start in range(0, 0 if self.command == "HEAD" else len(body), PIECE):
            self.server.sent.append(self.wfile.write(body[start : start + PIECE]))

    def log_message(self, format: str, *args: Any) -> None:
        pass
