"""jobc beside ClickHouse, DuckDB and Polars. Every value of a sample is checked before a job is timed."""

import csv
import io
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

import harness
import peers
from inputs import CACHE, block, input_file, plain_file, record, tree
from workloads import Workload

SAMPLE_MEGABYTES = 3


def jobc(name: str, work: Workload, mode: str, url: str, path: Path, seed: int) -> Callable[[], object]:
    binary = harness.build(f"{name}-{mode}", harness.job(work, mode))

    def run(path: Path, checking: bool) -> bytes:
        source = path if mode == "convert" else f"{url}/files/{path.name}"
        target = CACHE if work.writer == "txtfile" else f"{url}/{'keep' if checking else 'sink'}"
        flags = ["--dry-run"] * (mode == "convert" and work.writer == "restapi") + ["--rejects", os.devnull]
        return harness.run(harness.command(binary, source, target, *flags), checking, path if work.from_stdin else None)

    (CACHE / "kept").write_bytes(b"")
    printed = run(input_file(work, SAMPLE_MEGABYTES, seed), checking=True)
    output = (CACHE / "out.csv").read_bytes() if work.writer == "txtfile" else printed or (CACHE / "kept").read_bytes()
    if not is_right(work, output, [row for row in block(work, SAMPLE_MEGABYTES, seed)[1] if row[0] != "n/a"]):
        sys.exit(f"{name} {mode}: wrong records")
    return lambda: run(path, checking=False)


def is_right(work: Workload, output: bytes, rows: list[list[str]]) -> bool:
    shape = tree(work)
    records = [record(shape, row) for row in rows]
    if work.writer != "restapi":
        return [record(shape, row) for row in csv.reader(io.StringIO(output.decode(), newline=""))] == records
    batches = [records[at : at + harness.BATCH] for at in range(0, len(records), harness.BATCH)]
    return sorted(map(json.loads, output.splitlines()), key=json.dumps) == sorted(batches, key=json.dumps)


def race(name: str, work: Workload, mode: str, url: str, megabytes: int, rounds: int, seed: int) -> dict[str, float]:
    """MB/s of uncompressed input, for each that can do the work."""
    path = input_file(work, megabytes, seed)
    if mode == "convert":
        target = str(CACHE / "peer.csv") if work.writer == "txtfile" else os.devnull
        engines = (peers.clickhouse, peers.duckdb, peers.polars, peers.lbzip2)
        offers = {engine.__name__: engine(work, path, target) for engine in engines}
    else:
        offers = {"clickhouse": peers.clickhouse(work, f"{url}/files/{path.name}", f"{url}/sink")}
    runs = {peer: run for peer, run in offers.items() if run} | {"jobc": jobc(name, work, mode, url, path, seed)}
    size = plain_file(work, megabytes, seed).stat().st_size / 1e6
    return {who: size / took for who, took in harness.median_seconds(runs, rounds).items()}


def lead(speeds: dict[str, float]) -> float | None:
    rivals = [speed for who, speed in speeds.items() if who != "jobc"]
    return speeds["jobc"] / max(rivals) if rivals else None
