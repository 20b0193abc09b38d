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
import time
from pathlib import Path

import page
import report
import warm_up
from daemons import Build
from harness import CASES, Bench
from record import CaseRecord, Record, read_record
from topics import in_order

HERE = Path(__file__).resolve().parent
PACKAGE = HERE.parents[1] / "client/python"
SHARED = HERE.parents[2] / "shared"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="run those whose names contain one of these")
    add("--list", action="store_true", help="print the cases' names")
    add("--device", default="auto", help="the daemon's --device")
    add("--shrink", type=int, metavar="N", help="divide the work by 2^N (0 on a GPU, else 6)")
    add("--no-peers", action="store_true", help="time gpuc alone")
    add("--limit", type=float, default=60, metavar="SECONDS", help="for each case (60)")
    add("--shared", type=Path, default=SHARED, metavar="FOLDER", help="holds data/ and jobs/")
    add("--spot", type=Path, metavar="FOLDER", help="holds the Spot mesh, if --shared does not")
    add("--docs", type=Path, metavar="FILE.md", help="rewrite its tables, and FILE.svg beside it")
    add("--json", type=Path, metavar="FILE", help="also write every figure")
    add("--from-json", type=Path, nargs="+", metavar="FILE", help="report those runs; time nothing")
    add("--bin-dir", type=Path, default=HERE.parents[1] / "build", help="holds the programs")
    add("--lib-dir", type=Path, help="holds libgpuc, _gpuc and perhaps peers (--bin-dir)")
    add("--package-dir", type=Path, help="holds gpuc/ (--bin-dir if it does, else this tree's)")
    add("--timer-dir", type=Path, help="holds gpuc-latency and its kin (--bin-dir)")
    arguments = parser.parse_args()
    arguments.spot = arguments.spot or arguments.shared / "data/meshes/spot"
    if arguments.from_json and (arguments.cases or arguments.json):
        parser.error("--from-json takes no cases and no --json")
    for part in arguments.cases:
        if not any(part in name for name in CASES):
            parser.error(f"no case's name contains '{part}'; see --list")
    return arguments


def describe_setting(bench: Bench) -> dict[str, str]:
    return {
        "Device": f"{bench.device.model}, driver {bench.device.driver}",
        "CPU threads": str(os.cpu_count()),
        "Peers": ", ".join(f"{peer.name} {peer.version}" for peer in bench.peers.values())
        or "none",
        "Sizes": f"1/{2**bench.shrink} of the full work" if bench.shrink else "full",
    }


def prepare(bench: Bench, names: list[str], arguments: argparse.Namespace) -> dict[str, str]:
    """Gives the setting. Finding that imports the peers, so kernels are compiled meanwhile."""
    build = bench.build
    flags = [*build.flags(), f"--device={arguments.device}", f"--spot={arguments.spot}"]
    cub_dir = build.lib_dir if bench.with_peers else None
    with warm_up.meanwhile(names if bench.targets_apply else [], flags, cub_dir):
        return describe_setting(bench)


def run_case(bench: Bench, name: str, limit_s: float) -> CaseRecord:
    started, results = time.perf_counter(), []
    for result in bench.run(name, limit_s):
        if not bench.targets_apply:
            result.targets.clear()
        results.append(result)
        print(report.as_line(result), flush=True)
    wall_s = time.perf_counter() - started
    print(f"    ({name} took {wall_s:.1f} s)", flush=True)
    return CaseRecord(results, wall_s)


def run_cases(bench: Bench, names: list[str], arguments: argparse.Namespace) -> Record:
    record = Record(prepare(bench, names, arguments))
    print(*(f"{key}: {value}" for key, value in record.setting.items()), "", sep="\n")
    for name in names:
        record.cases[name] = run_case(bench, name, arguments.limit)
        if arguments.json:  # after each case, so that a run that is cut short keeps what it found
            record.write(arguments.json)
    return record


def choose_build(arguments: argparse.Namespace) -> Build:
    bin_dir = arguments.bin_dir
    package_dir = arguments.package_dir or (bin_dir if (bin_dir / "gpuc").is_dir() else PACKAGE)
    return Build(bin_dir, arguments.lib_dir or bin_dir, package_dir, arguments.timer_dir or bin_dir)


def measure_all(names: list[str], arguments: argparse.Namespace) -> Record:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the daemons are stopped
    build = choose_build(arguments)
    build.activate()
    print(f"Timing {build.program('gpucd')}, with the Python package in {build.package_dir}")
    bench = Bench(
        build,
        arguments.device,
        arguments.shrink,
        not arguments.no_peers,
        arguments.shared,
        arguments.spot,
    )
    try:
        return run_cases(bench, names, arguments)
    finally:
        bench.close()


def main() -> int:
    for module in pkgutil.iter_modules([str(HERE / "cases")]):
        importlib.import_module("cases." + module.name)
    arguments = parse_arguments()
    parts = arguments.cases or [""]
    names = in_order([name for name in CASES if any(part in name for part in parts)])
    if arguments.list:
        print(*names, sep="\n")
        return 0

    if arguments.docs:
        page.surroundings(arguments.docs)  # a mistake there should not wait for the run's end
    if arguments.from_json:
        record = read_record(arguments.from_json)
        print(*map(report.as_line, record.results), sep="\n")
    else:
        record = measure_all(names, arguments)
    if arguments.docs:
        page.write(arguments.docs, record)
    print("", report.wall_times(record), report.summary(record.results), sep="\n")
    return int(any(result.error for result in record.results))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError) as error:
        sys.exit(f"bench: {error}")
