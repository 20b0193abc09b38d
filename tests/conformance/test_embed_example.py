"""The example that embeds a column, with the real model."""

import os
import subprocess
import sys
from pathlib import Path

from conftest import BUILD, ROOT

NOTES = """year,note
2019,The train to Oslo leaves at nine
2021,"Knead the dough, then let it rise for an hour"
2018,Bake the loaf until its crust is brown
2022,
2023,Interest rates rose again this quarter
"""


def test_a_question_finds_the_nearest_row_that_passes_the_filter(tmp_path):
    (tmp_path / "notes.csv").write_text(NOTES)
    folders = BUILD / "daemon/server", BUILD / "client/cli", Path(sys.executable).parent
    environment = os.environ | {
        "PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]]),
        "QUESTION": "How do I make bread?",
        "WHERE": "docs.year >= 2019",
    }
    examples = ROOT / "docs/examples"
    command = [examples / "with-daemon", examples / "embed.sh", "notes.csv"]
    lines = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).splitlines()
    best = lines[lines.index("score,row,text") + 1]
    assert best.endswith(',1,"Knead the dough, then let it rise for an hour"')
