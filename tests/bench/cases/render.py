"""Frames of a textured, lit mesh: beside OpenGL on the same device, by size, and by triangles."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing

import numpy as np

import scenes
from daemons import Daemon
from harness import Bench, case, measure, measure_in_c, optional
from hints import HostArray
from opengl import OpenGL
from results import Result
from scenes import Scene

FULL_HD = (1920, 1080)
SIZES = ((256, 256), (512, 512), (1280, 720), FULL_HD, (3840, 2160))
SPOT_TRIANGLES = 5856


def small_scene(bench: Bench) -> Scene:
    if bench.spot.is_dir():
        return scenes.spot(bench.spot, bench.build, bench.daemon)
    print(f"bench: no Spot in {bench.spot}, so a torus stands in; see --spot", file=sys.stderr)
    return scenes.torus(SPOT_TRIANGLES)


def full_hd(bench: Bench) -> tuple[int, int]:
    return bench.side(FULL_HD[0]), bench.side(FULL_HD[1])


def check_drawn(image: HostArray) -> HostArray:
    covered = image[:, :, 3] == np.iinfo(np.uint8).max
    if not 1 / 20 < covered.mean() < 3 / 4 or image[covered, :3].std() < 1:
        raise AssertionError("the frame does not show a shaded mesh")
    return image


def check_alike(who: str, got: HostArray, expected: HostArray) -> None:
    """Rasterizers differ along edges and in their choice of mip level, but little on the whole."""
    coverage = np.mean(got[:, :, 3] == expected[:, :, 3])
    levels = np.mean(np.abs(got.astype(np.int16) - expected))
    if not (coverage >= 199 / 200 and levels < 1):
        raise AssertionError(f"{who} agrees on {coverage:.2%} of pixels, off by {levels:.2f}")


def time_opengl(bench: Bench, scene: Scene, size: tuple[int, int], own: HostArray) -> list[float]:
    """Seconds for a frame that is queued, and for one that is waited for."""
    model = bench.conn.eval(scenes.MODEL)
    whole = bench.conn.eval(scenes.projection(*size)) @ bench.conn.eval(scenes.VIEW) @ model
    with closing(OpenGL(bench.on_gpu)) as opengl:

        def draw_and_wait() -> None:
            opengl.draw()
            opengl.wait()

        opengl.load(scene)
        opengl.aim(*size, model, whole)
        opengl.draw()
        check_alike(opengl.renderer, opengl.read(), own)
        return [measure(opengl.draw, opengl.wait), measure(draw_and_wait)]


def beside_opengl(bench: Bench, scene: Scene, target_s: float) -> Iterator[Result]:
    size = full_hd(bench)
    text = scenes.frame(*size)
    scene.upload(bench.conn)
    image = check_drawn(bench.conn.eval(text))
    work = f"render {scene.name}, {size[0]} x {size[1]}"
    results = [
        Result(f"{work}, queued", bench.time(text), details=[f"{bench.launches(text)} launches"]),
        Result(f"{work}, waited for", measure(lambda: bench.conn.run(f"out = {text}"))),
    ]
    if bench.with_peers:
        with optional("OpenGL"):
            for result, seconds in zip(
                results, time_opengl(bench, scene, size, image), strict=True
            ):
                result.peers["OpenGL"] = seconds
    for result in results:
        yield result.expect_within(target_s).expect_ratio("OpenGL", 1)


@case
def spot(bench: Bench) -> Iterator[Result]:
    yield from beside_opengl(bench, small_scene(bench), 0.3e-3)


@case
def million(bench: Bench) -> Iterator[Result]:
    yield from beside_opengl(bench, scenes.torus(bench.length(10**6)), 2e-3)


def time_size(daemon: Daemon, width: int, height: int) -> tuple[HostArray, list[float]]:
    """A frame, and its seconds when left resident and when copied back into new memory."""
    text = f"out = {scenes.frame(width, height)}"
    times = [measure(lambda: daemon.conn.run(text)), measure_in_c(daemon, "job", "new", text)]
    return check_drawn(daemon.conn.get("out")), times


@case
def sizes(bench: Bench) -> Iterator[Result]:
    scene = small_scene(bench)
    scene.upload(bench.conn)
    with ExitStack() as stack:
        cpus = {}
        if bench.on_gpu:
            with optional("CPU"):
                cpus["CPU"] = stack.enter_context(bench.other_daemon("--device", "cpu"))
        for daemon in cpus.values():
            scene.upload(daemon.conn)
        for width, height in SIZES:
            size = bench.side(width), bench.side(height)
            work = f"render {scene.name}, {size[0]} x {size[1]}"
            image, own = time_size(bench.daemon, *size)
            results = [
                Result(f"{work}, resident", own[0]),
                Result(f"{work}, allocated and copied back", own[1]),
            ]
            for name, daemon in cpus.items():
                other_image, times = time_size(daemon, *size)
                check_alike(name, other_image, image)
                for result, seconds in zip(results, times, strict=True):
                    result.peers[name] = seconds
            yield from results


def time_and_peak(bench: Bench, scene: Scene) -> tuple[float, int]:
    """On a daemon of its own, whose peak memory is then this scene's."""
    text = scenes.frame(*full_hd(bench))
    with bench.other_daemon() as daemon:
        scene.upload(daemon.conn)
        check_drawn(daemon.conn.eval(text))
        peak_bytes = daemon.conn.stats()["bytes_peak"]
        return measure_in_c(daemon, "queue", text), peak_bytes


@case
def scaling(bench: Bench) -> Iterator[Result]:
    few, many = (scenes.torus(bench.length(count)) for count in (400_000, 4_000_000))
    (few_s, few_bytes), (many_s, many_bytes) = time_and_peak(bench, few), time_and_peak(bench, many)
    yield Result(f"render {few.name}", few_s, details=[f"{few_bytes / 1e6:.0f} MB"])
    result = Result(f"render {many.name}", many_s, details=[f"{many_bytes / 1e6:.0f} MB"])
    result.expect("10x the time", many_s <= 10 * few_s)
    yield result.expect("10x the memory", many_bytes <= 10 * few_bytes)


@case
def awkward_triangles(bench: Bench) -> Iterator[Result]:
    """Those whose boxes fill the picture: slivers that cover little of it, and layers."""
    width, height = full_hd(bench)
    shapes = {
        "slivers": (bench.length(100_000), [[-1, -1, 0, 1], [-0.999, -1, 0, 1], [1, 1, 0, 1]]),
        "full layers": (bench.length(1000), [[-2, -2, 0, 1], [6, -2, 0, 1], [-2, 6, 0, 1]]),
    }
    for name, (count, corners) in shapes.items():
        bench.conn.run(
            f"let shift = (rand([{count}, 1, 4], seed=1) - 0.5) * [1, 0, 1, 0]\n"
            f"clip = cast(reshape(shift + {corners}, [-1, 4]), f32)\n"
            f"triangles = cast(reshape(arange({3 * count}), [-1, 3]), i32)"
        )
        text = f"let ids, depth = rasterize(clip, triangles, {width}, {height}); ids"
        if not 0 <= bench.conn.eval(text).max() < count:
            raise AssertionError(f"no {name} were drawn")
        yield Result(f"rasterize {count:,} {name}, {width} x {height}", bench.time(text))
