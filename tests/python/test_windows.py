"""Window functions, and the aggregates that pick a row or take two columns, against DuckDB."""

import math
import random

import numpy as np
import pyarrow as pa
import pytest

import gpuc
from oracle import SEEDS, VALUES, assert_same, duck, random_table

# Either side of each size at which a frame is put together in another way.
SIZES = [300, 0, 70, 1, 9, 600]
KEYS = list(VALUES)

# Each call without its closing bracket, and DuckDB's with {} for its window.
AGGREGATES = {
    "count(": "count(*) {}",
    "count(t.text": "count(text) {}",
    "sum(t.wide": "coalesce(sum(wide) {}, 0)",
    "sum(t.real": "coalesce(sum(real) {}, 0)",
    "sum(t.odd": "coalesce(sum(odd) {}, 0)",
    "sum(t.real, where=t.flag": "coalesce(sum(real) filter (flag) {}, 0)",
    "sum(t.money": "coalesce(sum(money) {}, 0)",
    "sum(t.huge": "coalesce(sum(huge) {}, 0)",
    "mean(t.money": "avg(money) {}",
    "min(t.huge": "min(huge) {}",
    "max(t.span": "max(span) {}",
    "max(t.essay": "max(essay) {}",
    "std(t.money": "stddev_pop(money) {}",
    "count_distinct(t.huge": "count(distinct huge) {}",
    "count_distinct(t.essay": "count(distinct essay) {}",
    "prod(sign(t.real) + 0.5": "coalesce(product(sign(real) + 0.5) {}, 1)",
    "mean(t.wide": "avg(wide) {}",
    "mean(t.real": "avg(real) {}",
    "min(t.text": "min(text) {}",
    "max(t.day": "max(day) {}",
    "min(t.small": "min(small) {}",
    "max(t.real": "max(real) {}",
    "any(t.flag": "coalesce(bool_or(flag) {}, false)",
    "all(t.flag": "coalesce(bool_and(flag) {}, true)",
    "var(t.real": "var_pop(real) {}",
    "std(t.whole": "stddev_pop(whole) {}",
    "count_distinct(t.text": "count(distinct text) {}",
    "count_distinct(t.real": "count(distinct real) {}",
    "median(t.whole": "median(whole) {}",
    "quantile(t.real, 0.3": "quantile_cont(real, 0.3) {}",
    "covar(t.real, t.whole": "covar_pop(real, whole) {}",
    "corr(t.real, t.whole": "corr(real, whole) {}",
    "arg_min(t.real, t.real": "min(real) {}",
    "arg_max(t.odd, t.odd": "max(odd) {}",
    "arg_min(t.text, (t.id * 7919) % 601": "arg_min(text, (id * 7919) % 601) {}",
    "arg_max(t.stamp, (t.id * 7919) % 601": "arg_max(stamp, (id * 7919) % 601) {}",
}
IN_ORDER = {
    "first(t.text": "first_value(text ignore nulls) {}",
    "last(t.real": "last_value(real ignore nulls) {}",
    "first(t.day, skip_nulls=false": "first_value(day) {}",
    "last(t.flag, skip_nulls=false": "last_value(flag) {}",
}


class Window:
    """Random keys, as gpuc's arguments and as SQL."""

    def __init__(self, rng, order=None):
        self.partition = rng.sample(rng.choice([["flag", "text"], KEYS]), rng.choice([0, 1, 1, 2]))
        self.order = rng.sample(KEYS, rng.choice([0, 1, 1, 2])) if order is None else order
        self.descending = [rng.random() < 0.5 for _ in self.order]

    def arguments(self):
        text = f"partition={self.partition}, order={self.order}, descending={self.descending}"
        return text.replace("'", '"').lower()

    def sql(self, frame="", breaks_ties=True):
        pairs = zip(self.order, self.descending, strict=True)
        order = [f"{key} {'desc' if down else 'asc'} nulls last" for key, down in pairs]
        order += ["id"] * breaks_ties
        partition = "partition by " + ", ".join(self.partition) if self.partition else ""
        return f"over ({partition} {'order by ' if order else ''}{', '.join(order)} {frame})"


def check(conn, table, window, columns):
    """`columns` has DuckDB's expression for each of gpuc's."""
    ours = ", ".join(f"c{i}={call}" for i, call in enumerate(columns))
    theirs = ", ".join(f'{sql} as "c{i}"' for i, sql in enumerate(columns.values()))
    text = f"window(t, {window.arguments()}, {ours})"
    expected = duck(f"select id, {theirs} from t order by id", t=table)
    assert_same(conn.eval(text, t=table), expected, text)


def frame_sql(unit, bounds, spell=str):
    ends = []
    for bound, side in zip(bounds, ("preceding", "following"), strict=True):
        if bound is None or bound == 0:
            ends.append("current row" if bound == 0 else f"unbounded {side}")
        else:
            ends.append(f"{spell(abs(bound))} {'preceding' if bound < 0 else 'following'}")
    return f"{unit} between {ends[0]} and {ends[1]}"


def framed(calls, option, over):
    option = option.replace("None", "null")
    return {
        f"{call}{'' if call.endswith('(') else ', '}{option})": sql.format(over)
        for call, sql in calls.items()
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_ranks_and_shifts(oracle_conn, seed):
    rng = random.Random(seed)
    table = random_table(rng, SIZES[seed % len(SIZES)])
    for _ in range(4):
        window = Window(rng)
        peers, total = window.sql(breaks_ties=False), window.sql()
        n = rng.choice([1, 2, 7, 1000])
        ranks = ("rank()", "dense_rank()", "percent_rank()", "cume_dist()")
        columns = {call: f"{call} {peers}" for call in ranks} | {
            "row_number()": f"row_number() {total}",
            f"ntile({n})": f"ntile({n}) {total}",
            "lag(t.text)": f"lag(text) {total}",
            f"lead(t.real, {n})": f"lead(real, {n}) {total}",
            f'lag(t.text, {n}, "none")': f"lag(text, {n}, 'none') {total}",
            "lead(t.whole, -2, default=t.small)": f"lead(whole, -2, small) {total}",
            "lag(t.huge, default=t.whole)": f"lag(huge, 1, whole) {total}",
            'lead(t.essay, default="end")': f"lead(essay, 1, 'end') {total}",
            "cumsum(t.real)": f"sum(real) {total} + real * 0",
            "t.real - lag(t.real)": f"real - lag(real) {total}",
        }
        check(oracle_conn, table, window, columns)


@pytest.mark.parametrize("seed", SEEDS)
def test_aggregates_of_partitions_and_of_rows(oracle_conn, seed):
    rng = random.Random(seed)
    table = random_table(rng, SIZES[seed % len(SIZES)])
    reach = [1, 2, 5, 31, 64, 130, 10**6]
    frames = [[None, None], rng.choice([[None, 0], [-1, None], [None, -2], [2, 1]])]
    frames.append(sorted(rng.choice([-1, 1, -1]) * rng.choice([0, *reach]) for _ in range(2)))
    frames.append([-rng.choice(reach), rng.choice([0, *reach])])
    for bounds in frames:
        window = Window(rng)
        over = window.sql(frame_sql("rows", bounds))
        check(oracle_conn, table, window, framed(AGGREGATES | IN_ORDER, f"rows={bounds}", over))


@pytest.mark.parametrize("seed", SEEDS)
def test_frames_by_range(oracle_conn, seed):
    rng = random.Random(seed)
    table = random_table(rng, SIZES[seed % len(SIZES)])
    calls = {call: AGGREGATES[call] for call in ("count(", "sum(t.real", "min(t.text")}
    keys = {
        "whole": (1, str),
        "wide": (2**39, str),
        "money": (0.25, lambda n: f"{n}::decimal(9, 2)"),
        "huge": (1, str),
        "real": (0.25, lambda n: f"{n}::double"),
        "odd": (0.5, lambda n: f"{n}::double"),
        "day": (1, lambda n: f"interval {n} days"),
        "stamp": (1_800_000_000, lambda n: f"to_microseconds({n})"),
    }
    for key, (unit, spell) in keys.items():
        window, columns = Window(rng, [key]), {}
        for _ in range(3):
            ends = sorted(rng.randint(-4, 4) * unit for _ in range(2))
            bounds = [None if rng.random() < 0.2 else end for end in ends]
            over = window.sql(frame_sql("range", bounds, spell), breaks_ties=False)
            columns |= framed(calls, f"range={bounds}", over)
        check(oracle_conn, table, window, columns)
    window = Window(rng)
    over = window.sql(frame_sql("range", [None, 0]), breaks_ties=False)
    check(oracle_conn, table, window, framed(calls, "range=[null, 0]", over))


@pytest.mark.parametrize("seed", SEEDS)
def test_picks_and_covariances_of_groups_and_of_columns(oracle_conn, seed):
    rng = random.Random(seed)
    table = random_table(rng, SIZES[seed % len(SIZES)])
    calls = {
        "first(t.text)": "any_value(text order by id)",
        "last(t.real)": "any_value(real order by id desc)",
        "first(t.day, skip_nulls=false)": "first(day order by id)",
        "last(t.text, where=t.flag, skip_nulls=false)": "last(text order by id) filter (flag)",
        "arg_min(t.id, t.text)": "first(id order by text, id) filter (text is not null)",
        "arg_max(t.id, t.odd)": "first(id order by odd desc, id) filter (odd is not null)",
        "arg_max(t.id, t.huge)": "first(id order by huge desc, id) filter (huge is not null)",
        "arg_min(t.id, t.essay)": "first(id order by essay, id) filter (essay is not null)",
        "arg_max(t.text, -t.id)": "arg_max(text, -id)",
        "arg_min(t.text, t.id, skip_nulls=false)": "arg_min_null(text, id)",
        "covar(t.real, t.whole)": "covar_pop(real, whole)",
        "corr(t.real, t.small)": "corr(real, small)",
    }
    ours = ", ".join(f"c{i}={call}" for i, call in enumerate(calls))
    theirs = ", ".join(f"{sql} as c{i}" for i, sql in enumerate(calls.values()))
    for kept in ("id >= 0", "whole > 0", "id < 0"):
        start = f"let t = source[source.{kept}]; "
        expected = duck(f"select {theirs} from t where {kept}", t=table)
        assert_same(oracle_conn.eval(f"{start} table({ours})", source=table), expected, kept)
        key = rng.choice(KEYS)
        query = f"select {theirs} from t where {kept} group by {key} order by {key} nulls last"
        answer = oracle_conn.eval(f"{start} group_by(t.{key}, {ours})", source=table)
        assert_same(answer, duck(query, t=table), (kept, key))


@pytest.mark.parametrize("width", [3, 100, 700])
def test_a_frame_is_untouched_by_values_outside_it(oracle_conn, width):
    x = np.random.default_rng(width).random(3000)
    x[[10, 800, 1600]] = 1e300, math.nan, math.inf
    text = f"window(table(x=x), rows=[{1 - width}, 0], total=sum(x), spread=var(x + 1e12))"
    answer = oracle_conn.eval(text, x=x)
    frames = [x[max(0, i + 1 - width) : i + 1] for i in range(len(x))]
    np.testing.assert_allclose(answer["total"], list(map(math.fsum, frames)), rtol=1e-15)
    is_plain = np.array([frame.max() < 1 for frame in frames])
    exact = [np.var(frame + 1e12 - 1e12) for frame in frames if frame.max() < 1]
    np.testing.assert_allclose(answer["spread"][is_plain], exact, rtol=1e-12)
    assert np.isnan(answer["spread"][[800, 1600]]).all()


def test_range_offsets_do_not_wrap_at_the_ends_of_a_type(conn):
    def counts(values, arrow_type, bounds):
        t = pa.table({"k": pa.array(values, arrow_type)})
        return conn.eval(f'window(t, order="k", n=count(range={bounds})).n', t=t).tolist()

    edges = [-(2**63), 1 - 2**63, 2**63 - 2, 2**63 - 1]
    assert counts(edges, pa.int64(), [-5, 5]) == [2, 2, 2, 2]
    assert counts(edges, pa.int64(), [1, 5]) == [1, 0, 1, 0]
    assert counts([0, 1, 2**64 - 1], pa.uint64(), [-3, -1]) == [0, 1, 0]
    assert counts([0, 200, 255], pa.uint8(), [-300, 300]) == [3, 3, 3]
    assert counts([1, 2, 3, 4], pa.int32(), [-1.5, 0.5]) == [1, 2, 2, 2]


def test_durations_as_offsets_and_as_values(conn):
    text = """let t = table(day=date([0, 1, 3]), span=duration(seconds=[2, 4, 8]))
              window(t, order="day", range=[duration(hours=-36), 0],
                     m=mean(t.span), s=std(t.span))"""
    answer = conn.eval(text).to_arrow().to_pydict()
    assert [[each.seconds for each in answer[name]] for name in "ms"] == [[2, 3, 8], [0, 1, 0]]


def test_a_repeated_window_sees_new_values(conn):
    text = 'window(t, partition="k", order="x", s=sum(t.x * w, rows=[-n, 0]) + rank()).s'
    for seed in range(12):
        rng = np.random.default_rng(seed // 2)
        k, x, n = rng.integers(0, 2, 9), rng.permutation(9), seed // 8
        conn.put("t", {"k": k, "x": x})
        before = [np.sort(x[(k == k[i]) & (x <= x[i])]) for i in range(9)]
        expected = [sum(each[-n - 1 :]) * seed + len(each) for each in before]
        for _ in range(3):
            assert conn.eval(text, w=seed, n=n).tolist() == expected


@pytest.mark.parametrize(
    "text",
    [
        'window(t, partition="k", order="x", r=rank(), b=lag(t.k), m=median(t.x, rows=[-1, 0]))',
        "window(t, order=t.x, s=std(t.x, range=[-1, 1]), n=count(rows=[null, 0]), c=sum(1))",
        "window(t, r=row_number(), n=count(), s=sum(1.5, rows=[null, 0]), d=dense_rank())",
        'join(t, t, on=["k", "x"], how="asof", strict=true)',
        'join(t, t[:0], how="full", condition=left.x < right.x)',
        'join(t, t, on="k", how="right", condition=left.x < right.x)',
        'join(t, t, how="cross")',
        "describe(t)",
        "table(h=histogram(t.x, 2)[0], s=searchsorted([1, 5], t.x[:2]), f=first(t.k))",
        'table(h=hour(to_zone(timestamp(t.x), "Europe/Oslo")))',
    ],
)
def test_work_stays_on_its_tables_device_and_explains_without_running(conn, text):
    here = conn.put("here", {"k": ["a", "b"] * 50, "x": np.arange(100) % 7})
    conn.put("there", here.to("mock1"))
    launches = conn.stats()["kernel_launches"]
    plan = conn.explain(f"let t = there; {text}")
    assert conn.stats()["kernel_launches"] == launches
    assert "on mock1" in plan and "on mock0" not in plan
    answers = [conn.eval(f"let t = {name}; {text}").to_pydict() for name in ("here", "there")]
    assert answers[0] == answers[1]


def test_gradients_pass_through_frames(conn):
    text = """let w = array([1.0, 2, 3, 4]); let t = table(k=[1, 2, 1, 2])
              grad(sum(window(t, partition="k", m=mean(w * w, rows=[-1, 0])).m), w)"""
    assert conn.eval(text).tolist() == [3, 6, 3, 4]


def test_a_window_keeps_its_tables_rows_and_mixes_with_other_work(conn):
    conn.run('t = table(k=["a", "b", "a", "b", "a"], x=[5, 4, 3, 2, 1], v=eye(5, 2))')
    conn.run("fn tries(x) { let s = x * 0; for i in range(3) { s = s + rank() }; s }")
    answer = conn.eval("""
        let u = t[t.x != 2]
        window(u, partition=u.k, order="x", x=u.x / sum(u.x), gap=max(u.x - lag(u.x)),
               before=lag(u.v, default=-1), thrice=tries(u.x), place=rank())""").to_pydict()
    assert answer["x"] == [5 / 9, 1, 3 / 9, 1 / 9]
    assert answer["gap"] == [2, None, 2, 2]
    assert answer["before"] == [[0, 0], [-1, -1], [0, 0], [-1, -1]]
    assert (answer["thrice"], answer["place"]) == ([9, 3, 6, 3], [3, 1, 2, 1])
    grouped = conn.eval('group_by(odd=window(t, partition="k", n=count()).n, total=sum(t.x))')
    assert grouped.to_pydict() == {"odd": [2, 3], "total": [6, 9]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rank()", "belongs in a window"),
        ("window(t.x, r=rank())", "takes a table"),
        ("window(t, rank())", "only named arguments"),
        ('window(t, order="x")', "needs a column to add"),
        ('window(t, order="y", r=rank())', 'no column "y"'),
        ("window(t, order=t.x[:1], r=rank())", "one value for each of the 3 rows"),
        ("window(t, descending=true, r=rank())", "needs order="),
        ("window(t, r=ntile(0))", "at least 1"),
        ("window(t, r=lag(t.x[:2]))", "has 2 rows"),
        ("window(t, r=sum(t.x, rows=3))", r"\[from, to\]"),
        ("window(t, r=sum(t.x, rows=[0, 0], range=[0, 0]))", "not both"),
        ("window(t, r=sum(t.x, range=[-1, 0]))", "needs one order key"),
        ('window(t, order="s", r=sum(t.x, range=[-1, 0]))', "not str"),
        ("window(t, r=mean(t.s, rows=[-1, 0]))", "mean's argument"),
        ("window(t, r=argmin(t.x))", r"arg_min\(x, by\)"),
        ("corr(t.x, t.s)", "corr's argument"),
        ("arg_min(t.x, t.x[:2])", "has 2 rows"),
    ],
)
def test_mistakes_are_named(conn, text, message):
    with pytest.raises(gpuc.Error, match=message):
        conn.eval('let t = table(x=[1, 2, 3], s=["a", "b", "c"]); ' + text)
