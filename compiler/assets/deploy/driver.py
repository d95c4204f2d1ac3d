"""Runs a job's binary on Spark, one shard a task: spark-submit [Spark's flags] driver.py --help"""

from __future__ import annotations

import argparse
import ctypes
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import uuid
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark import SparkConf, SparkContext, SparkFiles

JOB: dict[str, Any] = {}
NAME: str = JOB["name"]
HERE = Path(__file__).absolute().parent
COUNTS = ("read", "written", "rejected", "skipped", "requests", "retries", "maybeDuplicated", "bytes")
USAGE = 2  # The exit code for a bad flag, parameter or data source, which no retry can mend.


@dataclass
class Outcome:
    code: int
    stdout: str
    error: str
    report: dict[str, Any]
    zipped_rejects: bytes


@dataclass
class Launcher:
    """All that the binary needs. It travels inside the tasks, which Spark neither logs nor shows."""

    flags: list[str]
    files: dict[str, bytes]  # By the flag that names each.
    environment: dict[str, str]

    def run(self, *flags: str, stdout: int | None = None) -> Outcome:
        binary = Path(SparkFiles.get(NAME)).absolute()
        with tempfile.TemporaryDirectory() as private, tempfile.TemporaryDirectory() as work:
            report, rejects = Path(private, "report"), Path(private, "rejects")
            command = [str(binary), *self.flags, *flags, f"--report={report}", f"--rejects={rejects}"]
            for flag, content in self.files.items():
                Path(private, flag).write_bytes(content)
                command.append(f"--{flag}={Path(private, flag)}")
            done = subprocess.run(
                command,
                cwd=work,
                env={**os.environ, **self.environment},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                preexec_fn=end_with_parent,
                check=False,
            )
            sys.stderr.write(done.stderr)
            facts = json.loads(read(report) or b"{}")
            error = facts.get("error") or done.stderr.strip() or f"exit code {done.returncode}"
            if os.listdir(work):
                lost = "the writer's path is relative, so its files would vanish with the task; use shared storage"
                return Outcome(USAGE, "", lost, facts, zlib.compress(b""))
            return Outcome(done.returncode, done.stdout, error, facts, zlib.compress(read(rejects)))


def end_with_parent() -> None:
    """A shard must not go on sending when Spark has killed its task."""
    if sys.platform == "linux":
        pr_set_pdeathsig = 1
        ctypes.CDLL(None).prctl(pr_set_pdeathsig, int(signal.SIGKILL))


def read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


class ByShard:
    """An AccumulatorParam for outcomes. Unlike collect(), it keeps the finished shards when another has failed."""

    def zero(self, value: dict[int, Outcome]) -> dict[int, Outcome]:
        return {}

    def addInPlace(self, value1: dict[int, Outcome], value2: dict[int, Outcome]) -> dict[int, Outcome]:
        value1.update(value2)
        return value1


def excess(report: dict[str, Any]) -> str | None:
    """Says how a report breaks its errorLimit, if it does."""
    limit, rejected, total = report.get("errorLimit") or {}, report.get("rejected", 0), report.get("read", 0)
    if limit.get("record") is not None and rejected > limit["record"]:
        return f"{rejected} records were rejected, and errorLimit.record allows {limit['record']}"
    if limit.get("percentage") is not None and total and rejected / total > limit["percentage"]:
        return f"{rejected} of {total} records were rejected, and errorLimit.percentage allows {limit['percentage']}"
    return None


def ask_version(spark: SparkContext, launcher: Launcher) -> Outcome:
    """Asks from an executor, since the driver's machine may have another platform or network."""
    ask = spark.parallelize([0], 1).map(lambda _: launcher.run("--print-source-version", stdout=subprocess.PIPE))
    answer: Outcome = ask.collect()[0]
    return answer


def run_shards(spark: SparkContext, launcher: Launcher, flags: list[str]) -> tuple[dict[int, Outcome], str | None]:
    """The shards that came to an end, and why Spark gave up, if it did."""
    shards = JOB["shards"]
    by_shard: Any = ByShard()
    ended: Any = spark.accumulator({}, by_shard)

    def run_shard(index: int) -> None:
        outcome = launcher.run(f"--shard={index}/{shards}", *flags)
        if outcome.code not in (0, USAGE) and not excess(outcome.report):
            raise RuntimeError(f"shard {index}: {outcome.error}")  # Spark retries it.
        ended.add({index: outcome})

    try:
        spark.parallelize(range(shards), shards).foreach(run_shard)
    except Exception as error:  # noqa: BLE001
        cause = re.search(r"RuntimeError: (shard .*)", str(error))
        return ended.value, f"Spark gave up on {cause[1] if cause else error}"
    return ended.value, None


def add_up(ended: dict[int, Outcome], error: str | None) -> dict[str, Any]:
    """One report for the whole job."""
    reports = [outcome.report for outcome in ended.values()]
    total: dict[str, Any] = {count: sum(report.get(count, 0) for report in reports) for count in COUNTS}
    total["errorLimit"] = reports[0].get("errorLimit") if reports else None
    faults = [f"shard {index}: {outcome.error}" for index, outcome in sorted(ended.items()) if outcome.code]
    if len(ended) < JOB["shards"]:
        faults.append(error or "Spark did not return every shard's report")
    if any(report.get("split") != reports[0].get("split") for report in reports):
        faults.append("the shards did not divide the source in the same way, so records may be missing or doubled")
    total["error"] = faults[0] if faults else excess(total)
    return {"status": "failed" if total["error"] else "ok", **total}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=f"Runs {NAME} on Spark, in {JOB['shards']} shards.")
    parser.add_argument("-p", action="append", default=[], metavar="NAME=VALUE", help="set ${NAME}; not for secrets")
    parser.add_argument("--env-file", type=Path, default=HERE / f"{NAME}.env")
    parser.add_argument("--datasources", type=Path, default=os.environ.get("JOBC_DATASOURCES") or "datasources.json")
    parser.add_argument("--rejects", type=Path, default=f"{NAME}.rejects.jsonl", help="gathers all shards' rejects")
    parser.add_argument("--report", type=Path, help="takes the sum of all shards' reports")
    parser.add_argument("--run-id", default=uuid.uuid4().hex, help="an earlier run's, to reuse its idempotency keys")
    parser.add_argument("--source-version", help="the ETag that every shard must see (default: ask the source)")
    # argparse would take the value in DataX's -p "-Da=1" for a flag, unless the two are one word.
    words = iter(sys.argv[1:])
    return parser.parse_args([word + next(words, "") if word == "-p" else word for word in words])


def launcher_for(options: argparse.Namespace) -> Launcher:
    files = {"env-file": options.env_file.read_bytes()}
    if JOB["datasources"]:
        files["datasources"] = options.datasources.read_bytes()
    in_datasources = re.findall(r"\$\{([\w.-]+)\}", files.get("datasources", b"").decode(errors="replace"))
    environment = {name: os.environ[name] for name in JOB["parameters"] + in_datasources if name in os.environ}
    return Launcher([word for value in options.p for word in ("-p", value)], files, environment)


def say(text: str) -> None:
    print(f"{NAME}: {text}", file=sys.stderr, flush=True)


def main() -> int:
    options, start = arguments(), time.monotonic()
    try:
        launcher = launcher_for(options)
    except OSError as unreadable:
        say(f"cannot read {unreadable.filename}: {unreadable.strerror}")
        return USAGE

    with SparkContext(conf=SparkConf().setAppName(NAME)) as spark:
        spark.addFile(str(HERE / NAME))
        version = options.source_version
        asked = ask_version(spark, launcher) if version is None else None
        ended: dict[int, Outcome] = {}
        error: str | None
        if asked and asked.code:
            error = asked.error
        else:
            version = asked.stdout.rstrip("\n") if asked else version
            say(f"run {options.run_id}, source version {version or 'unknown: it must not change during the run'}")
            pin = [f"--source-version={version}"] if version else []
            ended, error = run_shards(spark, launcher, [f"--run-id={options.run_id}", *pin])

    total = add_up(ended, error)
    total.update(runId=options.run_id, sourceVersion=version, seconds=round(time.monotonic() - start, 3))
    if total["rejected"]:
        with options.rejects.open("ab") as rejects:
            rejects.writelines(zlib.decompress(ended[index].zipped_rejects) for index in sorted(ended))
        say(f"rejected records are in {options.rejects}")
    if options.report:
        options.report.write_text(json.dumps(total) + "\n")
    counts = ", ".join(f"{total[count]} {count}" for count in ("read", "written", "rejected"))
    say(f"{counts}, in {len(ended)} of {JOB['shards']} shards")
    if not total["error"]:
        return 0
    say(f"failed: {total['error']}")
    if any(outcome and outcome.code == USAGE for outcome in (asked, *ended.values())):
        return USAGE
    say(f"to send again under the same idempotency keys, add --run-id {options.run_id}")
    return 1


if __name__ == "__main__":
    sys.exit(main())
