"""The fastest general engines doing a workload's job: typed columns in, nested JSON or CSV out.

Each function prepares a run and returns it, or None where the engine cannot read the input.
Only the returned call is timed, so a peer pays nothing for starting up.
"""

import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import chdb
import duckdb as duck
import polars as pl
from inputs import Tree, tree
from workloads import Column, Workload

Run = Callable[[], object] | None
Kind = TypeVar("Kind")


def kind(column: Column) -> str:
    """A date in a pattern is read as text, and parsed in the query."""
    return "string" if column.strptime else "day" if column.format else column.type


def types(work: Workload, names: Mapping[str, Kind]) -> dict[str, Kind]:
    chosen = {column.index: kind(column) for column in work.columns}
    return {f"f{i}": names[chosen.get(i, "string")] for i in range(work.width)}


def outputs(work: Workload) -> Tree:
    return tree(work) if work.writer == "restapi" else {f"f{column.index}": column for column in work.columns}


def polars(work: Workload, source: Path, target: str) -> Run:
    if len(work.delimiter) > 1 or work.encoding != "utf-8" or work.compress in ("bzip2", "zip"):
        return None
    names: dict[str, Any] = {"long": pl.Int64, "double": pl.Float64, "boolean": pl.Boolean, "string": pl.String}
    names |= {"date": pl.Datetime, "day": pl.Date}

    def schema(node: Tree) -> dict[str, Any]:
        return {k: names[kind(v)] if isinstance(v, Column) else pl.Struct(schema(v)) for k, v in node.items()}

    def expression(node: Tree | Column) -> pl.Expr:
        if isinstance(node, dict):
            return pl.struct([expression(child).alias(key) for key, child in node.items()])
        first, *fields = node.path.split(".") if work.file_format == "jsonl" else [f"f{node.index}"]
        cell = pl.col(first)
        for field in fields:
            cell = cell.struct.field(field)
        return cell.str.to_datetime(node.strptime) if node.strptime else cell

    if work.file_format == "jsonl":
        frame = pl.scan_ndjson(source, schema=schema(tree(work)))
    else:
        frame = pl.scan_csv(
            source,
            has_header=work.by_header,
            separator=work.delimiter,
            quote_char='"' if work.file_format == "csv" and not work.quote_none else None,
            schema=types(work, names),
            ignore_errors=work.has_dirty_rows,
        )
    frame = frame.select([expression(node).alias(key) for key, node in outputs(work).items()])
    if work.writer == "restapi":
        return lambda: frame.sink_ndjson(target)
    return lambda: frame.sink_csv(target, include_header=False)


def duckdb(work: Workload, source: Path, target: str) -> Run:
    if work.encoding != "utf-8" or work.compress in ("bzip2", "zip"):
        return None
    names = {"long": "BIGINT", "double": "DOUBLE", "boolean": "BOOLEAN", "string": "VARCHAR"}
    names |= {"date": "TIMESTAMP", "day": "DATE"}

    def type_of(node: Tree | Column) -> str:
        if isinstance(node, Column):
            return names[kind(node)]
        return "STRUCT(" + ", ".join(f'"{key}" {type_of(child)}' for key, child in node.items()) + ")"

    def expression(node: Tree | Column) -> str:
        if isinstance(node, dict):
            return "{" + ", ".join(f"'{key}': {expression(child)}" for key, child in node.items()) + "}"
        cell = ".".join(f'"{key}"' for key in node.path.split(".")) if work.file_format == "jsonl" else f"f{node.index}"
        return f"strptime({cell}, '{node.strptime}')" if node.strptime else cell

    if work.file_format == "jsonl":
        structure = {key: type_of(node) for key, node in tree(work).items()}
        table = f"read_json('{source}', format='newline_delimited', columns={structure})"
    else:
        options = f"auto_detect=false, header={work.by_header}, ignore_errors={work.has_dirty_rows}"
        dialect = f"delim='{work.delimiter}', quote='\"', escape='\"'"
        table = f"read_csv('{source}', {options}, {dialect}, columns={types(work, names)})"
    select = ", ".join(f'{expression(node)} AS "{key}"' for key, node in outputs(work).items())
    output = "FORMAT json" if work.writer == "restapi" else "FORMAT csv, HEADER false"
    connection = duck.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar=false")
    query = f"COPY (SELECT {select} FROM {table}) TO '{target}' ({output}, USE_TMP_FILE false)"
    return lambda: connection.execute(query)


def clickhouse(work: Workload, source: Path | str, target: str) -> Run:
    """Given URLs it streams one long POST: less work than a request for each batch."""
    function = "file" if isinstance(source, Path) else "url"
    # It takes no quotes around a Bool.
    if work.quote_all or work.compress == "bzip2" or (work.compress == "zip" and function == "url"):
        return None
    names = {"long": "Int64", "double": "Float64", "boolean": "Bool", "string": "String"}
    names = {key: f"Nullable({name})" for key, name in (names | {"date": "DateTime", "day": "Date"}).items()}

    def type_of(node: Tree | Column) -> str:
        if isinstance(node, Column):
            return names[kind(node)]
        return "Tuple(" + ", ".join(f"`{key}` {type_of(child)}" for key, child in node.items()) + ")"

    def expression(node: Tree | Column) -> str:
        if isinstance(node, dict):
            return "tuple(" + ", ".join(map(expression, node.values())) + f")::{type_of(node)}"
        cell = ".".join(f"`{key}`" for key in node.path.split(".")) if work.file_format == "jsonl" else f"f{node.index}"
        if node.strptime:
            return f"parseDateTime({cell}, '{node.strptime.replace('%M', '%i')}')"
        recode = node.type == "string" and work.encoding != "utf-8"
        return f"convertCharset({cell}, '{work.encoding}', 'utf-8')" if recode else cell

    structure = types(work, names)
    dialect, settings = "CSVWithNames" if work.by_header else "CSV", [f"format_csv_delimiter='{work.delimiter}'"]
    if work.file_format == "jsonl":
        dialect, structure = "JSONEachRow", {key: type_of(node) for key, node in tree(work).items()}
    elif len(work.delimiter) > 1:
        dialect = "CustomSeparated"
        settings = [f"format_custom_field_delimiter='{work.delimiter}'", "format_custom_escaping_rule='CSV'"]
    settings += ["input_format_csv_detect_header=0", "input_format_custom_detect_header=0"]
    settings += ["output_format_json_quote_64bit_integers=0", "engine_file_truncate_on_insert=1"]
    settings += ["input_format_allow_errors_ratio=1"] * work.has_dirty_rows
    select = ", ".join(f"{expression(node)} AS `{key}`" for key, node in outputs(work).items())
    columns = ", ".join(f"`{name}` {kind}" for name, kind in structure.items())
    entries = " :: *" if work.compress == "zip" else ""
    query = (
        f"INSERT INTO FUNCTION {function}('{target}', '{'JSONEachRow' if work.writer == 'restapi' else 'CSV'}') "
        f"SELECT {select} FROM {function}('{source}{entries}', '{dialect}', '{columns}') SETTINGS {', '.join(settings)}"
    )
    connection = chdb.connect()
    return lambda: connection.query(query)


def lbzip2(work: Workload, source: Path, target: str) -> Run:
    """No engine above reads bzip2, so the fastest decompressor stands in, doing nothing else."""
    return (lambda: subprocess.run(["lbzip2", "--test", source], check=True)) if work.compress == "bzip2" else None
