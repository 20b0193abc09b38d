"""Usage: check_cycles.py BUILD. Fails on a cycle among the Python package's modules, or among the
client library's files.

Every Python import counts, even one that is deferred or for a type checker alone, and the package
may not import its own modules inside a function. In C, a file and its header are one node, and both
includes and calls count. Calls are read from the objects in BUILD, as gpuc.h declares many of them.
"""

import ast
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

CLIENT = Path(__file__).resolve().parents[2] / "client"
Graph = dict[str, set[str]]


def python_modules() -> dict[str, ast.Module]:
    root = CLIENT / "python"
    names = {path: path.relative_to(root).with_suffix("") for path in root.glob("gpuc/**/*.py")}
    return {
        ".".join(name.parts).removesuffix(".__init__"): ast.parse(path.read_text())
        for path, name in names.items()
    }


def own_imports(tree: ast.AST, modules: dict[str, ast.Module]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in modules)
        elif isinstance(node, ast.ImportFrom) and node.level:
            sys.exit(f"check_cycles: write out the relative import '{ast.unparse(node)}'")
        elif isinstance(node, ast.ImportFrom) and node.module in modules:
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in modules else node.module
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "Deferred":
            yield from modules.keys() & {ast.literal_eval(node.args[0])}


def imports_in_functions(modules: dict[str, ast.Module]) -> Iterator[str]:
    for name, tree in modules.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                for imported in sorted(set(own_imports(node, modules))):
                    yield f"{name}.{node.name} imports {imported} inside a function"


def library_node(path: Path) -> str:
    return str(path.resolve().relative_to(CLIENT).with_suffix(""))


def library_symbols(build: Path, which: str) -> Iterator[tuple[str, str]]:
    """Each file's node, with each global symbol that nm lists under the option `which`."""
    for unit in json.loads((build / "compile_commands.json").read_text()):
        source = (build / unit["file"]).resolve()
        if source.is_relative_to(CLIENT / "lib"):
            command = ["nm", "--extern-only", "--just-symbols", which, build / unit["output"]]
            for symbol in subprocess.check_output(command, text=True).split():
                yield library_node(source), symbol


def library_graph(build: Path) -> Graph:
    graph: Graph = {}
    for path in CLIENT.glob("lib/**/*.[ch]"):
        names = re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
        headers = [folder / name for name in names for folder in (path.parent, CLIENT)]
        used = graph.setdefault(library_node(path), set())
        used.update(library_node(header) for header in headers if header.exists())
    homes = {symbol: node for node, symbol in library_symbols(build, "--defined-only")}
    if not homes:
        sys.exit(f"check_cycles: {build} is not a build of this tree")
    for node, symbol in library_symbols(build, "--undefined-only"):
        graph[node].add(homes.get(symbol, node))
    return graph


def cycles(graph: Graph) -> Iterator[str]:
    try:
        TopologicalSorter({node: used - {node} for node, used in graph.items()}).prepare()
    except CycleError as error:
        yield "a cycle: " + " uses ".join(reversed(error.args[1]))


def main(build: str) -> int:
    modules = python_modules()
    imports = {name: set(own_imports(tree, modules)) for name, tree in modules.items()}
    faults = [*imports_in_functions(modules), *cycles(imports), *cycles(library_graph(Path(build)))]
    for fault in faults:
        print(f"check_cycles: {fault}", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
