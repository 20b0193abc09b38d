"""What each of gpucli's commands prints to a pipe and as JSON, and how it exits."""

import json
import re
from pathlib import Path

import pytest
from released import assert_extends, assert_listing

TABLE = """\
name,n,x,ok,day,at
ann,1,0.5,true,2020-01-31,2020-01-31 09:30:15.250000
"b, c",,1e-05,false,,
"""
COLUMNS = {
    "name": ("str", ["ann", "b, c"]),
    "n": ("i64", [1, None]),
    "x": ("f64", [0.5, 1e-05]),
    "ok": ("bool", [True, False]),
    "day": ("date", ["2020-01-31", None]),
    "at": ("timestamp", ["2020-01-31 09:30:15.250000", None]),
}
COUNTERS = """bytes_uploaded bytes_downloaded bytes_moved bytes_resident bytes_peak bytes_pooled
    bytes_spilled bytes_host bytes_saved spills unspills buffers kernel_launches kernel_compiles
    kernel_cache_hits plans_made plan_cache_hits requests requests_failed names handles connections
    uptime_seconds engines_lost engine_pid pid"""
TOTALS = """bytes_uploaded bytes_downloaded bytes_moved spills unspills kernel_launches
    kernel_compiles kernel_cache_hits plans_made plan_cache_hits requests requests_failed
    engines_lost"""
RATES = "requests requests_failed kernel_launches kernel_compiles bytes_uploaded bytes_downloaded"


def array(type, shape, **rest):
    return {"kind": "array", "device": "mock0", "bytes": int, "type": type, "shape": shape, **rest}


def table(rows, columns):
    return {"kind": "table", "device": "mock0", "bytes": int, "rows": rows, "columns": columns}


def described_columns():
    return [{"name": name, "type": type, "shape": [2]} for name, (type, _) in COLUMNS.items()]


@pytest.fixture
def cli(daemon):
    """The daemon holds the table t, the array x and the function f."""
    assert daemon.text("put", "t", "-", input=TABLE) == ""
    assert daemon.text("eval", "x = reshape(arange(6), [2, 3]); fn f(a) { a + 1 }") == ""
    return daemon


def test_put(daemon):
    Path("t.csv").write_text(TABLE)
    assert daemon.text("put", "t", "t.csv") == ""
    assert_extends(daemon.json("put", "t", "t.csv"), {"name": "t"} | table(2, described_columns()))


def test_get(cli):
    assert cli.text("get", "t") == TABLE
    assert cli.text("get", "x") == "0,1,2\n3,4,5\n"
    columns = [each | {"data": COLUMNS[each["name"]][1]} for each in described_columns()]
    assert_extends(cli.json("get", "t"), {"name": "t"} | table(2, columns))
    x = {"name": "x"} | array("i64", [2, 3])
    assert_extends(cli.json("get", "x"), x | {"data": [[0, 1, 2], [3, 4, 5]]})
    written = cli.json("get", "x", "-o", "x.npy")
    assert_extends(written, x)
    assert "data" not in written


@pytest.mark.parametrize(
    ("text", "piped", "type", "shape", "data"),
    [
        ("1 + 2", "3\n", "i64", [], 3),
        ("2.0", "2.0\n", "f64", [], 2.0),
        ("1 < 2", "true\n", "bool", [], True),
        ('"a"', "a\n", "str", [], "a"),
        ("[1, null, 3]", "1\n\n3\n", "i64", [3], [1, None, 3]),
        ("[nan, inf, -inf]", "nan\ninf\n-inf\n", "f64", [3], ["nan", "inf", "-inf"]),
        ("array([0.1, 1e-5], dtype=f32)", "0.1\n1e-05\n", "f32", [2], [0.1, 1e-05]),
        ("array([0.5], dtype=f16)", "0.5\n", "f16", [1], [0.5]),
        ("array([0.5], dtype=bf16)", "0.5\n", "bf16", [1], [0.5]),
        ("array([255], dtype=u8)", "255\n", "u8", [1], [255]),
        ("[9007199254740993]", "9007199254740993\n", "i64", [1], [2**53 + 1]),
        ("""["", 'a"b', "é"]""", '""\n"a""b"\né\n', "str", [3], ["", 'a"b', "é"]),
        ("reshape(arange(4), [2, 1, 2])", "0,1\n2,3\n", "i64", [2, 1, 2], [[[0, 1]], [[2, 3]]]),
        ("arange(0)", "", "i64", [0], []),
    ],
)
def test_eval_prints_each_kind_of_array(daemon, text, piped, type, shape, data):
    assert daemon.text("eval", text) == piped
    assert_extends(daemon.json("eval", text), {"results": [array(type, shape, data=data)]})


@pytest.mark.parametrize("command", ["eval", "run"])
def test_pipelines_take_their_flags(cli, command):
    def pipeline(text):
        Path("p.gpc").write_text(text)
        return command, text if command == "eval" else "p.gpc"

    Path("v.csv").write_text("v\n1\n2\n")
    bindings = "-a", "k=2", "-a", "on=true", "-a", "file=v.csv", "-s", "word=5"
    assert cli.text(*pipeline("sum(file.v) * k; on; word == '5'"), *bindings) == "6\ntrue\ntrue\n"
    assert cli.text(*pipeline("x = x + 1; sum(x)"), "--repeat", "3") == "33\n"

    assert cli.text(*pipeline("x = x * 0"), "--check") == ""
    assert_extends(cli.json(*pipeline("x = x * 0"), "--check"), {"results": []})
    assert cli.text(*pipeline("x = x * 0"), "--explain") != ""
    assert_extends(cli.json(*pipeline("x = x * 0"), "--explain"), {"results": [], "plan": str})

    assert cli.text(*pipeline("sum(x)"), "--profile") == "33\n"
    profiled = cli.json(*pipeline("sum(x)"), "--profile")
    assert_extends(profiled, {"results": [array("i64", [], data=33)], "steps": list})
    step = {"description": str, "device": "mock0", "start_ns": int, "duration_ns": int}
    assert_extends(profiled["steps"][0], step | {"bytes": int, "kernel_launches": int})


def test_a_trace_is_in_chromes_format(cli):
    assert cli.text("eval", "sum(x)", "--trace", "trace.json") == "15\n"
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    thread = {"name": "thread_name", "ph": "M", "pid": int, "tid": int, "args": {"name": "mock0"}}
    assert_extends(next(each for each in events if each["name"] == "thread_name"), thread)
    step = {"name": str, "ph": "X", "pid": int, "tid": int, "ts": float, "dur": float}
    step["args"] = {"bytes": int, "kernel_launches": int}
    assert_extends(next(each for each in events if each["ph"] == "X"), step)


def test_a_pipeline_may_look_like_an_option(cli):
    assert cli.text("eval", "-sum(x)") == "-15\n"
    assert cli.text("eval", "--", "--sum(x)") == "15\n"


def test_ls(cli):
    cli.run("save", "x")
    assert_listing(
        cli.text("ls"),
        "name,type,shape,device,size,saved\n"
        "f,pipeline,f(a),,#,no\n"
        't,table,"[2, 6]",mock0,#,no\n'
        'x,i64,"[2, 3]",mock0,#,yes\n',
    )
    function = {"name": "f", "kind": "pipeline", "signature": "f(a)"}
    saved = {"name": "x", "kind": "array", "saved": "yes"} | array("i64", [2, 3])
    assert_extends(cli.json("ls"), [function, {"name": "t"} | table(2, described_columns()), saved])


def test_info(cli):
    heading = "name,type,shape,device,size,saved\n"
    assert_listing(cli.text("info", "x"), heading + 'x,i64,"[2, 3]",mock0,#,no')
    assert_listing(cli.text("info", "f"), heading + "f,pipeline,f(a),,#,no")
    assert_listing(
        cli.text("info", "t"),
        "column,type,shape,nulls,min,max\n"
        'name,str,[2],0,ann,"b, c"\n'
        "n,i64,[2],1,1,1\n"
        "x,f64,[2],0,1e-05,0.5\n"
        "ok,bool,[2],0,false,true\n"
        "day,date,[2],1,2020-01-31,2020-01-31\n"
        "at,timestamp,[2],1,2020-01-31 09:30:15.250000,2020-01-31 09:30:15.250000\n",
    )
    assert_extends(cli.json("info", "x"), {"name": "x"} | array("i64", [2, 3]))
    assert_extends(cli.json("info", "f"), {"name": "f", "kind": "pipeline", "signature": "f(a)"})
    columns = described_columns()
    for column in columns:
        values = [each for each in COLUMNS[column["name"]][1] if each is not None]
        column |= {"nulls": 2 - len(values), "min": min(values), "max": max(values)}
    assert_extends(cli.json("info", "t"), {"name": "t"} | table(2, columns))


def test_rm(cli):
    cli.run("rm", "x", "absent", status=1)
    assert cli.text("rm", "f") == ""
    assert_extends(cli.json("rm", "t", "x"), {"removed": ["t", "x"]})
    assert cli.json("ls") == []


def test_save(cli):
    assert cli.text("save", "x") == ""
    assert_extends(cli.json("save", "t", "f"), {"saved": ["t", "f"]})
    cli.run("put", "--save", "u", "-", input="v\n7\n")
    cli.run("eval", "x = x + 1; unsaved = 1")
    assert cli.json("info", "x")["saved"] == "changed"
    cli.stop()
    cli.start()
    assert [each["name"] for each in cli.json("ls")] == ["f", "t", "u", "x"]
    assert cli.text("eval", "sum(f(x)) + sum(u.v)") == "28\n"


def test_devices(daemon):
    listing = "name,model,memory,limit,resident,driver\nmock0,*,#,#,#,*\nmock1,*,#,#,#,*"
    assert_listing(daemon.text("devices"), listing)
    fields = {"kind": "mock", "model": str, "driver": str}
    fields |= dict.fromkeys(("memory_bytes", "limit_bytes", "resident_bytes", "compute_units"), int)
    released = [{"name": f"mock{i}", **fields, "default": i == 0} for i in range(2)]
    assert_extends(daemon.json("devices"), released)


def test_stats(daemon):
    listing = ["counter,value", *(f"{name},#" for name in COUNTERS.split())]
    lines = daemon.text("stats").splitlines()
    assert_listing("\n".join(lines[: len(listing)]), "\n".join(listing))
    assert_extends(daemon.json("stats"), dict.fromkeys(COUNTERS.split(), int))


def test_stats_for_prometheus(daemon):
    text = daemon.text("stats", "--prometheus")
    for name in COUNTERS.split():
        metric, kind = (f"{name}_total", "counter") if name in TOTALS.split() else (name, "gauge")
        assert f"# TYPE gpuc_{metric} {kind}\n" in text
        assert re.search(rf'^gpuc_{metric}{{space="default".*}} \d+$', text, re.M)
    for name in ("memory_bytes", "limit_bytes", "resident_bytes"):
        assert f"# TYPE gpuc_device_{name} gauge\n" in text
        assert re.search(
            rf'^gpuc_device_{name}{{space="default",device="mock1".*}} \d+$', text, re.M
        )


def test_top(cli):
    lines = [" ".join(line.split()) for line in cli.text("top", "--interval", "0.01").splitlines()]
    for start in (
        "space default",
        "requests/s failed/s kernels/s compiles/s uploaded/s downloaded/s",
        "device memory resident limit model",
        "name type shape device size saved",
        "x i64 [2, 3] mock0",
    ):
        assert any(line.startswith(start) for line in lines), start
    view = cli.json("top", "--interval", "0.01")
    counters = dict.fromkeys(COUNTERS.split(), int)
    assert_extends(view, {"space": "default", "per_second": dict, "counters": counters})
    assert list(view["per_second"])[:6] == RATES.split()


def test_doctor(daemon):
    Path("root").mkdir()
    lines = daemon.text("doctor", GPUC_DOCTOR_ROOT="root").splitlines()
    assert {"ok", "warning"} <= {line.split(" ")[0] for line in lines}
    report = daemon.json("doctor", GPUC_DOCTOR_ROOT="root")
    assert_extends(report, {"findings": list, "ok": True})
    for finding in report["findings"]:
        assert_extends(finding, {"verdict": str, "finding": str})
    advised = next(each for each in report["findings"] if "advice" in each)
    assert_extends(advised, {"verdict": "warning", "finding": str, "advice": str})


def test_stop(daemon):
    assert daemon.text("stop") == ""
    assert daemon.process.wait() == 0
    daemon.start()
    assert_extends(daemon.json("stop"), {"stopped": True})
    assert daemon.process.wait() == 0


def test_the_prompt_reads_commands_and_pipelines_from_a_pipe(cli):
    assert cli.text(input="y = sum(\n  x)\nget y\nquit\nget y\n") == "15\n"
    assert cli.text(input="1\nabsent\n2\n", status=1) == "1\n"


def test_options_of_every_command(cli):
    assert cli.json("put", "u", "-", "--on", "mock1", input="v\n1\n")["device"] == "mock1"
    assert cli.text("--socket", cli.socket, "eval", "sum(x)", GPUC_SOCKET="absent") == "15\n"
    assert cli.text("--space", "other", "eval", "x = 7") == ""
    assert cli.text("get", "x", "--space=other") == "7\n"
    assert cli.text("get", "x", GPUC_SPACE="other") == "7\n"
    assert cli.text("eval", "sum(x)") == "15\n"
    assert re.match(r"gpucli \d+\.\d+", cli.text("--version"))


def test_help(daemon):
    commands = "put get eval run kernel render ls info rm save devices stats top doctor tune stop"
    for arguments in (["help"], ["--help"], ["-h"]):
        assert set(commands.split()) <= set(daemon.text(*arguments).split())
    for command in commands.split():
        assert f"gpucli {command}" in daemon.text("help", command)
        assert f"gpucli {command}" in daemon.text(command, "--help")


@pytest.mark.parametrize(
    ("arguments", "exit_status", "status"),
    [
        (["get", "absent"], 1, "not_found"),
        (["eval", "1 +* 2"], 1, "syntax"),
        (["eval", "[1, 2] + [1, 2, 3]"], 1, "shape"),
        (["eval", "[1.5] << 1"], 1, "type"),
        (["eval", "[1, 2][5]"], 1, "range"),
        (["eval", "[1] // 0"], 1, "value"),
        (["tune", "--reset"], 1, "unsupported"),
        (["tune", "--budget", "1", "batch"], 1, "unsupported"),
        (["no-such-command"], 2, "usage"),
        (["ls", "--no-such-option"], 2, "usage"),
        (["put"], 2, "usage"),
        (["ls", "--socket", "absent"], 3, "no_daemon"),
    ],
)
def test_failures(daemon, arguments, exit_status, status):
    assert daemon.text(*arguments, status=exit_status) == ""
    released = {"error": {"status": status, "message": str}}
    assert_extends(daemon.json(*arguments, status=exit_status), released)
