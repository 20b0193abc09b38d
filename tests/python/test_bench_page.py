"""What `./run bench --docs` makes of saved figures."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

BENCH = Path(__file__).resolve().parents[1] / "bench"
SVG = "{http://www.w3.org/2000/svg}"


def row(work, speed):
    target = {"text": "0.9x Peer", "met": speed >= 0.9, "versus": "Peer", "speed": speed}
    peers = {"Peer": speed * 1e-3}
    return {"work": work, "seconds": 1e-3, "peers": peers, "targets": [target | {"least": 0.9}]}


def saved(path, cases, device="Card"):
    cases = {name: {"results": rows, "wall_s": 1} for name, rows in cases.items()}
    path.write_text(json.dumps({"setting": {"Device": device}, "cases": cases}))
    return path


def bench(page, *runs):
    command = [sys.executable, BENCH, "--docs", page, "--from-json", *runs]
    return subprocess.run(command, capture_output=True, text=True)


def test_only_the_generated_part_is_rewritten(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Before\n")
    first = saved(
        tmp_path / "1.json", {"order.a": [row("sort", 0.5)], "arrays.a": [row("a*a | b", 2)]}
    )
    assert bench(page, first).returncode == 0
    text = page.read_text() + "After\n"
    assert text.startswith("# Before\n")
    assert text.index("## Arrays") < text.index("## Tables")
    assert "| a\\*a \\| b | 1 ms | Peer 2 ms (2.00x) | 0.9x Peer: met |" in text
    assert "| sort | 1 ms | Peer 500 µs (0.50x) | 0.9x Peer: **missed** |" in text

    page.write_text(text)
    assert bench(page, first).returncode == 0
    assert page.read_text() == text
    second = saved(tmp_path / "2.json", {"order.a": [row("sort", 1)]})
    assert bench(page, first, second).returncode == 0
    assert "Targets: 2 met, 0 missed" in page.read_text()
    assert page.read_text().endswith("-->\nAfter\n")


def test_the_chart_is_logarithmic_and_shows_every_miss(tmp_path):
    unfused = row("unfused", 2)
    unfused["targets"].append({"text": "one kernel", "met": False})
    rows = [row("x < 1", 0.5), row("twice", 2), row("four times", 4), unfused]
    assert bench(tmp_path / "p.md", saved(tmp_path / "1.json", {"new.a": rows})).returncode == 0
    chart = ElementTree.parse(tmp_path / "p.svg")
    texts = [text.text for text in chart.iter(SVG + "text")]
    assert {"x < 1", "0.50x Peer: missed", "4.00x Peer", "missed: one kernel"} <= set(texts)
    bars = [rect for rect in chart.iter(SVG + "rect") if rect.get("height") == "10"][-3:]
    half, twice, four = (float(bar.get("width")) for bar in bars)
    assert half == pytest.approx(twice, abs=0.2)
    assert four == pytest.approx(2 * twice, abs=0.2)
    assert bars[0].get("fill") != bars[1].get("fill")


def test_runs_that_do_not_fit_are_refused(tmp_path):
    page, first = tmp_path / "page.md", saved(tmp_path / "1.json", {})
    assert "another setting" in bench(page, first, saved(tmp_path / "2.json", {}, "Other")).stderr
    first.write_text("[]")
    assert "is not what --json writes" in bench(page, first).stderr
    assert not page.exists()
