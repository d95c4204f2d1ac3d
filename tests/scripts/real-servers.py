#!/usr/bin/env python3
"""Runs jobs against servers that we did not write, on loopback: nginx as the source and Datasette as the target.

Needs openssl. Installs nginx with apt if it is missing, and Datasette under target/tools. $JOBC is the jobc to test.
"""

import csv
import gzip
import json
import secrets
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rig import JOBC, TOOLS, Json, job, run

DATASETTE = TOOLS / "datasette/bin/datasette"
ROWS = [(i, f'row {i}, "quoted"\n漢字 {secrets.token_hex(60)}') for i in range(5000)]
# Already in the table, so Datasette refuses the batch that holds it.
TAKEN = 4321

NGINX_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    log_format brief '$status $http_range';
    access_log access.log brief;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert.pem;
        ssl_certificate_key key.pem;
        root files;
        limit_rate {rate};
    }}
}}
"""


def install() -> str:
    """Returns the path of nginx."""
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    if not Path(nginx).exists():
        # Unpacked and not installed, so that no service starts.
        folder = TOOLS / "nginx"
        nginx = str(folder / "usr/sbin/nginx")
        if not Path(nginx).exists():
            folder.mkdir(parents=True, exist_ok=True)
            run("apt-get", "update")
            run("apt-get", "download", "nginx", cwd=folder)
            run("dpkg", "--extract", next(folder.glob("nginx_*.deb")), folder)
    if not DATASETTE.exists():
        run(sys.executable, "-m", "venv", DATASETTE.parents[1])
        run(DATASETTE.with_name("pip"), "install", "--quiet", "--pre", "datasette==1.0a41")
    return nginx


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(process: subprocess.Popen[bytes], done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not done():
        assert process.poll() is None and time.monotonic() < deadline, f"gave up on {process.args!r}"
        time.sleep(0.02)


@contextmanager
def started(*command: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(port: int, *command: str | Path) -> Iterator[None]:
    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with started(*command) as process:
        wait_until(process, listens)
        yield


class Bench:
    """A folder with a certificate, the sample files and a database."""

    def __init__(self, folder: Path, nginx: str) -> None:
        self.folder, self.nginx_path, self.nginx_port = folder, nginx, free_port()
        key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem")
        name = ("-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1")
        run("openssl", "req", "-x509", *key, *name, "-out", "cert.pem", cwd=folder, stderr=subprocess.DEVNULL)
        (folder / "files").mkdir()
        with (folder / "files/rows").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(ROWS)
        (folder / "files/rowsgzip").write_bytes(gzip.compress((folder / "files/rows").read_bytes()))
        self.sql("pragma journal_mode = wal")
        self.sql("create table items (id integer primary key, text text)")

    def sql(self, statement: str, *values: int | str) -> list[tuple[int, str]]:
        with closing(sqlite3.connect(self.folder / "shop.db", isolation_level=None, timeout=60)) as database:
            return database.execute(statement, values).fetchall()

    def rows(self) -> list[tuple[int, str]]:
        return self.sql("select * from items order by id")

    @contextmanager
    def nginx(self, rate: str = "0") -> Iterator[None]:
        (self.folder / "nginx.conf").write_text(NGINX_CONFIG.format(port=self.nginx_port, rate=rate))
        (self.folder / "access.log").write_text("")
        with serving(self.nginx_port, self.nginx_path, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"):
            yield

    def ranges_served(self) -> list[str]:
        lines = (self.folder / "access.log").read_text().splitlines()
        return [line.removeprefix("206 bytes=") for line in lines if line.startswith("206")]

    def build(self, text: str) -> Path:
        (self.folder / "job.json").write_text(text)
        run(JOBC, "build", self.folder / "job.json", "-o", self.folder / "job")
        return self.folder / "job"


def load(bench: Bench, table: str, token: str, compress: str) -> None:
    """From nginx, which restarts in mid-download, to Datasette's insert API."""
    retry = {"attempts": 200, "initialSeconds": 0.05, "maxSeconds": 0.2}
    reader = {"compress": compress, "tls": {"caFile": "${ca}"}, "retry": retry}
    writer = {"dataPath": "rows", "batchSize": 100, "authToken": "${token}"}
    binary = bench.build(job(reader, writer, {"errorLimit": {"record": 1}, "speed": {"concurrent": 2}}))
    rejects = bench.folder / f"rejects{compress}"
    source = f"https://127.0.0.1:{bench.nginx_port}/rows{compress}"
    parameters = f"-Dsource={source} -Dtarget={table}/-/insert -Dtoken={token} -Dca='{bench.folder}/cert.pem'"
    command: list[str | Path] = [binary, "--quiet", "--rejects", rejects, "-p", parameters]

    def empty_table() -> None:
        bench.sql("delete from items")
        bench.sql("insert into items values (?, ?)", *ROWS[TAKEN])

    empty_table()
    with started(*command) as process:
        with bench.nginx(rate="30k"):
            wait_until(process, lambda: len(bench.rows()) > 1)
        with bench.nginx():
            assert process.wait(timeout=120) == 0
    [rest] = bench.ranges_served()
    assert not rest.startswith("0-") and bench.rows() == ROWS
    [reject] = map(json.loads, rejects.read_text().splitlines())
    assert reject["raw"].startswith(f"{TAKEN},") and "UNIQUE" in reject["reason"], reject
    print(f"ok: {compress or 'plain'} over TLS went on from bytes {rest}, and the one refused row was found")
    if compress:
        return

    empty_table()
    with bench.nginx():
        for flag, message in (("ca=", "certificate"), ("token=wrong", "HTTP 40")):
            done = subprocess.run([*command, "-p", flag], capture_output=True, text=True, check=False)
            assert done.returncode == 1 and message in done.stderr and len(bench.rows()) == 1, done.stderr
        print("ok: an unknown certificate and a wrong token fail the job")
        for shard in range(3):
            run(*command, "--shard", f"{shard}/3")
    assert len(bench.ranges_served()) >= 3 and bench.rows() == ROWS
    print("ok: three shards fetched by range")


def page(bench: Bench, table: str, pagination: Json) -> None:
    """Reads the table back."""
    column = [{"name": "id", "type": "long"}, {"name": "text", "type": "string"}]
    reader = {"url": "${table}.json?_size=400", "dataPath": "rows", "column": column, "pagination": pagination}
    writer = {"path": "${out}", "fileName": "back", "writeMode": "truncate", "fileFormat": "csv"}
    steps = [
        {"category": "reader", "stepType": "restapi", "parameter": reader},
        {"category": "writer", "stepType": "txtfile", "parameter": writer},
    ]
    run(bench.build(json.dumps({"steps": steps})), "--quiet", "-p", f"table={table}", "-p", f"out={bench.folder}")
    with (bench.folder / "back").open(encoding="utf-8", newline="") as file:
        assert [(int(number), text) for number, text in csv.reader(file)] == ROWS
    print(f"ok: paged through Datasette with {json.dumps(pagination)}")


def main(folder: Path) -> None:
    bench, port, secret = Bench(folder, install()), free_port(), ("--secret", secrets.token_hex())
    token = run(DATASETTE, "create-token", "loader", *secret).strip()
    table = f"http://127.0.0.1:{port}/shop/items"
    flags = ("--host", "127.0.0.1", "--port", str(port), *secret, "-s", "permissions.insert-row.id", "loader")
    with serving(port, DATASETTE, "serve", folder / "shop.db", *flags, "-s", "sql_time_limit_ms", "60000"):
        for compress in ("", "gzip"):
            load(bench, table, token, compress)
        page(bench, table, {"cursorPath": "next", "cursorParam": "_next"})
        page(bench, table, {"link": True})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
