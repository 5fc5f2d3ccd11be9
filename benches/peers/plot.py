"""Draws the plot of docs/contributor/performance.md from what `gpulab peers --json` prints.

    cargo xtask peers --json | python3 benches/peers/plot.py > docs/contributor/performance.svg
"""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

WIDTH = 800
LEFT = 200  # where the bars start
SPAN = 400  # the length of the axis
LINE = 20


@dataclass
class Bar:
    label: str
    value: float
    note: str


@dataclass
class Axis:
    """`place` takes a value to its share of the axis, from 0 to 1."""

    ticks: dict[float, str]
    place: Callable[[float], float]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def panel(top: int, title: str, axis: Axis, bars: list[Bar]) -> tuple[list[str], int]:
    """One bar chart's elements, and the height at which it ends."""
    first = top + LINE + 12
    bottom = first + LINE * len(bars)
    shapes = [text(16, top + LINE, title, 'font-weight="bold" font-size="14"')]
    for value, label in axis.ticks.items():
        x = LEFT + SPAN * axis.place(value)
        shapes.append(f'<path d="M{x:.0f} {first}V{bottom}" stroke="#d0d7de"/>')
        shapes.append(text(x, bottom + 14, label, 'text-anchor="middle"'))
    for row, bar in enumerate(bars):
        y = first + LINE * row
        length = SPAN * min(max(axis.place(bar.value), 0.0), 1.0)
        shapes.append(f'<rect x="{LEFT}" y="{y + 3}" width="{length:.0f}" height="14" fill="#2f7ebc"/>')
        shapes.append(text(LEFT - 8, y + 14, bar.label, 'text-anchor="end"'))
        shapes.append(text(LEFT + length + 6, y + 14, bar.note))
    return shapes, bottom + 2 * LINE


def main() -> None:
    report = json.load(sys.stdin)
    scenes: list[Bar] = []
    arrays: list[Bar] = []
    for row in report["rows"]:
        ratio = row["peer_ms"] / row["ms"]
        if row["problem"] == "render":
            scenes.append(Bar(row["case"], ratio, f"{ratio:.3g}×"))
        else:
            arrays.append(Bar(f"{row['problem']} {row['case']}", ratio, f"{ratio:.2f}× {row['peer']}"))

    decades = Axis({10**power: f"{10**power}×" for power in range(4)}, lambda x: math.log10(x) / 3)
    linear = Axis({times: f"{times}×" for times in range(5)}, lambda x: x / 4)
    upper, middle = panel(0, f"Tuned renderer over the reference ({report['device']})", decades, scenes)
    lower, height = panel(middle, "Tuned kernels over their peers", linear, arrays)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}"')
    print(' font-family="sans-serif" font-size="12" fill="#1f2328">')
    print('<rect width="100%" height="100%" fill="white"/>', *upper, *lower, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
