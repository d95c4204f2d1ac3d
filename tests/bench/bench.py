#!/usr/bin/env python3
"""Reproduces every figure in docs/performance.md. Takes the jobc to time from $JOBC, or else target/debug."""

import argparse
from pathlib import Path

import chart
import harness
from costs import COSTS
from race import lead, race
from workloads import MAIN, SHAPES

# The mode and the workloads of each race.
RACES = {"convert": ("convert", MAIN), "sync": ("sync", MAIN), "shapes": ("convert", SHAPES)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="convert, sync, shapes or costs (default: all)")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="workloads, or functions of costs.py")
    parser.add_argument("--megabytes", type=int, default=256, help="the size of a race's input")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--chart", type=Path, help="draws the convert race into this SVG")
    args = parser.parse_args()

    with harness.endpoint() as url:
        for part in args.parts or [*RACES, "costs"]:
            print(f"# {part}")
            if part == "costs":
                for cost in (cost for cost in COSTS if cost.__name__ in (args.only or [cost.__name__])):
                    for figure in cost(url):
                        print(figure, flush=True)
                continue
            (mode, table), results = RACES[part], {}
            for name in (name for name in table if name in (args.only or table)):
                speeds = results[name] = race(name, table[name], mode, url, args.megabytes, args.rounds, args.seed)
                figures = "  ".join(f"{who} {speed:.0f}" for who, speed in speeds.items())
                ahead = lead(speeds)
                print(f"{name:12} MB/s  {figures}" + (f"  lead {ahead:.1f}x" if ahead else ""), flush=True)
            if part == "convert" and args.chart:
                chart.draw(results, args.chart)


if __name__ == "__main__":
    main()
