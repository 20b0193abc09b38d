"""Times gpuc through its socket, beside each peer that is installed, and checks every answer.

A ratio above 1 means that gpuc is faster. Targets are stated for a GPU at full size, and are shown
only there. The exit status is 1 if a case failed; a missed target is only reported.
"""

import argparse
import importlib
import os
import pkgutil
import signal
import sys
from pathlib import Path

import report
from daemons import Build
from harness import CASES, Bench
from library import GpucError
from results import Result

HERE = Path(__file__).resolve().parent
SPOT = HERE.parents[2] / "shared/data/meshes/spot"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="run those whose names contain one of these")
    add("--list", action="store_true", help="print the cases' names")
    add("--device", default="auto", help="the daemon's --device")
    add("--shrink", type=int, metavar="N", help="divide the work by 2^N (0 on a GPU, else 6)")
    add("--no-peers", action="store_true", help="time gpuc alone")
    add("--limit", type=float, default=60, metavar="SECONDS", help="for each case (60)")
    add("--spot", type=Path, default=SPOT, metavar="FOLDER", help="holds the Spot mesh")
    add("--markdown", type=Path, metavar="FILE", help="also write a table")
    add("--json", type=Path, metavar="FILE", help="also write every figure")
    add("--bin-dir", type=Path, default=HERE.parents[1] / "build", help="holds the programs")
    add("--lib-dir", type=Path, help="holds libgpuc, and perhaps peers (--bin-dir)")
    arguments = parser.parse_args()
    for part in arguments.cases:
        if not any(part in name for name in CASES):
            parser.error(f"no case's name contains '{part}'; see --list")
    return arguments


def describe_setting(bench: Bench) -> dict[str, str]:
    return {
        "Device": f"{bench.device.name}, {bench.device.model}, driver {bench.device.driver}",
        "CPU threads": str(os.cpu_count()),
        "Peers": ", ".join(f"{peer.name} {peer.version}" for peer in bench.peers.values())
        or "none",
        "Sizes": f"1/{2**bench.shrink} of the full work" if bench.shrink else "full",
    }


def run_cases(bench: Bench, names: list[str], arguments: argparse.Namespace) -> list[Result]:
    setting = describe_setting(bench)
    print(*(f"{key}: {value}" for key, value in setting.items()), "", sep="\n")
    results = []
    for name in names:
        for result in bench.run(name, arguments.limit):
            if not bench.targets_apply:
                result.targets.clear()
            results.append(result)
            print(report.as_line(result), flush=True)
        # After each case, so that a run that is cut short keeps what it found.
        if arguments.markdown:
            arguments.markdown.write_text(report.as_markdown(setting, results))
        if arguments.json:
            arguments.json.write_text(report.as_json(setting, results))
    return results


def main() -> int:
    for module in pkgutil.iter_modules([str(HERE / "cases")]):
        importlib.import_module("cases." + module.name)
    arguments = parse_arguments()
    names = [name for name in CASES if any(part in name for part in arguments.cases or [""])]
    if arguments.list:
        print(*names, sep="\n")
        return 0

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the daemons are stopped
    build = Build(arguments.bin_dir, arguments.lib_dir or arguments.bin_dir)
    bench = Bench(build, arguments.device, arguments.shrink, not arguments.no_peers, arguments.spot)
    try:
        results = run_cases(bench, names, arguments)
    finally:
        bench.close()
    print("", report.summary(results), sep="\n")
    return int(any(result.error for result in results))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (GpucError, OSError) as error:
        sys.exit(f"bench: {error}")
