"""Writes a workload's input file, and works out what a job must make of it."""

import csv
import datetime
import io
import itertools
import json
import random
import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from workloads import Column, Workload

CACHE = Path(tempfile.gettempdir()) / "jobc-bench"

Tree = dict[str, "Tree | Column"]


def tree(work: Workload) -> Tree:
    root: Tree = {}
    for column in work.columns:
        *parents, leaf = column.path.split(".")
        node = root
        for parent in parents:
            child = node.setdefault(parent, {})
            assert isinstance(child, dict)
            node = child
        node[leaf] = column
    return root


def value(column: Column, cell: str) -> object:
    if column.type == "string":
        return cell
    if not cell:
        return None
    if column.strptime:
        return str(datetime.datetime.strptime(cell, column.strptime))
    parsers: dict[str, Callable[[str], object]] = {"long": int, "double": float, "boolean": "true".__eq__}
    return parsers[column.type](cell) if column.type in parsers else cell.replace("T", " ")


def record(node: Tree | Column, row: list[str]) -> object:
    if isinstance(node, Column):
        return value(node, row[node.index])
    return {key: record(child, row) for key, child in node.items()}


def rows(work: Workload, seed: int) -> Iterator[list[str]]:
    rng = random.Random(seed)
    return ([str(cell) for cell in work.row(rng, n)] for n in itertools.count(1_000_001))


def block(work: Workload, megabytes: int, seed: int) -> tuple[bytes, list[list[str]]]:
    """Distinct rows, as the file has them and as cells."""
    text, shape, written = io.StringIO(), tree(work), []
    quoting: Literal[0, 1] = csv.QUOTE_ALL if work.quote_all else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=work.delimiter[0], lineterminator=work.line_end, quoting=quoting)
    for row in rows(work, seed):
        if text.tell() >= megabytes * 1e6:
            break
        written.append(row)
        if work.file_format == "csv" and not work.quote_none:
            writer.writerow(row)
        elif work.file_format == "jsonl":
            text.write(json.dumps(record(shape, row), separators=(",", ":")) + work.line_end)
        else:
            text.write(work.delimiter.join(row) + work.line_end)
    return text.getvalue().encode(work.encoding), written


def plain_file(work: Workload, megabytes: int, seed: int) -> Path:
    """16 MB of distinct rows at most, repeated up to the size asked for."""
    traits = [work.file_format, len(work.line_end), int(work.quote_all), int(work.by_header), megabytes, seed]
    path = CACHE / "-".join(map(str, [work.row.__name__, *traits]))
    if not path.exists():
        data = block(work, min(megabytes, 16), seed)[0]
        header = work.delimiter.join(f"f{i}" for i in range(work.width)) + work.line_end
        with path.with_suffix(".part").open("wb") as file:
            file.write(header.encode() * work.by_header)
            file.writelines([data] * max(1, round(megabytes * 1e6 / len(data))))
        path.with_suffix(".part").rename(path)
    return path


def input_file(work: Workload, megabytes: int, seed: int) -> Path:
    plain = plain_file(work, megabytes, seed)
    path = plain.with_suffix({"": "", "gzip": ".gz", "bzip2": ".bz2", "zip": ".zip"}[work.compress])
    if path.exists():
        return path
    if work.compress == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(plain, plain.name)
    else:
        subprocess.run([work.compress, "--keep", plain], check=True)
    return path
