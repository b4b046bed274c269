"""Results as Markdown tables and as SVG line plots."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777", "#000000"]
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 520, 20, 310


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    cells = [list(header)]
    for row in rows:
        cells.append([str(cell).replace("|", r"\|") for cell in row])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells]


def plot(series: Mapping[str, Sequence[tuple[float, float]]], x_title: str, y_title: str) -> str:
    points = [point for line in series.values() for point in line]
    most_x = max((x for x, _ in points), default=0) or 1
    most_y = max((y for _, y in points), default=0) or 1

    def at(x: float, y: float) -> tuple[float, float]:
        across = _LEFT + x / most_x * (_RIGHT - _LEFT)
        down = _BOTTOM - y / most_y * (_BOTTOM - _TOP)
        return round(across, 1), round(down, 1)

    def text(x: float, y: float, label: str, anchor: str = "middle", more: str = "") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {more}>{escape(label)}</text>'

    parts = ['<rect width="760" height="360" fill="white"/>', text(295, 352, x_title)]
    parts.append(text(-165, 14, y_title, more='transform="rotate(-90)"'))
    for quarter in range(5):
        x, y = at(most_x * quarter / 4, most_y * quarter / 4)
        parts.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#ddd"/>')
        parts.append(text(_LEFT - 6, y + 4, _tick(most_y * quarter / 4, most_y), "end"))
        parts.append(text(x, _BOTTOM + 18, _tick(most_x * quarter / 4, most_x)))
    for number, (name, line) in enumerate(series.items()):
        colour = _COLOURS[number % len(_COLOURS)]
        placed = [at(*point) for point in line]
        path = " ".join(f"{x},{y}" for x, y in placed)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        if placed:
            x, y = placed[-1]
            parts.append(f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>')
        parts.append(text(_RIGHT + 14, _TOP + 10 + 18 * number, name, "start", f'fill="{colour}"'))
    frame = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 360"'
    frame += ' font-family="sans-serif" font-size="12"'
    return "\n".join([f"<svg {frame}>", *parts, "</svg>\n"])


def _tick(value: float, most: float) -> str:
    return f"{value:,.0f}" if most >= 8 else f"{value:.2f}"
