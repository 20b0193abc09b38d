"""Text whose dictionary is on the device gives what DuckDB gives, in any order of entries."""

import random
from operator import eq, le, lt, ne

import duckdb
import pyarrow as pa
import pytest

PIECES = ["", "a", "a", "b", "\0", "é", "日本", "😀", "https://example.com/", "/index.html?q="]
# An entry that no row uses, and that makes any dictionary too large for the host.
BALLAST = "z" * 70_000
SEEDS = range(6)


def random_texts(rng, count):
    """Some repeat, many share long prefixes, and a few are long enough for a work-group."""
    texts = [rng.choice(PIECES)]
    while len(texts) < count:
        stem = rng.choice(texts)[: rng.choice([0, 3, 40, 10_000])]
        piece = rng.choice(PIECES) * rng.choices([1, 9, 400], [80, 19, 1])[0]
        texts.append(stem + piece)
    return texts


def upload_texts(conn, rng, texts, n_rows):
    """A resident table with the columns `row` and `s`, and its equal for DuckDB."""
    entries = rng.sample(texts, rng.randint(1, len(texts)))
    on_device = rng.random() < 0.85
    nulls = rng.choice([0, 0.2])
    picks = [None if rng.random() < nulls else rng.randrange(len(entries)) for _ in range(n_rows)]
    table = pa.table(
        {
            "row": pa.array(range(n_rows), pa.int64()),
            "s": pa.array([None if at is None else entries[at] for at in picks], pa.string()),
        }
    )
    every = conn.upload(pa.array([*entries, BALLAST] if on_device else entries))
    text = "table(row=arange(len(picks)), s=every[picks])"
    return conn.run(text, every=every, picks=pa.array(picks, pa.int64())), table


@pytest.fixture(params=SEEDS)
def pair(request, oracle_conn):
    """Runs a pipeline and a query, each on the tables `a` and `b`, and compares their rows."""
    rng = random.Random(request.param)
    texts = random_texts(rng, rng.choice([8, 300]))
    n_rows = [0, 1, 7, 60, 300, 900][request.param]
    (a, arrow_a), (b, arrow_b) = (upload_texts(oracle_conn, rng, texts, n_rows) for _ in "ab")
    database = duckdb.connect(config={"threads": 1})
    database.register("a", arrow_a)
    database.register("b", arrow_b)
    word = rng.choice([text for text in texts if "\0" not in text] or [""])

    def check(pipeline, query):
        expected = database.execute(query, {"word": word} if "$word" in query else {}).fetchall()
        # The second run finds what the first remembered, and the last is a replay.
        for _ in range(4):
            got = oracle_conn.eval(pipeline, a=a, b=b, word=word).to_pydict()
            assert list(zip(*got.values(), strict=True)) == expected, pipeline

    return check


def test_sorting(pair):
    pair('sort(a, by="s")', "from a order by s, row")
    pair('sort(a, by=["s", "row"], descending=true)', "from a order by s desc, row desc")
    pair("table(s=sort(b.s[:5]))", "select s from b where row < 5 order by s")
    pair("table(s=unique(b.s))", "select distinct s from b order by s")
    pair("topk(b.s, 3)", "select s, row from b where s not null order by s desc, row limit 3")


def test_grouping(pair):
    pair("group_by(a.s, n=count())", "select s, count(*) from a group by s order by s")
    pair(
        "group_by(b.row % 3, low=min(b.s), high=max(b.s), n=count_distinct(b.s))",
        "select row % 3 k, min(s), max(s), count(distinct s) from b group by k order by k",
    )
    pair(
        "table(low=[min(a.s[a.row > 3])], n=[count_distinct(a.s)])",
        "select min(s) filter (row > 3), count(distinct s) from a",
    )


@pytest.mark.parametrize("how", ["inner", "left", "full"])
def test_joining(pair, how):
    for other in "ba":
        pair(
            f'let j = join(a, {other}[:40], on="s", how="{how}")\n'
            'sort(table(l=j.row, r=j.row_right, s=j.s), by=["l", "r"])',
            f"select a.row l, o.row r, s from a {how} join (from {other} where row < 40) o "
            "using (s) order by l, r",
        )


def test_membership(pair):
    for values, query in [("b.s", "select s from b where s not null"), ("[word]", "$word")]:
        pair(
            f"table(found=isin(a.s, {values}))",
            f"select case when s not null then s in ({query}) end from a order by row",
        )


@pytest.mark.parametrize("symbol", ["==", "<", ">="])
def test_comparing(pair, symbol):
    pair(
        f"table(x=a.s {symbol} b.s, y=word {symbol} a.s, z=a.s {symbol} a.s[::-1])",
        f"select a.s {symbol} b.s, $word {symbol} a.s, a.s {symbol} c.s from a join b using (row) "
        "join a c on c.row = (select max(row) from a) - a.row order by a.row",
    )


def test_choosing(pair):
    pair(
        "table(x=where(a.row % 2 == 0, a.s, b.s), y=fill_null(a.s, word), z=minimum(a.s, b.s))",
        "select if(row % 2 = 0, a.s, b.s), coalesce(a.s, $word), "
        "case when a.s < b.s then a.s when a.s >= b.s then b.s end "
        "from a join b using (row) order by row",
    )


def test_concatenating(pair):
    pair(
        "group_by(concatenate([a, b[:5], a, b]).s, n=count())",
        "select s, count(*) from (from a union all from b where row < 5 union all from a "
        "union all from b) group by s order by s",
    )
    pair(
        "let t = a; for i in range(3) { t = concatenate([t, b[i * 9:i * 9 + 9]]) }; unique(t)",
        "from a union from b where row < 27 order by row, s",
    )


@pytest.mark.parametrize("literal", ["", "b", "c", "d", "e"])
def test_a_literal_compares_whether_or_not_the_column_has_it(conn, literal):
    texts = ["d", "b", "d"]
    conn.run('texts = ["d", "b", "d"]')
    for symbol, compare in ("==", eq), ("!=", ne), ("<", lt), ("<=", le):
        forward, backward = conn.eval(f'texts {symbol} "{literal}"; "{literal}" {symbol} texts')
        assert forward.tolist() == [compare(text, literal) for text in texts]
        assert backward.tolist() == [compare(literal, text) for text in texts]
