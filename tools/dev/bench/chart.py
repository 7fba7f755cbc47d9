#!/usr/bin/env python3
"""Draws the benchmark's table of geometric means as SVG, on standard output.

usage: tools/dev/bench/chart.py < docs/benchmark.md > docs/benchmark.svg
"""

import html
import itertools
import sys

COLOURS = {
    "dynmsg": "#0969da",
    "upb": "#bf8700",
    "generated": "#57606a",
    "gen-heap": "#8c959f",
    "dynamic": "#c4ccd4",
}
PANELS_ACROSS, PANEL_WIDTH, LABEL_WIDTH, BAR_LENGTH, ROW_HEIGHT = 3, 290, 72, 160, 17
PANEL_HEIGHT = (len(COLOURS) + 2) * ROW_HEIGHT
TOP, LEFT = 52, 16

# Megabytes a second, by engine.
Speeds = dict[str, float]


def read_means(output: str) -> dict[str, Speeds]:
    lines = output.partition("### Geometric means")[2].splitlines()[2:]
    table = itertools.takewhile(lambda line: line.startswith("|"), lines)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table]
    return {
        row[0]: {
            engine: float(cell.split()[0])
            for engine, cell in zip(rows[0], row, strict=True)
            if engine in COLOURS and cell
        }
        for row in rows[2:]
    }


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{html.escape(words)}</text>'


def panel(operation: str, speeds: Speeds, left: int, top: int) -> list[str]:
    shapes = [text(left, top, operation, ' font-weight="bold"')]
    for row, engine in enumerate(filter(speeds.__contains__, COLOURS), 1):
        x, y = left + LABEL_WIDTH, top + row * ROW_HEIGHT
        length = BAR_LENGTH * speeds[engine] / max(speeds.values())
        shapes += [
            text(left, y, engine),
            f'<rect x="{x}" y="{y - 11}" width="{length:.1f}" height="13" '
            f'fill="{COLOURS[engine]}"/>',
            text(x + length + 5, y, f"{speeds[engine]:,.0f}"),
        ]
    return shapes


def main() -> None:
    means = read_means(sys.stdin.read())
    if not means:
        sys.exit(f"error: standard input has no table of geometric means\n{__doc__}")
    width = LEFT + PANELS_ACROSS * PANEL_WIDTH
    height = TOP + -(-len(means) // PANELS_ACROSS) * PANEL_HEIGHT - ROW_HEIGHT
    title = "Binary megabytes a second, geometric means. Each panel has its own scale."
    shapes = ['<rect width="100%" height="100%" fill="white"/>', text(LEFT, 22, title)]
    for index, (operation, speeds) in enumerate(means.items()):
        down, across = divmod(index, PANELS_ACROSS)
        shapes += panel(operation, speeds, LEFT + across * PANEL_WIDTH, TOP + down * PANEL_HEIGHT)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12" fill="#1f2328">',
        *shapes,
        "</svg>",
        sep="\n",
    )


if __name__ == "__main__":
    main()
