"""The scenes that rendering is timed on: a textured mesh under one camera and two lights."""

import math
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from daemons import Build, Daemon
from hints import Connection, HostArray

AMBIENT = 0.2
TO_LIGHT = (-1.0, 2.0, 2.0)
MODEL = "rotate(140, [0.3, 1, 0])"
VIEW = "look_at([0, 0.1, 3], [0, 0.1, 0])"


@dataclass(frozen=True)
class Scene:
    name: str
    positions: HostArray
    normals: HostArray
    uvs: HostArray
    indices: HostArray
    texture: HostArray  # u8[height, width, 3]

    def upload(self, conn: Connection) -> None:
        """Names what `frame` uses."""
        for name in ("positions", "normals", "uvs", "indices", "texture"):
            conn.put(name, getattr(self, name))
        conn.run(
            "vertices = table(position=positions, normal=normals, uv=uvs)\n"
            "chain = mipmaps(texture)\n"
            f'lights = table(kind=["ambient", "directional"], intensity=[{AMBIENT}, {1 - AMBIENT}],'
            f" direction=-array([[0, 0, 0], {list(TO_LIGHT)}]))"
        )


def projection(width: int, height: int) -> str:
    return f"perspective(40, {width / height}, 0.5, 10)"


def frame(width: int, height: int) -> str:
    return (
        f"render(vertices, indices, {width}, {height}, model={MODEL}, view={VIEW},"
        f" projection={projection(width, height)}, textures=chain, lights=lights)"
    )


def torus(n_triangles: int) -> Scene:
    """Of at least that many triangles, and about as large in the picture as Spot."""
    sides = math.ceil(math.sqrt(n_triangles / 4))
    rings = math.ceil(n_triangles / (2 * sides))
    u, v = np.meshgrid(np.linspace(0, 1, rings + 1), np.linspace(0, 1, sides + 1), indexing="ij")
    along, around = 2 * np.pi * u.ravel(), 2 * np.pi * v.ravel()
    outwards = np.stack([np.cos(along), np.sin(along), np.zeros_like(along)], axis=1)
    normals = outwards * np.cos(around)[:, None] + np.outer(np.sin(around), [0, 0, 1])
    corners = (np.arange(rings)[:, None] * (sides + 1) + np.arange(sides)).reshape(-1, 1)
    indices = corners + np.array([0, sides + 1, 1, 1, sides + 1, sides + 2])
    rows, columns = np.indices((1024, 1024))
    texture = np.stack([rows // 4, columns // 4, (rows // 32 + columns // 32) % 2 * 255], axis=2)
    return Scene(
        f"{2 * rings * sides:,} triangles",
        (0.65 * outwards + 0.35 * normals).astype(np.float32),
        normals.astype(np.float32),
        np.stack([2 * u.ravel(), v.ravel()], axis=1).astype(np.float32),
        indices.reshape(-1, 3).astype(np.int32),
        texture.astype(np.uint8),
    )


def spot(folder: Path, build: Build, daemon: Daemon) -> Scene:
    """Read by gpucli, through the daemon."""
    for name, file in (("spot", "spot_triangulated.obj"), ("skin", "spot_texture.png")):
        command = [str(build.program("gpucli")), "put", name, str(folder / file)]
        subprocess.run(command, env=daemon.environment, check=True)
    columns = (f"spot_vertices.{column}" for column in ("position", "normal", "uv"))
    parts = (*columns, "spot_triangles.indices", "skin[:, :, :3]")
    return Scene("Spot", *map(daemon.conn.eval, parts))
