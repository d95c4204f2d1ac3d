"""Serves customers-pages.json on a loopback port, one page for each /customers?page=N."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

PAGES = dict(enumerate(json.loads(Path(__file__).with_name("customers-pages.json").read_bytes()), 1))


class Customers(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        page = int(parse_qs(urlparse(self.path).query).get("page", ["1"])[0])
        body = json.dumps({"data": {"items": PAGES.get(page, [])}}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


HTTPServer(("127.0.0.1", int(sys.argv[1])), Customers).serve_forever()
