#!/usr/bin/env python3
"""Gives what `jobc deploy kubernetes` writes to a real API server and job controller, all on loopback.

There is no kubelet, so this script plays it: it runs each pod's command, with its environment and volumes, in a root
that holds what the Dockerfile copies, and reports the exit code.

Needs micromamba, openssl, and unshare with user namespaces. It installs Kubernetes and etcd under target/tools.
$JOBC is the path of the jobc to test.
"""

import base64
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from rig import JOBC, TOKEN, TOOLS, Json, Server, job, run, sample

KUBERNETES = "1.34.3"
BIN = TOOLS / f"kubernetes-{KUBERNETES}/bin"
SHARDS = 4

T = TypeVar("T")


def kubectl(*words: str) -> str:
    return run("kubectl", *words)


def get(*words: str) -> Json:
    return dict(json.loads(kubectl("get", *words, "-o=json")))


def wait_for(what: str, look: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + 180
    while not (found := look()):
        assert time.monotonic() < deadline, f"no sign of {what}"
        time.sleep(0.5)
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def start_cluster(stack: ExitStack) -> None:
    def start(name: str, *flags: str) -> None:
        log = stack.enter_context(Path(f"{name}.log").open("wb"))  # noqa: SIM115
        stack.callback(stack.enter_context(subprocess.Popen([name, *flags], stdout=log, stderr=log)).kill)

    etcd, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    start(
        "etcd",
        *(f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}", f"--listen-peer-urls={peer}"),
        *(f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}"),
    )
    token = secrets.token_hex()
    Path("tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    run("openssl", "genrsa", "-out", "accounts.key")
    start(
        "kube-apiserver",
        *(f"--etcd-servers={etcd}", "--bind-address=127.0.0.1", f"--secure-port={port}", "--cert-dir=certs"),
        *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--token-auth-file=tokens.csv"),
        *("--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"),
        "--service-account-issuer=https://127.0.0.1",
    )
    authority = Path("certs/apiserver.crt")
    wait_for("the API server's certificate", authority.exists)
    kubectl(
        "config", "set-cluster", "test", f"--server=https://127.0.0.1:{port}", f"--certificate-authority={authority}"
    )
    kubectl("config", "set-credentials", "admin", f"--token={token}")
    kubectl("config", "set-context", "test", "--cluster=test", "--user=admin")
    kubectl("config", "use-context", "test")
    ready = ["kubectl", "get", "namespace", "default"]
    wait_for("the API server", lambda: subprocess.run(ready, capture_output=True, check=False).returncode == 0)
    start(
        "kube-controller-manager",
        *("--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false"),
        "--controllers=job,serviceaccount,garbagecollector",
    )
    wait_for("a service account", lambda: get("serviceaccounts")["items"])
    kubectl("label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")


def pending(count: int) -> list[Json]:
    def look() -> list[Json] | None:
        pods = get("pods", "--field-selector=status.phase=Pending")["items"]
        return pods if len(pods) == count else None

    return wait_for(f"{count} new pods", look)


def run_pod(pod: Json) -> int:
    """Does the kubelet's work, but for reporting. All pods share one root, as they share their volumes."""
    root, spec = Path("root"), pod["spec"]
    [container] = spec["containers"]
    [copy] = re.findall(r"^COPY (.*)", Path("deploy/orders/Dockerfile").read_text(), re.MULTILINE)
    source, destination = json.loads(copy)
    (root / "bin").mkdir(parents=True, exist_ok=True)
    shutil.copy(Path("deploy/orders", source), root / destination.lstrip("/"))
    volumes = {volume["name"]: volume for volume in spec["volumes"]}
    for mount in container["volumeMounts"]:
        folder = root / mount["mountPath"].lstrip("/")
        folder.mkdir(exist_ok=True)
        if secret := volumes[mount["name"]].get("secret"):
            for name, content in get("secret", secret["secretName"])["data"].items():
                (folder / name).write_bytes(base64.b64decode(content))

    def value(variable: Json) -> str:
        if "value" in variable:
            return str(variable["value"])
        field, *key = re.findall(r"\w+(?=\[|$)|(?<=').*(?=')", variable["valueFrom"]["fieldRef"]["fieldPath"])
        return str(pod["metadata"][field][key[0]] if key else pod["metadata"][field])

    environment = {variable["name"]: value(variable) for variable in container["env"]}
    words = container["command"] + container["args"]
    command = [re.sub(r"\$\$|\$\((\w+)\)", lambda found: environment[found[1]] if found[1] else "$", w) for w in words]
    user = spec["securityContext"]["runAsUser"]
    enter = ["unshare", f"--map-user={user}", f"--root={root}", f"--wd={container['workingDir']}"]
    return subprocess.run([*enter, *command], env=environment, timeout=120, check=False).returncode


def report_exit(pod: Json, code: int) -> None:
    [container] = pod["spec"]["containers"]
    ended = {"name": container["name"], "image": container["image"], "state": {"terminated": {"exitCode": code}}}
    status = {"phase": "Failed" if code else "Succeeded", "containerStatuses": [ended]}
    kubectl("patch", "pod", pod["metadata"]["name"], "--subresource=status", "-p", json.dumps({"status": status}))


def deploy(target: str) -> None:
    """Takes the steps that jobc prints, but for the image's build."""
    words = ["deploy", "kubernetes", "orders.json", f"--shards={SHARDS}", "--image=example.com/orders:1"]
    advice = run(JOBC, *words, "-p", f"target={target}", stderr=subprocess.STDOUT)
    for step in re.findall(r"^ +(kubectl .*)", advice, re.MULTILINE):
        run("sh", "-c", step)


def main() -> None:
    file, records = sample(20_000)
    server = Server(file + b"bad,row\n")
    reader = {"datasource": "feed", "fileName": "/file"}
    Path("orders.json").write_text(job(reader, setting={"errorLimit": {"record": 1}}))
    Path("datasources.json").write_text(json.dumps({"feed": {"urlPrefix": server.url}}))
    deploy(f"{server.url}/records")

    first, *others = pending(SHARDS)
    assert TOKEN not in json.dumps(first)
    for pod in others:
        report_exit(pod, run_pod(pod))
    # As if it were killed just before it could exit.
    assert run_pod(first) == 0
    report_exit(first, 137)
    [again] = pending(1)
    report_exit(again, run_pod(again))
    kubectl("wait", "job/orders", "--for=condition=Complete", "--timeout=120s")
    assert len(server.posts) > len(server.batches)
    assert server.take() == records
    rejects = [line for path in Path("root/results").glob("*.rejects.jsonl") for line in path.read_text().splitlines()]
    assert {json.loads(line)["raw"] for line in rejects} == {"bad,row"}
    print(f"ok: {SHARDS} pods delivered the whole file, and a retried one kept its idempotency keys")

    claim = get("persistentvolumeclaim", "orders")["metadata"]["uid"]
    deploy(f"{server.url}/tomorrow")
    first, second, *_ = pending(SHARDS)
    assert b"/tomorrow" in base64.b64decode(get("secret", "orders")["data"]["job.env"])
    assert get("persistentvolumeclaim", "orders")["metadata"]["uid"] == claim
    print("ok: a second deployment has new pods and a new Secret, and keeps the results")

    server.file = file
    assert run_pod(first) != 0 and not server.take()
    print("ok: a pod sends nothing of a file that has changed since the deployment")

    kubectl("patch", "secret", "orders", "-p", json.dumps({"data": {"job.env": ""}}))
    report_exit(second, run_pod(second))
    kubectl("wait", "job/orders", "--for=condition=FailureTarget", "--timeout=120s")
    assert get("job", "orders")["status"]["conditions"][0]["reason"] == "PodFailurePolicy"
    print("ok: an unset parameter fails the Job with no retry")


if __name__ == "__main__":
    if not (BIN / "kube-apiserver").exists():
        packages = (f"kubernetes-server={KUBERNETES}", f"kubernetes-client={KUBERNETES}", "etcd")
        run("micromamba", "create", "--yes", "--prefix", BIN.parent, "--channel=conda-forge", *packages)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as cluster:
        os.chdir(scratch)
        os.environ.update(
            PATH=f"{BIN}:{os.environ['PATH']}", KUBECONFIG=f"{scratch}/kubeconfig", KUBECACHEDIR=f"{scratch}/cache"
        )
        start_cluster(cluster)
        main()
