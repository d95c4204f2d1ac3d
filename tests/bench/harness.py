"""What every measurement needs: jobs, their binaries, the loopback endpoint and a fair clock."""

import contextlib
import json
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from inputs import CACHE
from workloads import Column, Workload

BATCH = 512
JOBC = os.environ.get("JOBC", str(Path(__file__).parents[2] / "target/debug/jobc"))

Job = dict[str, Any]


def job(work: Workload, mode: str, **writer_keys: object) -> Job:
    def source_column(column: Column) -> dict[str, object]:
        place: dict[str, object] = {"header": f"f{column.index}"} if work.by_header else {"index": column.index}
        place = {"name": column.path} if work.file_format == "jsonl" else place
        return {"type": column.type, **place, "format": column.format}

    def target_column(column: Column) -> dict[str, object]:
        return {"type": column.type, "name": column.path, "format": None if column.strptime else column.format}

    reader: dict[str, object] = {
        "path" if mode == "convert" else "fileName": "${source}",
        "fileFormat": work.file_format,
        "encoding": work.encoding,
        "compress": work.compress,
        "column": [source_column(column) for column in work.columns],
    }
    if work.file_format != "jsonl":
        reader |= {"fieldDelimiter": work.delimiter, "useMultiCharDelimiter": len(work.delimiter) > 1}
    restapi = {"url": "${target}", "method": "post", "dataMode": "multiData", "batchSize": BATCH}
    writers: dict[str, dict[str, object]] = {
        "restapi": {**restapi, "column": [target_column(column) for column in work.columns]},
        "stream": {"fieldDelimiter": ","},
        "txtfile": {"path": "${target}", "fileName": "out.csv", "writeMode": "truncate", "fileFormat": "csv"},
    }
    reader_type = "stream" if work.from_stdin else "txtfile" if mode == "convert" else "httpfile"
    steps = [
        {"stepType": reader_type, "category": "reader", "parameter": {} if work.from_stdin else reader},
        {"stepType": work.writer, "category": "writer", "parameter": writers[work.writer] | writer_keys},
    ]
    setting = {"errorLimit": {"record": "" if work.has_dirty_rows else "0"}, "speed": {"concurrent": "${concurrent}"}}
    return {"type": "job", "version": "2.0", "steps": steps, "setting": setting}


def write(name: str, spec: Job) -> Path:
    path = CACHE / f"{name}.json"
    path.write_text(json.dumps(spec, indent=2))
    return path


def build(name: str, spec: Job) -> Path:
    subprocess.run([JOBC, "build", write(name, spec), "-o", CACHE / name], check=True, capture_output=True)
    return CACHE / name


def command(binary: Path, source: Path | str, target: Path | str, *flags: str, concurrent: int = 4) -> list[str]:
    values = {"source": source, "target": target, "concurrent": concurrent}
    return [str(binary), *(f"-p{name}={value}" for name, value in values.items()), "--quiet", *flags]


def run(words: list[str], keep_output: bool = False, stdin: Path | None = None) -> bytes:
    """Standard input comes through a real pipe."""
    with contextlib.ExitStack() as stack:
        pipe = stack.enter_context(subprocess.Popen(["cat", stdin], stdout=subprocess.PIPE)).stdout if stdin else None
        out = subprocess.PIPE if keep_output else subprocess.DEVNULL
        done = subprocess.run(words, stdin=pipe, stdout=out, stderr=subprocess.PIPE, cwd=CACHE, check=False)
    if done.returncode:
        sys.exit(f"{words[0]}: exit {done.returncode}: {done.stderr.decode()[-500:]}")
    return done.stdout


@contextlib.contextmanager
def endpoint() -> Iterator[str]:
    """Serves the cache folder and a sink, and gives its URL."""
    CACHE.mkdir(exist_ok=True)
    source, binary = Path(__file__).with_name("endpoint.rs"), CACHE / "endpoint"
    subprocess.run(["rustc", "-O", "--edition=2024", source, "-o", binary], check=True)
    with subprocess.Popen([binary, CACHE], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        yield f"http://127.0.0.1:{server.stdout.readline().strip()}"


@contextlib.contextmanager
def nginx() -> Iterator[tuple[str, str, Path]]:
    """Serves the cache folder and a sink with and without TLS; gives both URLs and the certificate."""
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        plain, secure = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in (one, other))
    names = "-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false"
    run(f"openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem {names}".split())
    (CACHE / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; sendfile on; keepalive_requests 1000000; server {{
            listen {plain}; listen {secure} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
            root {CACHE}; location /sink {{ return 200; }}
        }} }}""")
    with subprocess.Popen(["nginx", "-p", CACHE, "-c", "nginx.conf", "-e", "stderr"]) as server:
        time.sleep(0.5)
        try:
            yield f"http://{plain}", f"https://{secure}", CACHE / "cert.pem"
        finally:
            server.terminate()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(runs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Takes turns, so that a noisy machine slows all alike; the first round warms up."""
    times = [{name: seconds(work) for name, work in runs.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(turn[name] for turn in times[1:]) for name in runs}
