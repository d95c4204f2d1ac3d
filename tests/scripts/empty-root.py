#!/usr/bin/env python3
"""Runs static binaries in a root with no libc, CA bundle, zone files or /tmp, as a `FROM scratch` image has.

Needs openssl, and unshare with user namespaces. $JOBC is the path of the jobc to test.
"""

import bz2
import gzip
import io
import ssl
import subprocess
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from rig import JOBC, Server, job, run

FILE = b"1,2024-01-15 12:00:00\n2,2024-07-15 12:00:00\n"
# Noon in Paris, in winter and in summer time.
RECORDS = [{"id": 1, "at": 1705316400000}, {"id": 2, "at": 1721037600000}]


def zipped(data: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("file.csv", data)
    return packed.getvalue()


PACKERS: dict[str, Callable[[bytes], bytes]] = {"": bytes, "gzip": gzip.compress, "bzip2": bz2.compress, "zip": zipped}


def certify(folder: Path, name: str, *flags: str | Path) -> None:
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key")
    command = ("openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.pem", *flags)
    run(*command, cwd=folder, stderr=subprocess.DEVNULL)


def main(folder: Path) -> None:
    root = folder / "root"
    (root / "etc").mkdir(parents=True)
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    certify(folder, "ca")
    names = ("-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE")
    certify(folder, "server", "-CA", "ca.pem", "-CAkey", "ca.key", *names)
    (folder / "ca.pem").rename(root / "private-ca.pem")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "server.pem", folder / "server.key")
    plain, secure = Server(), Server(tls=tls)

    def run_inside(server: Server, ca_file: str) -> subprocess.CompletedProcess[str]:
        parameters = [word.replace("127.0.0.1", "localhost") for word in server.parameters]
        command = ["unshare", "--map-root-user", f"--root={root}", "/job", *parameters, "-p", f"ca={ca_file}"]
        return subprocess.run(command, env={}, capture_output=True, text=True, timeout=60, check=False)

    for compress, pack in PACKERS.items():
        both = {"tls": {"caFile": "${ca}"}, "retry": {"attempts": 1}}
        reader = {"compress": compress, "column": [{"index": 0, "type": "long"}, {"index": 1, "type": "date"}]}
        writer = {"column": [{"name": "id", "type": "long"}, {"name": "at", "type": "long"}]}
        zone = {"common": {"column": {"timeZone": "Europe/Paris"}}}
        (folder / "job.json").write_text(job(reader | both, writer | both, zone))
        run(JOBC, "build", folder / "job.json", "-o", root / "job")
        for server, ca_file in ((plain, ""), (secure, "/private-ca.pem")):
            for ranges in (True, False):
                server.file, server.ranges = pack(FILE), ranges
                done = run_inside(server, ca_file)
                assert done.returncode == 0, done.stderr
                assert server.take() == RECORDS
            print(f"ok: {compress or 'uncompressed'} from {server.url}")

    done = run_inside(secure, "")
    assert done.returncode == 1 and "certificate" in done.stderr and not secure.take(), done.stderr
    print("ok: a certificate that the bundled roots do not vouch for is refused")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
