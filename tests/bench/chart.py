"""An SVG chart of gpuc's speed beside what each target names, on a logarithmic scale.

A row shows the one of its targets that it comes closest to missing, or misses by the most.
"""

import math
from html import escape

from results import Result, Target

LOWEST, HIGHEST = 1 / 4, 64  # of the scale; a bar beyond it is cut short
MARGIN, LINE, BAR = 12, 17, 10
LABEL_END, PLOT_START, PLOT_END, WIDTH = 412, 420, 756, 1020
LONGEST_LABEL = 62
INK, FAINT, GRID, MET, MISSED = "#1f2328", "#59636e", "#d8dee4", "#2f74b5", "#cf3a1c"


def _slack(target: Target) -> float:
    if target.speed and target.least:
        return target.speed / target.least
    return math.inf if target.met else 1


def shown_target(result: Result) -> Target | None:
    """One with no speed is shown only if it is missed, and then with no bar."""
    targets = [target for target in result.targets if target.speed or target.met is False]
    return min(targets, key=_slack, default=None)


def _x(speed: float) -> float:
    share = math.log(min(max(speed, LOWEST), HIGHEST) / LOWEST, HIGHEST / LOWEST)
    return round(PLOT_START + share * (PLOT_END - PLOT_START), 1)


def _text(x: float, y: float, text: str, color: str = INK, style: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" fill="{color}"{style}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, color: str) -> str:
    """`y` is its middle."""
    place = f'x="{x:g}" y="{y - height / 2:g}"'
    return f'<rect {place} width="{width:g}" height="{height:g}" fill="{color}"/>'


def _speed_text(speed: float) -> str:
    return f"{speed:.2f}x" if speed < 10 else f"{speed:.0f}x"


def _row(y: float, work: str, target: Target) -> list[str]:
    label = work if len(work) <= LONGEST_LABEL else work[: LONGEST_LABEL - 1] + "…"
    color = INK if target.met else MISSED
    shapes = [_text(LABEL_END, y, label, color, ' text-anchor="end"')]
    if not (target.speed and target.least):
        return [*shapes, _text(PLOT_END + MARGIN, y, f"missed: {target.text}", color)]
    start, end = sorted((_x(1), _x(target.speed)))
    note = f"{_speed_text(target.speed)} {target.versus}{'' if target.met else ': missed'}"
    return [
        *shapes,
        _box(start, y, max(end - start, 1), BAR, MET if target.met else MISSED),
        _box(_x(target.least) - 1, y, 2, LINE - 3, INK),
        _text(PLOT_END + MARGIN, y, note, color),
    ]


def _topic(y: float, title: str, rows: list[tuple[str, Target]]) -> list[str]:
    shapes = [_text(MARGIN, y, title, INK, ' font-weight="bold"')]
    height = len(rows) * LINE
    for power in range(round(math.log2(LOWEST)), round(math.log2(HIGHEST)) + 1):
        x, name = _x(2.0**power), f"{2**power}x" if power >= 0 else f"1/{2**-power}"
        shapes.append(_text(x, y, name, FAINT, ' text-anchor="middle"'))
        shapes.append(_box(x - 0.5, y + (LINE + height) / 2, 1, height, GRID if power else FAINT))
    for number, (work, target) in enumerate(rows, start=1):
        shapes += _row(y + number * LINE, work, target)
    return shapes


def _legend(y: float) -> list[str]:
    shapes = []
    for x, width, height, color, name in (
        (PLOT_START, 20, BAR, MET, "met"),
        (PLOT_START + 80, 20, BAR, MISSED, "missed"),
        (PLOT_START + 180, 2, LINE - 3, INK, "target"),
    ):
        shapes += [_box(x, y, width, height, color), _text(x + width + 6, y, name)]
    return shapes


def as_svg(topics: dict[str, list[Result]], device: str) -> str:
    title = f"gpuc's speed relative to each peer or limit, on {device}. Right of 1x is faster."
    y = MARGIN + LINE / 2
    shapes = [_text(MARGIN, y, title, INK, ' font-weight="bold"'), *_legend(y + 1.5 * LINE)]
    y += 3 * LINE
    for topic, results in topics.items():
        rows = [(result.work, target) for result in results if (target := shown_target(result))]
        if rows:
            shapes += _topic(y, topic, rows)
            y += (len(rows) + 2) * LINE
    size = f'width="{WIDTH}" height="{y:g}" viewBox="0 0 {WIDTH} {y:g}"'
    font = 'font-family="Helvetica, Arial, sans-serif" font-size="12"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    background = _box(0, y / 2, WIDTH, y, "#ffffff")
    return "\n".join([opening, f"<title>{escape(title)}</title>", background, *shapes, "</svg>\n"])
