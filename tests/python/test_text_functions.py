"""The functions of text give what DuckDB's give, with columns and constants as their arguments."""

import random
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

import gpuc
from text_oracle import ALPHABETS, N_ROWS, assert_same, or_null, random_text

# Either side of a word, and long enough for a work-group to share on any GPU.
LENGTHS = [*range(20), 0, 1, 2, 31, 32, 33, 70, 300]
LONG = 2500


def random_row(rng, is_long):
    alphabet = rng.choice(ALPHABETS)
    x = random_text(rng, alphabet, [LONG] if is_long else LENGTHS)
    if rng.random() < 0.1:
        x = alphabet[-1] * (len(x) // 3) + x[: len(x) // 3] + alphabet[-1] * (len(x) // 3)
    start = rng.randrange(len(x) + 1)
    inner = x[start : start + rng.choice([1, 2, 3, 5, 9, 200])]
    part = rng.choice([inner, x[: len(inner)], x[start:], random_text(rng, alphabet, range(4))])
    wild = [rng.choice("%_") if rng.random() < 0.2 else c for c in x[:4] + "%" + inner[:6] + "%"]
    pattern = rng.choice(["".join(wild) + x[-2:], random_text(rng, alphabet + "%%_", range(6))])
    reach = rng.choice([3, len(x) + 3])
    row = {
        "x": x,
        "part": part,
        "few": random_text(rng, alphabet, range(4)),
        "pattern": pattern,
        "i": rng.randint(-reach, reach),
        "n": rng.randint(-reach, reach),
    }
    return {name: or_null(rng, value) for name, value in row.items()}


@pytest.fixture(scope="module", params=["rows", "entries"])
def table(request):
    """With more entries than rows, a function runs on the rows; with fewer, on the entries."""
    rng = random.Random(request.param)
    rows = [random_row(rng, is_long=i % 10 == 0) for i in range(N_ROWS)]
    return pa.Table.from_pylist(rows if request.param == "rows" else rng.choices(rows[:40], k=200))


def same_in_both(*calls):
    return [(call, call.replace('"', "'")) for call in calls]


def test_measuring_and_searching(oracle_conn, table):
    pairs = same_in_both("length(x)") + [
        (f"{ours}(x, {part})", f"{theirs}(x, {part})".replace('"', "'"))
        for ours, theirs in [
            ("contains", "contains"),
            ("starts_with", "starts_with"),
            ("ends_with", "ends_with"),
            ("position", "strpos"),
        ]
        for part in ["part", "few", '""', '"a"', '"abab"', '"😀"']
    ]
    assert_same(oracle_conn, table, [*pairs, ('position("aba", few)', "strpos('aba', few)")])


@pytest.mark.parametrize("like", ["like", "ilike"])
def test_patterns(oracle_conn, table, like):
    constants = ["", "%", "%%", "_", "a", "a%", "%a", "a%a", "%ab%ba%", "ab%b%%a", "%É_%", "_%😀_"]
    pairs = [(f'{like}(x, "{each}")', f"x {like} '{each}'") for each in constants]
    pairs += [
        (f"{like}(x, pattern)", f"x {like} pattern"),
        (f"{like}(few, pattern)", f"few {like} pattern"),
        (f'{like}(x, "%,%%,_%", escape=",")', f"x {like} '%,%%,_%' escape ','"),
        (
            f'{like}(x, concat_text(pattern, "%"), escape="\\\\")',
            f"x {like} concat(pattern, '%') escape '\\'",
        ),
    ]
    assert_same(oracle_conn, table, pairs)


def test_parts(oracle_conn, table):
    calls = same_in_both(
        *(f"substring(x, {rest})" for rest in ["i", "i, n", "2, 9", "0, 2", "-3", "5, -2", "null"]),
        *(f"{side}trim(x{rest})" for side in ["", "l", "r"] for rest in ["", ", few", ', "a😀"']),
        *(f"split_part(x, {at}, {i})" for at in ["few", "part", '","'] for i in ["i", 1, 2, -1]),
    )
    assert_same(oracle_conn, table, calls)


def test_rewriting(oracle_conn, table):
    pairs = same_in_both(
        "lower(x)",
        "upper(x)",
        "replace(x, part, few)",
        "replace(x, few, part)",
        'replace(x, "aa", "日")',
        'replace(x, "a", "")',
    )
    for parts in ["x", 'x, "-"', "x, few, i", 'few, null, x, "é", part, few, x, n, x, "", few']:
        pairs.append((f"concat_text({parts})", f"concat({parts})".replace('"', "'")))
    assert_same(oracle_conn, table, pairs)


def test_regular_expressions(oracle_conn, table):
    patterns = [
        "",
        "a+b",
        "^(a|é)(.)",
        "(b*)$",
        r"(\\w)(\\s)?",
        r"(\\p{Lu})",
        "([^a😀]{2})",
        "(b*)",
    ]
    pairs = []
    for ours in patterns:
        theirs, groups = ours.replace("\\\\", "\\"), "1" if "(" in ours else "0"
        pairs += [
            (f'regexp_matches(x, "{ours}")', f"regexp_matches(x, '{theirs}')"),
            (f'regexp_extract(x, "{ours}")', f"regexp_extract(x, '{theirs}')"),
            (f'regexp_extract(x, "{ours}", 2)', f"regexp_extract(x, '{theirs}', 2)"),
            (f'regexp_replace(x, "{ours}", "-")', f"regexp_replace(x, '{theirs}', '-')"),
            (
                f'regexp_replace(x, "{ours}", "<\\\\{groups}\\\\\\\\", "g")',
                f"regexp_replace(x, '{theirs}', '<\\{groups}\\\\', 'g')",
            ),
        ]
    pairs += same_in_both(
        'regexp_matches(x, "É|z", "i")',
        'regexp_matches(x, few, "l")',
        'regexp_extract(x, substring(part, 1, 300), 0, "l")',
        'regexp_replace(x, few, replace(substring(part, 1, 9), chr, ""), "gl")',
    )
    backslashes = pa.array(["\\"] * len(table))
    assert_same(oracle_conn, table.append_column("chr", backslashes), pairs)


def test_a_long_needle_that_nearly_matches_everywhere(oracle_conn):
    needle = "a" * 100_000 + "b"
    x = oracle_conn.upload(pa.array(["a" * 400_000, "a" * 400_000 + "b", "b"]))
    assert x.str.position(needle).tolist() == [0, 300_001, 0]


def test_methods_call_the_functions(conn):
    x = conn.upload(pa.array([" Ab,c ", None]))
    cleaned = x.str.trim().str.lower()
    assert cleaned.str.split_part(",", -1).str.concat("!", 1).tolist() == ["c!1", "!1"]
    assert cleaned.str.like("a_,%").fill_null(False).tolist() == [True, False]
    assert x.str.regexp_extract(r"(\w),", 1).str.length().sum().item() == 1
    assert conn.upload(pa.array(["1.5"])).astype("f32").astype("str").tolist() == ["1.5"]
    with pytest.raises(AttributeError, match=r"x\.str\.trim"):
        x.str.strip()
    with pytest.raises(gpuc.Error, match="needs str"):
        x.str.length().str.upper().get()


def test_a_plan_says_that_a_regular_expression_runs_on_the_host(conn):
    conn.put("x", pa.array(["a", "b"]))
    assert "on the host's threads" in conn.explain('regexp_matches(x, "a")')
    assert "host" not in conn.explain('like(lower(x), "a%")')


def test_a_slow_regular_expression_holds_up_nobody_and_can_be_cancelled(conn, daemon):
    """Each row takes less than its share of steps, but all of them would take many minutes."""
    conn.put("x", pa.array(["a" * 22 + "!" + "b" * 100_000]))
    slow = 'regexp_matches(x, concat_text("^(?:(a+)+b|", arange(20000), ")"))'
    with daemon.connect(timeout=60) as other, ThreadPoolExecutor(1) as pool:
        running = pool.submit(other.eval, slow)
        while not (jobs := [job for job in conn.jobs() if job.waits_for == "host"]):
            assert not running.done()
        assert conn.eval('regexp_extract("a1", "[0-9]")') == "1"
        conn.cancel(jobs[0])
        with pytest.raises(gpuc.AbortedError):
            running.result()


def test_a_replay_follows_the_sizes_of_new_texts(conn):
    for numbers in [[1, 22], [3, 44], [5, 66], [77, 8], [999, 1000], [1, 22]]:
        conn.put("n", numbers)
        assert conn.eval('concat_text(n, "é")').tolist() == [f"{n}é" for n in numbers]


def test_work_stays_on_the_device_of_its_column(conn):
    x = conn.upload(pa.array(["a1", "b22", "a1", None]), device="mock1")
    for call in ["upper(x)", 'regexp_extract(x, "[0-9]+")', "length(x)", "cast(length(x), str)"]:
        assert "mock0" not in conn.explain(call, x=x)
        assert conn.run(call, x=x).device == "mock1"
