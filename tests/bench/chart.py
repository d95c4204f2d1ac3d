"""Draws the convert race as an SVG."""

from pathlib import Path

NAMES = {"clickhouse": "ClickHouse", "duckdb": "DuckDB", "polars": "Polars"}
ROW, LEFT, WIDTH = 40, 80, 520


def draw(results: dict[str, dict[str, float]], path: Path) -> None:
    scale = WIDTH / max(speeds["jobc"] for speeds in results.values())
    shapes = [
        '<text x="12" y="24" font-weight="bold">CSV to JSON on two cores: MB/s of input, beside the fastest peer</text>'
    ]
    for row, (name, speeds) in enumerate(results.items()):
        peer, top = max((who for who in speeds if who != "jobc"), key=speeds.__getitem__), 40 + ROW * row
        shapes.append(f'<text x="{LEFT - 8}" y="{top + 20}" text-anchor="end">{name}</text>')
        for who, y, colour in (("jobc", top, "#d9480f"), (peer, top + 16, "#868e96")):
            end, label = speeds[who] * scale, f"{NAMES.get(who, who)} {speeds[who]:,.0f}"
            label += f" ({speeds[who] / speeds[peer]:.1f}×)" * (who == "jobc")
            shapes.append(f'<rect x="{LEFT}" y="{y}" width="{end:.0f}" height="14" fill="{colour}"/>')
            shapes.append(f'<text x="{LEFT + end + 6:.0f}" y="{y + 12}" font-size="12">{label}</text>')
    size = f'width="{LEFT + WIDTH + 140}" height="{44 + ROW * len(results)}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    path.write_text("\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"]))
