"""Usage: bundle.py WHEEL FOLDER. Writes a manylinux wheel to FOLDER, and prints its path.

It adds every library that the wheel's programs load, except glibc's. auditwheel would do so too,
but it puts a Python script in place of each program, and gpucli would take ten times as long.
"""

import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread))\.so")
WHEEL = (sys.executable, "-m", "wheel")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def outside_libraries(program: Path, root: Path) -> dict[str, Path]:
    listing = run("ldd", program)
    if "not found" in listing:
        sys.exit(f"bundle.py: {program.name} lacks a library:\n{listing}")
    found = {name: Path(path) for name, path in re.findall(r"(\S+) => (/.*) \(0x", listing)}
    return {
        name: path
        for name, path in found.items()
        if not GLIBC.search(name) and not path.resolve().is_relative_to(root)
    }


def copy_licence(library: Path, folder: Path) -> None:
    """From the Debian package that owns the library."""
    if not shutil.which("dpkg-query"):
        print(f"bundle.py: add the licence of {library.name} before publishing", file=sys.stderr)
        return
    package = run("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}").split(":")[0]
    folder.mkdir(exist_ok=True)
    shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / package)


def add_libraries(root: Path) -> None:
    (data,) = root.glob("*.data/data")
    (metadata,) = root.glob("*.dist-info")
    libraries: dict[str, Path] = {}
    for program in (data / "bin").iterdir():
        libraries |= outside_libraries(program, root)
    for name, path in libraries.items():
        run("patchelf", "--set-rpath", "$ORIGIN", "--output", data / "lib/gpuc" / name, path)
        copy_licence(path, metadata / "licenses")


def platform_tag(root: Path) -> str:
    """Names the oldest glibc that has every symbol in use."""
    binaries = [*root.glob("*.so"), *root.glob("*.data/data/bin/*"), *root.rglob("*.so.*")]
    minors = re.findall(r"Name: GLIBC_2\.(\d+)", run("readelf", "--version-info", *binaries))
    return f"manylinux_2_{max(map(int, minors))}_{platform.machine()}"


def main(wheel: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name).resolve()
        run(*WHEEL, "unpack", wheel, "--dest", work)
        (root,) = work.iterdir()
        add_libraries(root)
        run(*WHEEL, "pack", root, "--dest-dir", work)
        tagged = run(
            *WHEEL, "tags", "--platform-tag", platform_tag(root), work / wheel.name
        ).strip()
        print(shutil.copy(work / tagged, folder))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
