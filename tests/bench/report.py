"""Results as lines for a terminal, as a Markdown table and as JSON."""

import json
from dataclasses import asdict

from results import Result, duration_text

VERDICTS = {True: "met", False: "MISSED", None: "not measured"}


def _cells(result: Result) -> tuple[str, str, str]:
    if result.error:
        return f"FAILED: {result.error}", "", ""
    own = [duration_text(result.seconds)] if result.seconds else []
    peers = [
        f"{name} {duration_text(seconds)} ({result.speed_ratio(name) or 0:.2f}x)"
        for name, seconds in result.peers.items()
    ]
    targets = [f"{target.text}: {VERDICTS[target.met]}" for target in result.targets]
    return ", ".join(own + result.details), "; ".join(peers), "; ".join(targets)


def as_line(result: Result) -> str:
    own, peers, targets = _cells(result)
    return "  ".join(
        [f"{result.work:<46}", f"{own:<28}", peers, targets and f"[{targets}]"]
    ).strip()


def summary(results: list[Result]) -> str:
    verdicts = [target.met for result in results for target in result.targets]
    counts = ", ".join(f"{verdicts.count(met)} {word.lower()}" for met, word in VERDICTS.items())
    return f"Targets: {counts}. Failed cases: {sum(bool(result.error) for result in results)}."


def as_markdown(setting: dict[str, str], results: list[Result]) -> str:
    lines = [f"- {key}: {value}" for key, value in setting.items()]
    lines += ["", "| Work | gpuc | Peers (gpuc's relative speed) | Target |", "|---|---|---|---|"]
    for result in results:
        cells = (" ".join(cell.split()) for cell in (f"`{result.work}`", *_cells(result)))
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


def as_json(setting: dict[str, str], results: list[Result]) -> str:
    document = {"setting": setting, "results": [asdict(result) for result in results]}
    return json.dumps(document, indent=1) + "\n"
