#!/usr/bin/env python3
"""Measures what eight shards download, and how much faster they are against a slow target.

$JOBC is the path of the jobc to test.
"""

import subprocess
import tempfile
import time
from pathlib import Path

from rig import JOBC, Json, Server, job, run

SHARDS = 8


def build(folder: Path, reader: Json, writer: Json) -> Path:
    (folder / "job.json").write_text(job(reader, writer))
    run(JOBC, "build", "job.json", cwd=folder, stderr=subprocess.DEVNULL)
    return folder / "job"


def rows(count: int) -> bytes:
    return "".join(f"{i},{'some text ' * 20}\n" for i in range(count)).encode()


def seconds(binary: Path, server: Server, shards: int) -> float:
    """Runs all shards at once, and checks that every row arrived."""
    start = time.monotonic()
    command = [str(binary), *server.parameters, "--quiet"]
    running = [subprocess.Popen([*command, f"--shard={index}/{shards}"]) for index in range(shards)]
    assert [shard.wait() for shard in running] == [0] * shards
    elapsed = time.monotonic() - start
    assert [record["id"] for record in server.take()] == list(range(server.file.count(b"\n")))
    return elapsed


def main(folder: Path) -> None:
    for file_format in ("text", "csv"):
        server = Server(rows(500_000))
        seconds(build(folder, {"fileFormat": file_format}, {}), server, SHARDS)
        print(f"{file_format}: {sum(server.sent) / len(server.file):.2f} times the file's {len(server.file):,} bytes")

    server = Server(rows(16_000))
    server.before_answer = lambda: time.sleep(0.02)
    binary = build(folder, {}, {"batchSize": 20})
    one, many = seconds(binary, server, 1), seconds(binary, server, SHARDS)
    print(f"against a 20 ms target: {one:.1f} s whole, {many:.1f} s in {SHARDS} shards, {one / many:.1f} times as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
