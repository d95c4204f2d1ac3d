#!/usr/bin/env python3
"""Installs the last commit from a git URL and from `cargo package`'s archives, and runs the main job with each.

Every copy of the source is gone by the time jobc runs. It takes several minutes.
"""

import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from rig import ROOT, Server, job, run, sample


def install(folder: Path) -> list[Path]:
    """Installs jobc twice from sources that lie under `folder / "sources"`, and removes them."""
    sources = folder / "sources"
    clone, home = sources / "clone", sources / "cargo"
    run("git", "clone", "--quiet", ROOT, clone)
    # Cargo keeps a checkout in its home, so it gets one that can be thrown away.
    home.mkdir()
    for shared in ("registry", "config.toml"):
        (home / shared).symlink_to(Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"), shared))
    # It is the packaging that is on trial: one target folder, and no optimiser.
    quick = {"CARGO_TARGET_DIR": str(sources / "target"), "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0"}

    def cargo(*words: str | Path) -> None:
        run("cargo", "--quiet", *words, cwd=sources, env={**os.environ, **quick, "CARGO_HOME": str(home)})

    cargo("install", "--locked", "--git", clone.as_uri(), "jobc", "--root", folder / "from-git")

    packages = ("jobc-schema", "jobc-runtime", "jobc")
    cargo("package", "--no-verify", "--manifest-path", clone / "Cargo.toml", *(f"--package={p}" for p in packages))
    shutil.rmtree(clone)
    unpacked = {}
    for path in (sources / "target/package").glob("*.crate"):
        with tarfile.open(path) as archive:
            archive.extractall(sources, filter="data")
        unpacked[path.stem.rsplit("-", 1)[0]] = sources / path.stem
    patches = (f"--config=patch.crates-io.{name}.path='{unpacked[name]}'" for name in packages[:2])
    cargo("install", "--locked", "--path", unpacked["jobc"], *patches, "--root", folder / "from-archives")

    shutil.rmtree(sources)
    return [folder / "from-git/bin/jobc", folder / "from-archives/bin/jobc"]


def main(folder: Path) -> None:
    file, records = sample(2000)
    server = Server(file)
    work = folder / "work"
    work.mkdir()
    (work / "orders.json").write_text(job())
    from_git, from_archives = install(folder)
    for jobc in (from_git, from_archives):
        run(jobc, "run", "orders.json", *server.parameters, cwd=work)
        assert server.take() == records
        print(f"ok: {jobc.relative_to(folder)} runs the main job")

    run(from_git, "build", "orders.json", "-o", folder / "first", cwd=work)
    unusual = {"JOBC_CACHE": str(folder / "cache"), "RUSTFLAGS": "-Ctarget-feature=-crt-static"}
    run(from_git, "build", work / "orders.json", "-o", "second", cwd=folder, env={**os.environ, **unusual})
    assert (folder / "first").read_bytes() == (folder / "second").read_bytes()
    print("ok: another folder, cache and RUSTFLAGS give the same bytes")

    # Below another project's workspace, and with no jobc in sight.
    names = {"orders": "orders", "test": "test", "zip": "zip", "2024 订单.V2": "2024_订单_V2"}
    for stem in names:
        (work / f"{stem}.json").write_text(job())
        run(from_archives, "compile", f"{stem}.json", cwd=work, stderr=subprocess.DEVNULL)
    (folder / "Cargo.toml").write_text("[workspace]\n")
    copy = work.rename(folder / "copy")
    run("cargo", "build", "--quiet", "--target-dir=target", cwd=copy)
    for name in names.values():
        run(copy / "target/debug" / name, *server.parameters, cwd=copy)
        assert server.take() == records
    print("ok: a generated workspace, moved elsewhere, builds with cargo alone")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
