"""Users' kernels and the tuning values, on the CPU's OpenCL device."""

import os
import subprocess
from pathlib import Path

import pytest
from released import assert_extends, assert_listing

# Each has a value that it takes on any device.
SETTINGS = """
    aggregate_bytes=16384 aggregate_item_points=2 aggregate_windows=4 aggregate_copies=4
    block_m=192 block_n=192 block_k=64 matmul_wgmma=0 matmul_m=0 matmul_n=0 matmul_k=0
    matmul_item_n=0 matmul_parts=0 order_local_bytes=0 sort_items=4 wide_sort_items=4
    wide_sort_group=0 scan_item_bytes=16 sort_registers=128 scan_registers=128
    compact_registers=128 small_triangle=16 strip_rows=4 raster_groups_per_unit=4 batch=2
    part_batches=2 row_lanes=8 fitted_points=512 streamed_bytes=32 held_bytes=64 side_bytes=128
    held_lanes=8 group_size=32 group_points=1 groups_per_unit=4 vector_bytes=16 aligned_vectors=1
    map_loads=4 tile=16 tile_bytes=0 channel_points=1024 local_bytes=32768 long_indices=1
    inline_ptx=0 held_reads=8
"""


def test_kernel(start_cpu_daemon):
    daemon = start_cpu_daemon()
    Path("k.cl").write_text(
        "kernel void scale(global const float *x, global float *y)"
        "{ y[get_global_id(0)] = A * x[get_global_id(0)] + B; }"
    )
    kernel = "kernel", "k.cl", "-D", "A=2", "-DB=1"
    assert daemon.text(*kernel) == ""
    signature = "scale(x: f32[...], y: out f32[...])"
    assert_extends(
        daemon.json(*kernel), [{"name": "scale", "kind": "kernel", "signature": signature}]
    )
    assert (
        daemon.text("eval", "scale(array([1, 2], dtype=f32), zeros([2], dtype=f32))")
        == "3.0\n5.0\n"
    )


def test_each_tuning_value_is_set_and_shown_by_its_name(start_cpu_daemon):
    daemon = start_cpu_daemon(GPUC_TUNING=",".join(SETTINGS.split()))
    heading, *lines = daemon.text("tune", "--show").splitlines()
    assert_listing(heading, "setting,value,source")
    piped = {line.split(",")[0]: line for line in lines}
    shown = daemon.json("tune", "--show")
    assert_extends(shown, {"device": "cpu0", "settings": list})
    settings = {each["name"]: each for each in shown["settings"]}
    for name, value in (each.split("=") for each in SETTINGS.split()):
        assert_listing(piped[name], f"{name},{value},environment")
        assert_extends(settings[name], {"name": name, "value": int(value), "source": "environment"})


@pytest.mark.parametrize("preset", ["gpu", "cpu", "simulator"])
def test_presets(start_cpu_daemon, preset):
    settings = start_cpu_daemon(GPUC_TUNING=preset).json("tune", "--show")["settings"]
    assert {each["name"]: each["source"] for each in settings}["batch"] == "environment"


def test_reset(start_cpu_daemon):
    daemon = start_cpu_daemon()
    assert daemon.text("tune", "--reset") == ""
    after = daemon.json("tune", "--reset")
    assert_extends(after, {"device": "cpu0", "settings": list})
    assert_extends(after["settings"][0], {"name": str, "value": int, "source": "default"})


def test_auto_opens_every_device_and_gpu_insists_on_one(start_cpu_daemon, start_daemon):
    auto = start_daemon("--device", "auto")
    kinds = {each["kind"] for each in auto.json("devices")}
    assert "cpu" in kinds
    if "gpu" in kinds:
        assert start_daemon("--device", "gpu").json("devices")[0]["name"] == "gpu0"
    else:
        auto.stop()
        command = [os.environ["GPUCD"], "--device", "gpu"]
        assert subprocess.run(command, env=auto.environment).returncode == 1
