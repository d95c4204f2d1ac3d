"""The figures that are not a race with a peer: requests, features, cores, memory, shards and builds."""

import functools
import json
import os
import re
import subprocess
import tempfile
import threading
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

import harness
from harness import JOBC, build, command, job, median_seconds, run, seconds
from inputs import CACHE, input_file
from workloads import FIVE, WORKLOADS

Figures = Iterator[str]


def served(url: str, name: str = "five", megabytes: int = 256) -> str:
    return f"{url}/files/{input_file(WORKLOADS[name], megabytes, 1).name}"


def sync(name: str = "five") -> Path:
    return build(f"{name}-sync", job(WORKLOADS[name], "sync"))


def stats(url: str) -> dict[str, int]:
    with urllib.request.urlopen(f"{url}/stats") as answer:
        return dict(json.load(answer))


def one_data(url: str) -> Figures:
    binary, records = build("one-data", job(FIVE, "sync", dataMode="oneData")), 100_000
    body = run(command(binary, served(url), url, "--dry-run", "--limit", "1"), keep_output=True).decode().strip()
    (CACHE / "post.lua").write_text(f"wrk.method = 'POST'\nwrk.body = [[{body}]]\n")
    for connections in (1, 8, 32):
        wrk = ["wrk", "-t1", f"-c{connections}", "-d2s", "-s", "post.lua", f"{url}/sink"]
        ours = command(binary, served(url), f"{url}/sink", "--limit", str(records), concurrent=connections)
        turns = []
        for _ in range(5):
            theirs = float(re.findall(rb"Requests/sec:\s*([\d.]+)", run(wrk, keep_output=True))[0])
            turns.append((records / seconds(functools.partial(run, ours)) / theirs, theirs))
        share, theirs = sorted(turns)[2]
        yield f"oneData, {connections} connections: {share * theirs:.0f} requests/s, {share:.0%} of wrk's {theirs:.0f}"


def slow_target(url: str) -> Figures:
    words = command(sync(), served(url), f"{url}/sink?delay_ms=20", concurrent=32)
    stats(url)
    took = seconds(lambda: run(words))
    rate = stats(url)["requests"] / took
    yield f"a 20 ms target, 32 connections: {rate:.0f} requests/s, {rate / (32 / 0.020):.1%} of the ideal"


def small_job(url: str) -> Figures:
    with input_file(FIVE, 3, 1).open("rb") as sample:
        (CACHE / "ten.csv").write_bytes(b"".join(sample.readline() for _ in range(10)))
    words = command(sync(), f"{url}/files/ten.csv", f"{url}/sink")
    yield f"ten rows over http, start to exit: {1e3 * median_seconds({'': lambda: run(words)}, 50)['']:.1f} ms"


def features(url: str) -> Figures:
    def with_state() -> None:
        (CACHE / "state").unlink(missing_ok=True)
        run([*runs["plain"], "--state", "state"])

    signed = {"authType": "aliyun", "accessKey": "${concurrent}", "accessSecret": "${concurrent}"}
    jobs = {
        "plain": job(FIVE, "sync"),
        "signing (roa)": job(FIVE, "sync", **signed),
        "signing (acs3)": job(FIVE, "sync", **signed, aliyunScheme="acs3"),
        "gzip bodies": job(FIVE, "sync", compress="gzip"),
    }
    runs = {name: command(build(f"feature{i}", jobs[name]), served(url), f"{url}/sink") for i, name in enumerate(jobs)}
    timed: dict[str, Callable[[], object]] = {name: functools.partial(run, words) for name, words in runs.items()}
    # A cost of a few hundredths takes more rounds to tell from noise.
    for took in (median_seconds(timed, 5), median_seconds({"plain": timed["plain"], "--state": with_state}, 25)):
        plain = took.pop("plain")
        yield from (f"{name}: {time / plain:.2f} times as long" for name, time in took.items())


def tls(url: str) -> Figures:
    """nginx is both source and target, once with TLS and once without."""
    binary, source = build("tls", job(FIVE, "sync")), input_file(FIVE, 256, 1).name
    with harness.nginx() as (plain, secure, certificate):
        os.environ["SSL_CERT_FILE"] = str(certificate)
        runs = {base: command(binary, f"{base}/{source}", f"{base}/sink") for base in (plain, secure)}
        took = median_seconds({base: functools.partial(run, words) for base, words in runs.items()}, 5)
    yield f"TLS both ways, with nginx on the same cores: {took[secure] / took[plain]:.2f} times as long"


def cores(url: str) -> Figures:
    words = command(build("five-convert", job(FIVE, "convert")), input_file(FIVE, 256, 1), url, "--dry-run")
    took = median_seconds({cpus: functools.partial(run, ["taskset", "-c", cpus, *words]) for cpus in ("0", "0,1")}, 15)
    yield f"two cores against one: {took['0'] / took['0,1']:.2f}x"


def memory(url: str) -> Figures:
    def peak(*words: str) -> str:
        """A timeout's own exit code is no failure here."""
        done = subprocess.run(["time", "-f", "%M", *words], cwd=CACHE, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 137), done.stderr
        return f"{int(done.stderr.split()[-1]) * 1024 / 1e6:.1f} MB"

    for name in ("five", "reviews", "gbk", "gzip", "zip", "bzip2"):
        yield f"peak memory, {name}: {peak(*command(sync(name), served(url, name), f'{url}/sink'))}"
    for copies in (4, 40):
        spec = job(FIVE, "sync")
        spec["steps"][0]["parameter"]["fileName"] = ["${source}"] * copies
        words = command(build("repeated", spec), served(url), f"{url}/sink")
        yield f"peak memory, five, {copies // 4} GB: {peak(*words)}"
    stalled = command(sync(), served(url), f"{url}/sink?delay_ms=60000")
    yield f"peak memory, a stalled target: {peak('timeout', '--foreground', '-s', 'KILL', '3', *stalled)}"


def throttle(url: str) -> Figures:
    spec = job(FIVE, "sync")
    spec["setting"]["speed"] |= {"throttle": True, "mbps": 1.5}
    words, size = command(build("throttled", spec), served(url, megabytes=16), f"{url}/sink"), input_file(FIVE, 16, 1)
    took = seconds(lambda: run(words))
    yield f"a throttle of 1.5 MiB/s: {size.stat().st_size / 2**20 / took:.3f} MiB/s over {took:.1f} s"


def shards(url: str) -> Figures:
    def together(words: list[str], count: int) -> None:
        threads = [threading.Thread(target=run, args=([*words, f"--shard={i}/{count}"],)) for i in range(count)]
        for step in (threading.Thread.start, threading.Thread.join):
            list(map(step, threads))

    for name in ("orders", "reviews", "five"):
        stats(url)
        together(command(sync(name), served(url, name), f"{url}/sink"), 8)
        times = stats(url)["served"] / input_file(WORKLOADS[name], 256, 1).stat().st_size
        yield f"8 shards of {name} download {times:.3f} times the file"
    words = command(sync(), served(url, megabytes=16), f"{url}/sink?delay_ms=20", concurrent=1)
    speedup = seconds(lambda: run(words)) / seconds(lambda: together(words, 8))
    yield f"8 shards against one, on a 20 ms target: {speedup:.1f}x"


def builds(url: str) -> Figures:
    jobs = {name: str(harness.write(name, job(WORKLOADS[name], "sync"))) for name in ("five", "orders", "500-columns")}
    check = median_seconds({"": lambda: run([JOBC, "check", jobs["orders"]])}, 20)[""]
    yield f"jobc check: {1e3 * check:.0f} ms"
    with tempfile.TemporaryDirectory() as cache:
        jobc = ["env", f"JOBC_CACHE={cache}", JOBC]
        for what, path in zip(("a first build", "another job", "a job of 500 columns"), jobs.values(), strict=True):
            took = seconds(functools.partial(run, [*jobc, "build", path, "-o", "built"]))
            yield f"{what}: {took:.1f} s, {(CACHE / 'built').stat().st_size / 1e6:.1f} MB"
        flags = command(Path(), served(url, "500-columns"), f"{url}/sink", "--limit", "1")[1:]
        runs = {"run": [*jobc, "run", jobs["500-columns"], *flags], "binary": ["./built", *flags]}
        took_each = median_seconds({name: functools.partial(run, words) for name, words in runs.items()}, 5)
        yield f"jobc run on an unchanged job of 500 columns adds {took_each['run'] - took_each['binary']:.2f} s"


COSTS = [one_data, slow_target, small_job, features, tls, cores, memory, throttle, shards, builds]
