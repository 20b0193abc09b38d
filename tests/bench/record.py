"""All that a run of the benchmarks found, and its form as JSON."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from results import Result, Target


@dataclass
class CaseRecord:
    results: list[Result]
    wall_s: float  # with its set-up, its compiles and its peers


@dataclass
class Record:
    setting: dict[str, str]
    cases: dict[str, CaseRecord] = field(default_factory=dict)  # by name

    @property
    def results(self) -> list[Result]:
        return [result for case in self.cases.values() for result in case.results]

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def _result_from(fields: dict[str, Any]) -> Result:
    return replace(Result(**fields), targets=[Target(**target) for target in fields["targets"]])


def _read_one(path: Path) -> Record:
    try:
        document = json.loads(path.read_text())
        cases = {
            name: CaseRecord([_result_from(each) for each in case["results"]], case["wall_s"])
            for name, case in document["cases"].items()
        }
        return Record(dict(document["setting"]), cases)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is not what --json writes: {error!r}") from error


def read_record(paths: list[Path]) -> Record:
    """Joins runs that were made in the same setting. A later one's case replaces an earlier's."""
    record, *others = map(_read_one, paths)
    for path, other in zip(paths[1:], others, strict=True):
        if other.setting != record.setting:
            raise ValueError(f"{path} has another setting than {paths[0]}: {other.setting}")
        record.cases |= other.cases
    return record
