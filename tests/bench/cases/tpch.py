"""TPC-H queries 1, 3 and 6, as docs/examples has them, beside pyarrow on all cores.

Each answer is checked against a pipeline that gets it without grouping or joining.
"""

import importlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from harness import Bench, case, check, measure, optional
from hints import HostArray
from results import Result

EXAMPLES = Path(__file__).resolve().parents[3] / "docs" / "examples"
FULL_ORDERS = 15_000_000
PRICES = ["quantity", "extendedprice", "discount", "tax"]
FLAGS = ["returnflag", "linestatus"]

CHARGES = """
    let l = lineitem[lineitem.shipdate <= date("1998-09-02")]
    let charge = l.extendedprice * (1 - l.discount) * (1 + l.tax)
    let open = l.linestatus == "O"
    [sum(charge[l.returnflag == "A"]), sum(charge[l.returnflag == "N" and not open]),
     sum(charge[open]), sum(charge[l.returnflag == "R"])]"""
PRIORITIES = """
    let l = lineitem
    let day = date("1995-03-15")
    let revenue = where(l.shipdate > day, l.extendedprice * (1 - l.discount), 0)
    let wanted = orders.orderdate < day and customer.mktsegment[orders.custkey - 1] == "BUILDING"
    topk(sum(reshape(revenue, [-1, 4]), axis=1), 10, mask=wanted).value"""
FORECAST = """
    let l = lineitem
    let chosen = year(l.shipdate) == 1994 and abs(l.discount - 0.06) < 0.011 and l.quantity < 24
    sum(where(chosen, l.extendedprice * l.discount, 0))"""


def arrow_lineitem(bench: Bench, arrow: Any) -> Any:
    """The columns in the forms that gpuc has them: texts as codes, and days as 32 bits."""
    columns = {name: bench.conn.eval(f"lineitem.{name}") for name in PRICES}
    days = bench.conn.eval('cast(lineitem.shipdate - date("1970-01-01"), i32)')
    columns["shipdate"] = arrow.array(days).view(arrow.date32())
    for name, texts in zip(FLAGS, ["ANR", "FO"], strict=True):
        code = " + ".join(f'cast(lineitem.{name} > "{text}", i32)' for text in texts)
        columns[name] = arrow.DictionaryArray.from_arrays(bench.conn.eval(code), list(texts))
    return arrow.table(columns)


def arrow_plan(table: Any, keep: Any, columns: dict[str, Any], totals: Any, keys: list[str]) -> Any:
    """Filters, computes and aggregates as one streaming plan, which is pyarrow at its fastest."""
    acero = importlib.import_module("pyarrow.acero")
    stages = [
        ("table_source", acero.TableSourceNodeOptions(table)),
        ("filter", acero.FilterNodeOptions(keep)),
        ("project", acero.ProjectNodeOptions(list(columns.values()), list(columns))),
        ("aggregate", acero.AggregateNodeOptions(totals, keys=keys)),
    ]
    return acero.Declaration.from_sequence([acero.Declaration(*it) for it in stages]).to_table()


def day(text: str) -> Any:
    return np.datetime64(text).item()


def arrow_summary(field: Any, table: Any) -> HostArray:
    columns = {name: field(name) for name in FLAGS + PRICES}
    columns["discounted"] = field("extendedprice") * (field("discount") * -1 + 1)
    columns["charge"] = columns["discounted"] * (field("tax") + 1)
    totals: list[Any] = [([], "hash_count_all", None, "count")]
    for name in "quantity", "extendedprice", "discounted", "charge":
        totals.append((name, "hash_sum", None, f"sum_{name}"))
    for name in "quantity", "extendedprice", "discount":
        totals.append((name, "hash_mean", None, f"mean_{name}"))
    rows = arrow_plan(table, field("shipdate") <= day("1998-09-02"), columns, totals, FLAGS)
    in_order = sorted(rows.to_pylist(), key=lambda row: [row[name] for name in FLAGS])
    return np.array([row["sum_charge"] for row in in_order])


def arrow_forecast(field: Any, table: Any) -> HostArray:
    keep = (field("shipdate") >= day("1994-01-01")) & (field("shipdate") < day("1995-01-01"))
    keep &= (field("discount") >= 0.05) & (field("discount") <= 0.07) & (field("quantity") < 24)
    columns = {"revenue": field("extendedprice") * field("discount")}
    rows = arrow_plan(table, keep, columns, [("revenue", "sum", None, "total")], [])
    return np.array(rows["total"][0].as_py())


def time_query(bench: Bench, title: str, query: str, column: str, expected: HostArray) -> Result:
    check("gpuc", bench.conn.eval(query + column), expected, 1e-9)
    return Result(f"TPC-H {title}, {4 * bench.length(FULL_ORDERS):,} rows", bench.time(query))


def time_arrow(work: Callable[[Any, Any], HostArray], table: Any, expected: HostArray) -> float:
    field = importlib.import_module("pyarrow.compute").field
    check("pyarrow", work(field, table), expected, 1e-9)
    return measure(lambda: work(field, table))


@case
def queries(bench: Bench) -> Iterator[Result]:
    orders = bench.length(FULL_ORDERS)
    bench.conn.run(f"let n_orders = {orders}\n" + (EXAMPLES / "tpch-data.gpc").read_text())
    bench.conn.run((EXAMPLES / "tpch.gpc").read_text())
    charges, priorities, revenue = map(bench.conn.eval, [CHARGES, PRIORITIES, FORECAST])

    summary = time_query(bench, "1", "pricing_summary()", ".sum_charge", charges)
    priority = time_query(bench, "3", "shipping_priority()", ".revenue", priorities)
    forecast = time_query(bench, "6", "forecast_revenue()", "", revenue)
    if bench.peers:
        with optional("pyarrow"):
            table = arrow_lineitem(bench, importlib.import_module("pyarrow"))
            summary.peers["pyarrow"] = time_arrow(arrow_summary, table, charges)
            forecast.peers["pyarrow"] = time_arrow(arrow_forecast, table, revenue)

    yield summary.with_rate(44 * 4 * orders / 1e9, "GB/s").expect_ratio("pyarrow", 50)
    yield priority
    # A reduction is one launch over the rows, and one more that joins its parts.
    forecast.expect("one pass", bench.launches("forecast_revenue()") <= 2)
    yield forecast.with_rate(28 * 4 * orders / 1e9, "GB/s").expect_ratio("pyarrow", 50)
