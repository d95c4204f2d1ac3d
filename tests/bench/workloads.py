"""The benchmark's inputs: seeded rows, the columns that each job reads, and how the file is laid out."""

import datetime
import json
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

WORDS = (
    "order parcel north ledger invoice copper harbour signal pending express return carton "
    "granite meadow transit account branch deposit freight voucher regular final quiet"
).split()
CHINESE = "订单 仓库 发货 退款 杭州 上海 客户 商品 已完成 处理中 物流 发票".split()
ACCENTED = "café Zürich naïve São façade Kraków smörgås crème año Ærø déjà île".split()
EPOCH = datetime.datetime(2015, 1, 1)

Row = list[object]


@dataclass(frozen=True)
class Column:
    index: int
    type: str
    path: str
    # A Java pattern, and the same for strptime.
    format: str | None = None
    strptime: str | None = None


@dataclass(frozen=True)
class Workload:
    row: Callable[[random.Random, int], Row]
    columns: tuple[Column, ...]
    delimiter: str = ","
    file_format: str = "csv"
    encoding: str = "utf-8"
    compress: str = ""
    line_end: str = "\n"
    quote_all: bool = False
    quote_none: bool = False
    by_header: bool = False
    has_dirty_rows: bool = False
    from_stdin: bool = False
    writer: str = "restapi"

    @property
    def width(self) -> int:
        return len(self.row(random.Random(0), 0))


def words(rng: random.Random, low: int, high: int, pool: list[str] = WORDS) -> str:
    return " ".join(rng.choices(pool, k=rng.randint(low, high)))


def moment(rng: random.Random) -> datetime.datetime:
    return EPOCH + datetime.timedelta(seconds=rng.randrange(315_000_000))


def five_row(rng: random.Random, n: int) -> Row:
    return [n, rng.choice(("true", "false")), f"{rng.uniform(0, 1e4):.2f}", words(rng, 1, 4), moment(rng)]


def order_row(rng: random.Random, n: int) -> Row:
    keys = [n // 4, rng.randrange(200_000), rng.randrange(10_000), n % 7]
    quantity, price = rng.randint(1, 50), f"{rng.uniform(900, 1e5):.2f}"
    amounts = [quantity, price, f"{rng.random() / 10:.2f}", f"{rng.random() / 12:.2f}"]
    days = [moment(rng).date() for _ in range(3)]
    flags = [rng.choice("ANR"), rng.choice("OF")]
    return [*keys, *amounts, *flags, *days, words(rng, 1, 2), rng.choice(WORDS), words(rng, 2, 6)]


def review_row(rng: random.Random, n: int) -> Row:
    joints = [", ", ". ", ", ", ". ", "\n", ' "so" ', " \\ "]
    pools = (WORDS, WORDS, CHINESE)
    text = "".join(words(rng, 2, 9, rng.choice(pools)) + rng.choice(joints) for _ in range(rng.randint(1, 6)))
    return [n, words(rng, 2, 4) + ", " + rng.choice(WORDS), text + "end", rng.randint(1, 5), moment(rng)]


def sensor_row(rng: random.Random, n: int) -> Row:
    return [n, *("" if rng.random() < 0.05 else repr(rng.gauss(0, 1) * 10 ** rng.randint(-5, 4)) for _ in range(8))]


def wide_row(rng: random.Random, n: int) -> Row:
    return [rng.choice(WORDS) if i % 3 == 2 else rng.randrange(100_000) for i in range(100)]


def legacy_row(rng: random.Random, n: int) -> Row:
    return [n, words(rng, 1, 3, CHINESE), words(rng, 2, 8, CHINESE), f"{rng.uniform(0, 1e4):.2f}", moment(rng)]


def sparse_row(rng: random.Random, n: int) -> Row:
    def cell(i: int) -> object:
        return (rng.randrange(100_000), f"{rng.uniform(0, 100):.3f}", rng.choice(WORDS))[i % 3]

    return [n, *("" if rng.random() < 0.7 else cell(i) for i in range(18))]


def big_number_row(rng: random.Random, n: int) -> Row:
    longs = [rng.randrange(-(2**63), 2**63) for _ in range(4)]
    return [*longs, -rng.randrange(10**6), f"{rng.uniform(-1e9, 1e9):.6f}"]


def embedded_row(rng: random.Random, n: int) -> Row:
    event = {"kind": rng.choice(WORDS), "tags": rng.sample(WORDS, rng.randint(1, 4)), "at": {"x": rng.randrange(999)}}
    return [n, json.dumps(event), moment(rng)]


def accented_row(rng: random.Random, n: int) -> Row:
    return [n, words(rng, 1, 3, ACCENTED), words(rng, 3, 14, ACCENTED + WORDS), f"{rng.uniform(0, 1e3):.2f}"]


def digits_row(rng: random.Random, n: int) -> Row:
    return [rng.randrange(10 ** rng.randint(1, 2)) for _ in range(20)]


def broad_row(rng: random.Random, n: int) -> Row:
    return [(rng.randrange(100_000), f"{rng.uniform(0, 1e3):.2f}", rng.choice(WORDS))[i % 3] for i in range(500)]


def pattern_row(rng: random.Random, n: int) -> Row:
    return [n, f"{moment(rng):%d/%m/%Y %H:%M:%S}", f"{moment(rng):%d %b %Y %H:%M}", rng.choice(WORDS)]


def iso_row(rng: random.Random, n: int) -> Row:
    return [n, moment(rng).isoformat(), moment(rng).isoformat(), rng.choice(WORDS)]


def dirty_row(rng: random.Random, n: int) -> Row:
    row = five_row(rng, n)
    return ["n/a", *row[1:]] if rng.random() < 0.01 else row


def padded_row(rng: random.Random, n: int) -> Row:
    return [f"{n:010}", f"{rng.randrange(9999):05}", f"{rng.uniform(0, 1e3):09.2f}", rng.choice(WORDS)]


def inch_row(rng: random.Random, n: int) -> Row:
    return [n, f'{words(rng, 1, 3)} {rng.randrange(99)}" by {rng.randrange(99)}"', f"{rng.uniform(0, 1e3):.2f}"]


def essay_row(rng: random.Random, n: int) -> Row:
    return [n, ", ".join(words(rng, 5, 20) for _ in range(rng.randint(5, 50)))]


def hundred_row(rng: random.Random, n: int) -> Row:
    return broad_row(rng, n)[:100]


def columns(*specs: str) -> tuple[Column, ...]:
    """Each spec is `type path`, in file order; the type `day` is a date without a time."""
    pairs = (spec.split() for spec in specs)
    return tuple(
        Column(i, "date", path, "yyyy-MM-dd") if kind == "day" else Column(i, kind, path)
        for i, (kind, path) in enumerate(pairs)
    )


def cycle(count: int) -> list[str]:
    return [f"{('long', 'double', 'string')[i % 3]} c{i}" for i in range(count)]


FIVE = Workload(five_row, columns("long id", "boolean paid", "double order.total", "string order.note", "date at"))
ORDERS = columns(
    *("long key.order", "long key.part", "long key.supplier", "long key.line"),
    *("long quantity", "double price.net", "double price.discount", "double price.tax"),
    *("string flag", "string status", "day ship.sent", "day ship.due", "day ship.received"),
    *("string ship.note", "string ship.mode", "string comment"),
)
PICKED = tuple(Column(i, "string" if i % 3 == 2 else "long", f"c{i}") for i in (0, 7, 20, 41, 62, 97))
LEGACY = columns("long id", "string name", "string note", "double total", "date at")
MAIN = {
    "five": FIVE,
    "orders": Workload(order_row, ORDERS, delimiter="|", file_format="text"),
    "reviews": Workload(
        review_row, columns("long id", "string review.title", "string review.text", "long stars", "date at")
    ),
    "sensors": Workload(sensor_row, columns("long id", *(f"double v.c{i}" for i in range(8)))),
    "wide": Workload(wide_row, PICKED),
    "gbk": Workload(legacy_row, LEGACY, "|+|", "text", "gbk"),
    "gzip": replace(FIVE, compress="gzip"),
    "bzip2": replace(FIVE, compress="bzip2"),
    "zip": replace(FIVE, compress="zip"),
}
PATTERNS = (
    Column(0, "long", "id"),
    Column(1, "date", "sent", "dd/MM/yyyy HH:mm:ss", "%d/%m/%Y %H:%M:%S"),
    Column(2, "date", "due", "dd MMM yyyy HH:mm", "%d %b %Y %H:%M"),
    Column(3, "string", "mode"),
)
SHAPES = {
    "sparse": Workload(sparse_row, columns("long id", *cycle(18))),
    "big-numbers": Workload(big_number_row, columns(*(f"long n{i}" for i in range(5)), "double x")),
    "quoted": replace(FIVE, quote_all=True),
    "json-in-csv": Workload(embedded_row, columns("long id", "string event", "date at")),
    "crlf": replace(FIVE, line_end="\r\n"),
    "accented": Workload(accented_row, columns("long id", "string name", "string note", "double total")),
    "short-ints": Workload(digits_row, columns(*(f"long n{i}" for i in range(20)))),
    "500-columns": Workload(broad_row, columns(*cycle(500))),
    "patterns": Workload(pattern_row, PATTERNS),
    "iso-dates": Workload(iso_row, columns("long id", "date sent", "date due", "string mode")),
    "by-header": replace(FIVE, by_header=True),
    "dirty": replace(FIVE, row=dirty_row, has_dirty_rows=True),
    "stdin": replace(FIVE, from_stdin=True),
    "to-stream": replace(FIVE, writer="stream"),
    "csv-to-csv": replace(FIVE, writer="txtfile"),
    "zero-padded": Workload(padded_row, columns("long id", "long shop", "double total", "string mode")),
    "inches": Workload(inch_row, columns("long id", "string size", "double total"), quote_none=True),
    "long-text": Workload(essay_row, columns("long id", "string text")),
    "jsonl": replace(FIVE, file_format="jsonl"),
    "jsonl-escaped": Workload(legacy_row, LEGACY, file_format="jsonl"),
    "jsonl-100-keys": Workload(hundred_row, columns(*cycle(100)), file_format="jsonl"),
    "jsonl-to-csv": replace(FIVE, file_format="jsonl", writer="txtfile"),
}
WORKLOADS = MAIN | SHAPES
