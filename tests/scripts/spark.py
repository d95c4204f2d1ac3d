#!/usr/bin/env python3
"""Runs what `jobc deploy spark` writes on a real Spark cluster of two executors, all on loopback.

Needs Java 17. It installs pyspark under target/tools. $JOBC is the path of the jobc to test.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rig import JOBC, TOKEN, TOOLS, Server, job, run, sample

PYSPARK = "4.3.0"
VENV = TOOLS / f"pyspark-{PYSPARK}"
SHARDS = 4


@contextmanager
def submit(folder: Path, *flags: str) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a cluster and the job on it. All that they log goes under `folder / "logs"`."""
    logs = folder / "logs"
    logs.mkdir(exist_ok=True)
    environment = {
        **os.environ,
        "PATH": f"{VENV / 'bin'}:{os.environ['PATH']}",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
    }
    settings = ("ui.enabled=false", "eventLog.enabled=true", "eventLog.compress=false", f"eventLog.dir={logs}")
    command = [
        *(str(VENV / "bin/spark-submit"), "--master=local-cluster[2,1,1024]"),
        *(f"--conf=spark.{setting}" for setting in settings),
        *("deploy/orders/driver.py", "--report=report.json", *flags),
    ]
    with (logs / "driver").open("wb") as log:
        spark = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True)
    try:
        yield spark
    except BaseException:
        print((logs / "driver").read_text()[-6000:], file=sys.stderr)
        raise
    finally:
        with suppress(ProcessLookupError):
            os.killpg(spark.pid, signal.SIGKILL)
        spark.wait()
        for work in VENV.glob("lib/*/site-packages/pyspark/work/app-*"):
            run("mv", work, logs)


def family(ancestor: int) -> dict[int, str]:
    """The command lines of a process and all its descendants."""
    found = {}
    with suppress(FileNotFoundError, ProcessLookupError):
        found[ancestor] = Path(f"/proc/{ancestor}/cmdline").read_text()
        for child in run("ps", "-e", "-o", "ppid=,pid=").splitlines():
            parent, pid = map(int, child.split())
            if parent == ancestor:
                found |= family(pid)
    return found


def survives_a_lost_executor(folder: Path) -> None:
    file, records = sample(40_000)
    server, busy, killed = Server(file), threading.Event(), threading.Event()

    def hold() -> None:
        if len(server.posts) >= 5:
            busy.set()
            killed.wait()

    server.before_answer = hold
    (folder / "orders.json").write_text(job({"datasource": "feed", "fileName": "/file"}))
    (folder / "datasources.json").write_text(json.dumps({"feed": {"urlPrefix": server.url}}))
    run(JOBC, "deploy", "spark", "orders.json", f"--shards={SHARDS}", cwd=folder)
    with submit(folder, "-p", f"-Dtarget={server.url}/records") as spark:
        assert busy.wait(300), "no shard sent anything"
        processes = family(spark.pid)
        assert not any(TOKEN in command for command in processes.values())
        executors = [pid for pid, command in processes.items() if "CoarseGrainedExecutorBackend" in command]
        at_work = [pid for pid in executors if any("--shard=" in command for command in family(pid).values())]
        os.kill(at_work[0], signal.SIGKILL)
        killed.set()
        assert spark.wait(300) == 0

    assert "ExecutorLostFailure" in (folder / "logs/driver").read_text()
    repeats = len(server.posts) - len(server.batches)
    assert server.take() == records
    report = json.loads((folder / "report.json").read_text())
    assert (report["status"], report["written"]) == ("ok", len(records)) and report["sourceVersion"], report
    print(f"ok: every record arrived with an executor killed; {repeats} batches came again under the same key")


def limits_the_sum_of_errors(folder: Path) -> None:
    server = Server((sample(5000)[0] + b"bad,row\n" + sample(5000)[0]) * SHARDS)
    (folder / "orders.json").write_text(job(setting={"errorLimit": {"record": SHARDS - 1}}))
    run(JOBC, "deploy", "spark", "orders.json", f"--shards={SHARDS}", *server.parameters, cwd=folder)
    with submit(folder) as spark:
        assert spark.wait(300) == 1
    report = json.loads((folder / "report.json").read_text())
    assert report["error"] == f"{SHARDS} records were rejected, and errorLimit.record allows {SHARDS - 1}", report
    rejects = [json.loads(line) for line in (folder / "orders.rejects.jsonl").read_text().splitlines()]
    assert [server.file[reject["offset"] :][:7] for reject in rejects] == [b"bad,row"] * SHARDS, rejects
    print("ok: errorLimit holds for the sum, and the rejects are gathered")


def main(folder: Path) -> None:
    if not (VENV / "bin/spark-submit").exists():
        run(sys.executable, "-m", "venv", VENV)
        run(VENV / "bin/pip", "install", f"pyspark=={PYSPARK}")
    survives_a_lost_executor(folder)
    limits_the_sum_of_errors(folder)
    logs = [path for path in (folder / "logs").rglob("*") if path.is_file()]
    assert any(path.name == "stderr" for path in logs), "the executors' logs are missing"
    assert not [path for path in logs if TOKEN.encode() in path.read_bytes()]
    print(f"ok: the token is in none of Spark's {len(logs)} log and work files")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
