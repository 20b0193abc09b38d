"""The order in which cases run, and the headings under which they are reported."""

from record import Record
from results import Result

OTHER_TOPIC = "Other work"
# Each lists modules of cases/. The CPU's come last, when nothing is compiling in the background.
TOPICS = {
    "Arrays": ("arrays", "maps", "layouts", "reductions"),
    "Matrix products": ("tensor_cores", "matmul"),
    "Tensors": ("tensors", "search", "attention", "convolutions"),
    "Models": ("models", "serving"),
    "Tables": ("order", "relational", "windows", "tpch", "tpch_suite"),
    "Text": ("text", "urls"),
    "Loading": ("files", "loading"),
    "Requests and transfers": ("latency", "transfers"),
    "First runs and replays": ("first_runs", "encoder", "sharing"),
    "Rendering": ("render",),
    "Python and Dask": ("python", "cluster"),
    "The CPU device": ("cpu",),
    "From what size a GPU pays": ("sweep",),
}
_MODULES = {module: topic for topic, modules in TOPICS.items() for module in modules}


def _module_of(case: str) -> str:
    return case.partition(".")[0]


def in_order(cases: list[str]) -> list[str]:
    places = {module: place for place, module in enumerate(_MODULES)}
    return sorted(cases, key=lambda case: places.get(_module_of(case), len(places)))


def by_topic(record: Record) -> dict[str, list[Result]]:
    found: dict[str, list[Result]] = {}
    for case in in_order(list(record.cases)):
        topic = _MODULES.get(_module_of(case), OTHER_TOPIC)
        found.setdefault(topic, []).extend(record.cases[case].results)
    return found
