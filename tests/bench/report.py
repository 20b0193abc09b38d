"""Results as text."""

from record import Record
from results import Result, duration_text

VERDICTS = {True: "met", False: "MISSED", None: "not measured"}
N_SLOWEST = 8


def own_text(result: Result) -> str:
    if result.error:
        return f"FAILED: {result.error}"
    return ", ".join(([duration_text(result.seconds)] if result.seconds else []) + result.details)


def peers_text(result: Result) -> str:
    return "; ".join(
        f"{name} {duration_text(seconds)} ({result.speed_ratio(name) or 0:.2f}x)"
        for name, seconds in result.peers.items()
    )


def as_line(result: Result) -> str:
    targets = "; ".join(f"{target.text}: {VERDICTS[target.met]}" for target in result.targets)
    cells = [f"{result.work:<46}", f"{own_text(result):<28}", peers_text(result)]
    return "  ".join([*cells, targets and f"[{targets}]"]).strip()


def summary(results: list[Result]) -> str:
    verdicts = [target.met for result in results for target in result.targets]
    counts = ", ".join(f"{verdicts.count(met)} {word.lower()}" for met, word in VERDICTS.items())
    return f"Targets: {counts}. Failed cases: {sum(bool(result.error) for result in results)}."


def wall_times(record: Record) -> str:
    times = sorted(((case.wall_s, name) for name, case in record.cases.items()), reverse=True)
    slowest = ", ".join(f"{name} {seconds:.1f} s" for seconds, name in times[:N_SLOWEST])
    return f"The cases took {sum(seconds for seconds, _ in times):.0f} s; the longest: {slowest}."
