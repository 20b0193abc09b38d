"""Prints 'N passed, N failed, N skipped' for the meson test logs (testlog.json) that it is given.

Meson counts programs; this counts the libcheck and pytest tests inside them. libcheck has no skips,
so a test that cannot run prints a line that begins with SKIP, and passes. The skips for want of
the public data print such a line under pytest too, and are also counted apart.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

TOTALS = re.compile(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)")
SKIP = re.compile(r"^SKIP ", re.MULTILINE)
NO_DATA = re.compile(r"^SKIP .*: no public data at ", re.MULTILINE)
PYTEST_SUMMARY = re.compile(r"^\d+ (?:passed|failed|skipped|error).* in [\d.]+s", re.MULTILINE)


def count_pytest(result: str, summary: str) -> Counter[str]:
    found = Counter({word: int(count) for count, word in re.findall(r"(\d+) (\w+)", summary)})
    failed = max(found["failed"] + found["error"] + found["errors"], int(result != "OK"))
    return Counter(passed=found["passed"], failed=failed, skipped=found["skipped"])


def count_program(result: str, output: str) -> Counter[str]:
    if summary := PYTEST_SUMMARY.search(output):
        return count_pytest(result, summary[0])
    totals = TOTALS.findall(output)  # one for each process
    if not totals:
        return Counter([{"OK": "passed", "SKIP": "skipped"}.get(result, "failed")])
    checks, failures, errors = (sum(map(int, column)) for column in zip(*totals, strict=True))
    passed = checks - failures - errors
    skipped = min(passed, len(SKIP.findall(output)))
    # A program can fail after its tests have passed, as when it leaks.
    failed = max(failures + errors, int(result not in ("OK", "SKIP")))
    return Counter(passed=passed - skipped, failed=failed, skipped=skipped)


def main(logs: list[Path]) -> None:
    counts: Counter[str] = Counter()
    for log in filter(Path.exists, logs):
        for line in log.read_text().splitlines():
            program = json.loads(line)
            output = program.get("stdout", "") + "\n" + program.get("stderr", "")
            found = count_program(program["result"], output)
            counts += found
            counts["no data"] += min(found["skipped"], len(NO_DATA.findall(output)))
    print(
        f"Skipped: {counts['no data']} for want of the public data"
        f' (see "Public data" in docs/internals/development.md),'
        f" {counts['skipped'] - counts['no data']} for other reasons"
    )
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
