"""The closing lines of `./run test` and `./run conformance`."""

import json
import os
import subprocess
import sys

from conftest import ROOT


def test_skips_for_want_of_the_public_data_are_counted_apart(tmp_path):
    def without_data(*command):
        environment = os.environ | {"GPUC_TEST_DATA": str(tmp_path)}
        ended = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return {"result": "OK", "stdout": ended.stdout, "stderr": ended.stderr}

    arrow = ROOT / "tests/python/pytest.sh", "tests/python/test_files.py", "-k", "integration"
    libcheck = "SKIP a: no public data at b\nSKIP c: not root\nChecks: 6, Failures: 1, Errors: 0"
    programs = [
        without_data(*arrow),  # once for Arrow's files, and once for its streams
        {"result": "FAIL", "stdout": libcheck},
        {"result": "SKIP", "stdout": "SKIP there is no GPU"},
    ]
    log = tmp_path / "testlog.json"
    log.write_text("\n".join(map(json.dumps, programs)))
    printed = subprocess.check_output(
        [sys.executable, ROOT / "tests/scripts/count.py", log], text=True
    )
    skips, totals = printed.splitlines()
    assert skips.startswith("Skipped: 3 for want of the public data")
    assert skips.endswith(", 2 for other reasons")
    assert totals == "3 passed, 1 failed, 5 skipped"
