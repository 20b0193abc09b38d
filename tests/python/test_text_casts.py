"""Casts to and from text, strftime and strptime give what DuckDB's give."""

import datetime
import decimal
import fractions
import math
import random
import struct

import numpy as np
import pyarrow as pa
import pytest

from text_oracle import N_ROWS, assert_same, or_null, random_text

INTEGERS = {
    "i8": "tinyint",
    "u8": "utinyint",
    "i16": "smallint",
    "u16": "usmallint",
    "i32": "integer",
    "u32": "uinteger",
    "i64": "bigint",
    "u64": "ubigint",
}
DECIMALS = ["decimal(2, 2)", "decimal(12, 2)", "decimal(18, 0)", "decimal(19, 4)", "decimal(38, 9)"]
ODD_NUMBERS = [
    *["", " ", "-", "+1", " 12 ", "1 2", "1.", ".5", ".", "-0", "1e", "e1", "1e2", "15e-1", "٣"],
    *["1_000", "1__0", "_1", "1_", "1._5", "0x1F", "0b11", "0x", "0xFFFFFFFFFFFFFFFFF", "007"],
    *["inf", "-Infinity", "nan", "infinit", "1e999", "1e-999", "0e5", "2.5", "-2.5", "0.49"],
]


def parsed(name, sql):
    return (f'cast(x, "{name}", safe=false)', f"try_cast(x as {sql})")


def test_text_as_integers_and_bools(oracle_conn):
    rng = random.Random(1)
    limits = [
        sign * 2**bits + i
        for bits in (7, 8, 15, 16, 31, 32, 63, 64)
        for sign in (1, -1)
        for i in (-1, 0, 1)
    ]
    texts = [
        *ODD_NUMBERS,
        *map(str, limits),
        "t",
        "TRUE",
        "Yes",
        "n",
        "no",
        "false",
        "fals",
        "on",
        None,
    ]
    texts += [
        f"{rng.uniform(1, 2 ** rng.randrange(40)):.{rng.randrange(3)}f}" for _ in range(N_ROWS)
    ]
    pairs = [parsed(*pair) for pair in (INTEGERS | {"bool": "boolean"}).items()]
    assert_same(oracle_conn, pa.table({"x": texts}), pairs)


def test_text_as_decimals(oracle_conn):
    rng = random.Random(2)
    texts = ["", "-", "1e2", "-.5", ".995", "1.005", "0x1", "1_0", "9" * 18, "1" + "0" * 18, None]
    texts += ["9" * 29 + "." + "9" * 9, "-" + "9" * 29 + "." + "9" * 9, "1" + "0" * 29, "9" * 50]
    for _ in range(N_ROWS):
        whole, fraction = (random_text(rng, "0123456789", range(1, n)) for n in (31, 12))
        texts.append(f"{rng.choice(['', '-'])}{whole}.{fraction}")
    assert_same(oracle_conn, pa.table({"x": texts}), [parsed(name, name) for name in DECIMALS])


def random_floats(rng, code):
    """Any bits, round numbers, and the edges of each range."""
    size = struct.calcsize(code)
    info = np.finfo(code)
    floats = [struct.unpack(code, rng.randbytes(size))[0] for _ in range(N_ROWS)]
    floats += [
        round(rng.uniform(-1, 1), rng.randrange(8)) * 10.0 ** rng.randint(-6, 18)
        for _ in range(N_ROWS)
    ]
    floats += [2.0 ** rng.randrange(info.minexp - info.nmant, info.maxexp) for _ in range(N_ROWS)]
    edges = [0.0, -0.0, info.max, info.smallest_normal, info.smallest_subnormal, math.inf, 1e23]
    return np.array([*edges, *(each for each in floats if not math.isnan(each))], code)


def exactly(fraction):
    with decimal.localcontext(prec=1200):
        return format(decimal.Decimal(fraction.numerator) / fraction.denominator, "f")


@pytest.mark.parametrize(("name", "sql", "code"), [("f32", "float", "f"), ("f64", "double", "d")])
def test_floats_as_text_and_back(oracle_conn, name, sql, code):
    floats = random_floats(random.Random(name), code)
    written = oracle_conn.upload(floats).astype("str")
    shortest = [repr(float(str(each))) for each in floats]
    assert written.tolist() == shortest
    assert written.astype(name).numpy().tobytes() == floats.tobytes()

    texts = [*ODD_NUMBERS, *shortest]
    for low in floats[np.abs(floats) < np.finfo(code).max][::3]:
        ends = (fractions.Fraction(float(each)) for each in (low, np.nextafter(low, floats[2])))
        middle = exactly(sum(ends) / 2)
        texts += [middle, middle + ("" if "." in middle else ".") + "01", middle[:-1] or "0"]
    assert_same(oracle_conn, pa.table({"x": texts}), [parsed(name, sql)])


def random_times(rng):
    """Microseconds since 1970, many of them near the turn of a year."""
    day = 86_400_000_000
    times = [rng.randrange(-800_000 * day, 3_000_000 * day) for _ in range(N_ROWS // 2)]
    times += [
        round(rng.randint(-70, 70) * 365.25 + rng.randint(-8, 8)) * day + rng.randrange(day)
        for _ in range(N_ROWS)
    ]
    return [or_null(rng, time - time % rng.choice([1, 1000, 10**6, day])) for time in times]


def test_values_as_text(oracle_conn):
    rng = random.Random(3)
    times = random_times(rng)
    columns = {
        "flag": pa.array([or_null(rng, rng.random() < 0.5) for _ in times]),
        "clock": pa.array([time and time % 86_400_000_000 for time in times], pa.time64("us")),
    }
    for code in ("int8", "uint16", "int64", "uint64"):
        low, high = np.iinfo(code).min, np.iinfo(code).max
        values = [
            rng.choice([low, high, rng.randint(low, high)]) >> rng.randrange(4) ** 3 for _ in times
        ]
        columns[f"of_{code}"] = pa.array(values, code)
    for digits, scale in [(2, 2), (12, 2), (18, 0), (38, 10)]:
        values = [
            rng.randint(1 - 10**digits, 10**digits - 1) // 10 ** rng.randrange(digits)
            for _ in times
        ]
        values = [decimal.Decimal(f"{value}e-{scale}") for value in values]
        columns[f"decimal_{digits}"] = pa.array(values, pa.decimal128(digits, scale))
    pairs = [(f"cast({name}, str)", f"{name}::text") for name in columns]
    pairs.append(("cast(date(timestamp(count)), str)", "make_timestamp(count)::date::text"))
    table = pa.table(columns | {"count": pa.array(times)})
    assert_same(
        oracle_conn, table, [*pairs, ("cast(timestamp(count), str)", "make_timestamp(count)::text")]
    )


def test_durations_as_text_and_back(oracle_conn):
    texts = ["00:00:00", "-49:30:00.25", "2562047788:00:54.775807", "-2562047788:00:54.775808"]
    bad = ["2562047788:00:54.775808", "1:60", "1", "+1:00"]
    durations = oracle_conn.upload(pa.array(texts + bad)).astype("duration", safe=False)
    assert durations.astype("str").tolist() == texts + [None] * len(bad)
    times = oracle_conn.upload(pa.array(["1:02:03.5", "24:00", "24:00:01", "-1:00"]))
    as_text = times.astype("time", safe=False).astype("str")
    assert as_text.tolist() == ["01:02:03.5", "24:00:00", None, None]


def test_strftime(oracle_conn):
    conversions = [*"aAwudbhBmyYGHIpMSfgnzZjUWVcxXT%", *(f"-{letter}" for letter in "dmyHIMSj")]
    form = "é|" + "|".join(f"%{each}" for each in conversions)
    pairs = [
        (f'strftime(timestamp(n), "{form}")', f"strftime(make_timestamp(n), '{form}')"),
        ('strftime(date(timestamp(n)), "%c %a")', "strftime(make_timestamp(n)::date, '%c %a')"),
    ]
    assert_same(oracle_conn, pa.table({"n": random_times(random.Random(4))}), pairs)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S.%f",
        "%d/%b/%Y:%H:%M:%S %z",
        "%A, %B %d %y %I%p",
        "%Y%m%d",
        "%Y日%j",
        "%Y %U %w",
        "%Y %W %w",
        "%G-W%V-%u",
        "%H:%M",
    ],
)
def test_strptime(oracle_conn, form):
    rng = random.Random(form)
    texts = [None, ""]
    for _ in range(N_ROWS):
        zone = datetime.timezone(datetime.timedelta(minutes=30 * rng.randint(-20, 20)))
        time = datetime.datetime.fromtimestamp(rng.uniform(-3e9, 5e9), zone)
        text = time.strftime(form)
        at = rng.randrange(len(text))
        slip = text[:at] + rng.choice(["", " ", "9", "3", "x"]) + text[at + 1 :]
        texts.append(rng.choice([text, text.upper(), f" {text} ", slip]))
    pair = (f'cast(strptime(x, "{form}", safe=false), i64)', f"epoch_us(try_strptime(x, '{form}'))")
    assert_same(oracle_conn, pa.table({"x": texts}), [pair])
