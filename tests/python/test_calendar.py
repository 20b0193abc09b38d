"""The calendar, the clock and time zones, against DuckDB and Python's zoneinfo."""

import datetime
import random
import shutil
import struct
import zoneinfo
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import gpuc
from conftest import Daemon
from oracle import EPOCH, SEEDS, assert_same, duck

DAY = 86_400 * 10**6
FIELDS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"]
UNITS = [*FIELDS, "millisecond", "microsecond"]
ZONES = ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata", "UTC"]
# Summer time that is negative, starts at 24:00 or before 00:00 or was given up; a skipped day.
ODD_ZONES = ["Europe/Dublin", "America/Santiago", "America/Nuuk", "Asia/Tehran", "Pacific/Apia"]


def microseconds(year, month=1, day=1):
    return (datetime.datetime(year, month, day) - EPOCH).days * DAY


def table_of(times, **others):
    stamps = pa.array([*times, None], pa.timestamp("us"))
    days = pa.array([time // DAY for time in times] + [None], pa.date32())
    return pa.table({"stamp": stamps, "day": days, **others})


def random_times(rng):
    """Anywhere, and on either side of the starts of months."""
    times = [rng.randrange(microseconds(200), microseconds(9000)) for _ in range(100)]
    for _ in range(200):
        year = rng.choice([1600, 1900, 1969, 1970, 2000, rng.randint(1950, 2050)])
        start = microseconds(year, rng.choice([1, 3, rng.randint(1, 12)]))
        times.append(start + rng.choice([-1, 0, rng.randrange(-5 * DAY, 5 * DAY)]))
    return times


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("x", "kind"), [("stamp", "timestamp"), ("day", "date")])
def test_fields_truncation_and_months(oracle_conn, x, kind, seed):
    rng = random.Random(seed)
    times = random_times(rng)
    counts = [None, *(rng.choice([1, -1, 12, rng.randint(-999, 999)]) for _ in times)]
    table = table_of(times, n=pa.array(counts, pa.int32()))
    calls = {f"{field}(t.{x})": f"{field}({x})" for field in FIELDS}
    calls[f"weekday(t.{x})"] = f"isodow({x}) - 1"
    calls[f"add_months(t.{x}, t.n)"] = f"({x} + to_months(n))::{kind}"
    for unit in UNITS:
        calls[f'date_trunc("{unit}", t.{x})'] = f"date_trunc('{unit}', {x})::{kind}"
    ours = ", ".join(f"c{i}={call}" for i, call in enumerate(calls))
    theirs = ", ".join(f"{sql} as c{i}" for i, sql in enumerate(calls.values()))
    assert_same(
        oracle_conn.eval(f"table({ours})", t=table), duck(f"select {theirs} from t", t=table)
    )


def test_a_time_of_day_has_the_clocks_fields(conn):
    t = pa.table({"x": [datetime.time(23, 59, 58, 7), None]})
    text = 'table(h=hour(t.x), m=minute(t.x), s=second(t.x), x=date_trunc("minute", t.x))'
    expected = {"h": [23, None], "m": [59, None], "s": [58, None]}
    assert_same(conn.eval(text, t=t), expected | {"x": [datetime.time(23, 59), None]})


def test_months_reach_the_ends_of_a_date_and_no_further(conn):
    text = "cast(add_months(date([2147483647, -2147483648]), [{}, {}]), i32)"
    assert conn.eval(text.format(-4800, 4800)).tolist() == [2**31 - 146098, 146097 - 2**31]
    for counts in ((1, 0), (0, -1), (2**63 - 1, 0), (0, -(2**63))):
        with pytest.raises(gpuc.RangeError, match="past the range of a date"):
            conn.eval(text.format(*counts))


def around_changes(conn, zone, years):
    """Times within two hours of each change of those years, at quarter hours and just before."""
    noons = np.concatenate([microseconds(year) + DAY // 2 + np.arange(366) * DAY for year in years])
    text = "to_zone(timestamp(x), zone) - timestamp(x)"
    offsets = conn.eval(text, x=noons, zone=zone)
    days = noons[:-1][offsets[:-1] != offsets[1:]]
    times = (days[:, None] + np.arange(-56, 152) * (DAY // 96)).ravel()
    return [*times.tolist(), *(times - 1).tolist(), *noons[::9].tolist()]


@pytest.mark.parametrize("zone", ZONES)
def test_zones_as_duckdb_has_them(oracle_conn, zone):
    table = table_of(around_changes(oracle_conn, zone, [1965, 1985, 2021, 2050, 2999]))
    query = f"""select timezone('{zone}', timezone('UTC', stamp)) as there,
                       timezone('UTC', timezone('{zone}', stamp)) as back from t"""
    text = "table(there=to_zone(t.stamp, zone), back=from_zone(t.stamp, zone))"
    assert_same(oracle_conn.eval(text, t=table, zone=zone), duck(query, t=table))


def assert_as_zoneinfo(conn, name, zone, years):
    times = around_changes(conn, name, years)
    moments = [EPOCH + datetime.timedelta(microseconds=time) for time in times]
    there = [zone.fromutc(each.replace(tzinfo=zone)).replace(tzinfo=None) for each in moments]
    back = [each - min(zone.utcoffset(each.replace(fold=f)) for f in (0, 1)) for each in moments]
    text = "let x = timestamp(times); table(there=to_zone(x, zone), back=from_zone(x, zone))"
    assert_same(conn.eval(text, times=np.array(times), zone=name), {"there": there, "back": back})


@pytest.mark.parametrize("name", ODD_ZONES)
def test_zones_with_odd_rules(oracle_conn, name):
    years = [1850, 1916, 2011, 2037, 2038, 2440, 9000]
    assert_as_zoneinfo(oracle_conn, name, zoneinfo.ZoneInfo(name), years)


def zone_file(rule):
    """A file of version 2 that lists one change, in 1970."""
    head = b"TZif2" + bytes(15) + struct.pack(">6I", 0, 0, 0, 1, 1, 2)
    rest = b"\0" + struct.pack(">iBB", 3600, 0, 0) + b"A\0"
    return head + bytes(4) + rest + head + bytes(8) + rest + b"\n" + rule + b"\n"


def test_a_zones_name_opens_only_zones(tmp_path, monkeypatch):
    folder = tmp_path / "zones"
    (folder / "Area").mkdir(parents=True)
    good = zone_file(b"AAA-1<+03>-3,J60/-1:30,J300/26")
    for path in (tmp_path / "Outside", folder / "Area/Good", folder / "localtime"):
        path.write_bytes(good)
    (folder / "Link").symlink_to("Area/Good")
    (folder / "Escape").symlink_to("../Outside")
    damaged = {f"Cut{size}": good[:size] for size in range(0, len(good), 7)}
    damaged |= {"Text": b"private words", "Rule": zone_file(b"AAA-1BBB,M13.1.0,M1.1.0")}
    for name, contents in damaged.items():
        (folder / name).write_bytes(contents)
    monkeypatch.setenv("TZDIR", str(folder))
    with Daemon("--device", "mock") as daemon, daemon.connect() as conn:
        with Path(folder / "Link").open("rb") as file:
            assert_as_zoneinfo(conn, "Link", zoneinfo.ZoneInfo.from_file(file), [2023, 2525])
        unknown = ["", "Area", "Area/", "Area//Good", "Escape", "localtime", "A" * 999]
        for name in [*unknown, "../Outside", "Area/../Link", str(tmp_path / "Outside")]:
            with pytest.raises(gpuc.NotFoundError, match="no time zone"):
                conn.eval("to_zone(timestamp(0), zone)", zone=name)
        for name in damaged:
            with pytest.raises(gpuc.DataError, match="not one of tzdata's"):
                conn.eval("to_zone(timestamp(0), zone)", zone=name)
        shutil.rmtree(folder)
        assert conn.eval('hour(to_zone(timestamp(0), "Link"))') == 1
        with pytest.raises(gpuc.NotFoundError, match="install tzdata"):
            conn.eval('to_zone(timestamp(0), "UTC")')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('date_trunc("fortnight", x)', '"year", "quarter"'),
        ('date_trunc(x, "month")', "unit first"),
        ("week(3)", "needs a date or a timestamp"),
        ("add_months(x, 0.5)", "must be an integer"),
        ("to_zone(x, 2)", "must be a string"),
    ],
)
def test_mistakes_are_named(conn, text, message):
    with pytest.raises(gpuc.Error, match=message):
        conn.eval("let x = date([1, 2]); " + text)
