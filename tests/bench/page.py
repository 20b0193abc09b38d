"""Rewrites the generated part of a Markdown page, and the chart beside it."""

import re
from pathlib import Path

import chart
import report
from record import Record
from results import Result
from topics import by_topic

BEGIN, END = "<!-- begin: written by ./run bench --docs -->", "<!-- end -->"
VERDICTS = report.VERDICTS | {False: "**missed**"}


def _escape(text: str) -> str:
    return re.sub(r"([|*_<\\\[`])", r"\\\1", " ".join(text.split()))


def _table(results: list[Result]) -> list[str]:
    lines = ["| Work | gpuc | Peers | Target |", "|---|---|---|---|"]
    for result in results:
        own, peers = map(_escape, (report.own_text(result), report.peers_text(result)))
        targets = "; ".join(f"{_escape(it.text)}: {VERDICTS[it.met]}" for it in result.targets)
        lines.append(f"| {_escape(result.work)} | {own} | {peers} | {targets} |")
    return lines


def _generated(record: Record, chart_name: str) -> str:
    lines = [BEGIN, "", *(f"- {key}: {_escape(value)}" for key, value in record.setting.items())]
    lines += ["", report.summary(record.results), ""]
    lines += [f"![gpuc's speed relative to its peers, for each target]({chart_name})", ""]
    for topic, results in by_topic(record).items():
        lines += [f"## {topic}", "", *_table(results), ""]
    return "\n".join([*lines, END])


def surroundings(path: Path) -> tuple[str, str]:
    """What stays before and after the generated part. A page that has none gets it at its end."""
    text = path.read_text() if path.exists() else "# Performance\n"
    before, has_part, rest = text.partition(BEGIN)
    if not has_part:
        return text + "\n", "\n"
    if END not in rest:
        raise ValueError(f"{path} lacks the line {END}")
    return before, rest.partition(END)[2]


def write(path: Path, record: Record) -> None:
    before, after = surroundings(path)
    chart_path = path.with_suffix(".svg")
    chart_path.write_text(chart.as_svg(by_topic(record), record.setting["Device"]))
    path.write_text(before + _generated(record, chart_path.name) + after)
