"""A connection to the daemon: its names, pipelines, devices and counters."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator

import _gpuc
from gpuc.client import Client
from gpuc.errors import NotFoundError
from gpuc.expression import PLAIN, identifier, is_integers
from gpuc.floats import Floats, is_floats
from gpuc.hints import TYPE_CHECKING, Any, Deferred, Self
from gpuc.host import to_host, to_python
from gpuc.info import Device, Info, Job, read_info
from gpuc.kept import KeptValues
from gpuc.parts import TABLE
from gpuc.session import Handle

if TYPE_CHECKING:
    import warnings

    from gpuc import array, calls, evaluator, lazy, loading, table
else:
    warnings = Deferred("warnings")
    array = Deferred("gpuc.array")
    calls = Deferred("gpuc.calls")
    evaluator = Deferred("gpuc.evaluator")
    lazy = Deferred("gpuc.lazy")
    table = Deferred("gpuc.table")
    loading = Deferred("gpuc.loading")


def connect(
    socket: str | os.PathLike[str] | None = None,
    *,
    space: str | None = None,
    device: str | None = None,
    start: bool = True,
    timeout: float | None = None,
) -> Connection:
    """Connects to `socket`, or else finds the daemon as gpucli does and, with `start`, starts one
    if there is none. `device` is where new arrays go. A request that takes more than `timeout`
    seconds raises DeadlineError."""
    if timeout is not None and not timeout > 0:
        raise ValueError(f"timeout is a number of seconds above 0, or None, not {timeout!r}")
    return Connection(None if socket is None else os.fspath(socket), space, device, start, timeout)


class Connection:
    """Threads may share one. It survives a fork and a lost engine, and pickles as its address."""

    def __init__(
        self,
        socket: str | None,
        space: str | None,
        device: str | None,
        start: bool,
        timeout: float | None = None,
    ) -> None:
        self._kept = KeptValues()
        self._client = Client((socket, space, device, start, timeout), self._kept.drop_replaceable)

    @property
    def socket(self) -> str:
        return self._client.socket

    def put(self, name: str, value: Any, *, device: str | None = None) -> Any:
        """Gives a name a value, from the host or the daemon, and returns its Array or Table."""
        statements = f"{identifier(name)} = {{0}}; {{0}}"
        prefix = "v" if name.startswith("_") else "_"  # a temporary must not hide the name
        is_plain = type(value) in (bool, int, float) and device is None
        term = value if is_plain else self._place(value, device)._term
        (handle,) = self._evaluator.keep([term], statements, prefix=prefix)
        handle.name = name
        return _note_origin(self._wrap(handle), value)

    def load(
        self,
        name: str,
        path: str | os.PathLike[str],
        /,
        *paths: str | os.PathLike[str],
        device: str | None = None,
        **options: Any,
    ) -> Any:
        """As `gpucli put`: gives a name a file, or a table's files or folder. Each keyword is a
        flag, as in append=True, except_=["a"] or types={"zip": "str"}. Returns the Array or Table,
        or None for a model or a file of several values."""
        _, space, usual_device, _, timeout = self._client.options
        options |= {"space": space, "timeout": timeout}
        options["on"] = device or (None if options.get("append") else usual_device)
        self._client.ask(_gpuc.counters)  # finds the daemon, and follows earlier releases
        files = [os.fspath(each) for each in (path, *paths)]
        answer = loading.put(name, files, options | {"socket": self.socket})
        return self[name] if answer.get("kind") in ("array", "table") else None

    def append(self, name: str, rows: Any) -> None:
        """Adds rows from the host to a name's table or array, which keeps its types."""
        if isinstance(rows, lazy.Value):
            raise TypeError("append takes rows from the host; use concatenate for the daemon's")
        self._client.append(name, to_host(rows))

    def get(self, name: str) -> Any:
        """Downloads a name: a Python scalar, a NumPy array, or a HostTable."""
        return to_python(self._client.fetch(identifier(name), {})[0])

    def eval(self, text: str, /, **bindings: Any) -> Any:
        """Runs a pipeline and downloads its results as `get` does: None, one, or a tuple."""
        results = self._client.fetch(text, bindings and _bound(bindings))
        if len(results) == 1:
            return to_python(results[0])
        return tuple(map(to_python, results)) or None

    def run(self, text: str, /, **bindings: Any) -> Any:
        """As `eval`, but each result stays on its device as an Array or Table."""
        return _results([self._wrap(each) for each in self._client.keep(text, _bound(bindings))])

    def explain(self, text: str, /, **bindings: Any) -> str:
        """The steps that a pipeline would take."""
        return self._client.explain(text, _bound(bindings))

    def upload(self, value: Any, *, device: str | None = None) -> Any:
        """An Array or Table with no name, whose memory is freed with it."""
        return _note_origin(self._place(value, device).compute(), value)

    def compute(self, *values: lazy.Value) -> tuple[Any, ...]:
        """Makes several values resident in one pipeline, which does their shared work once."""
        return tuple(map(self._wrap, self._evaluator.keep([v._term for v in values])))

    def call(self, function: str, /, *args: Any, **options: Any) -> Any:
        """A lazy call of a built-in, or of a stored function or kernel that gives one array."""
        return calls.call(self, function, None, args, options)

    def function(self, name: str, returns: calls.Returns | None = None) -> Callable[..., Any]:
        """As `call`, for a function that returns a Table, or a tuple such as (Array, Array)."""
        return lambda *args, **options: calls.call(self, name, returns, args, options)

    def kernel(self, source: str, /, **defines: object) -> list[Info]:
        """Builds OpenCL C, and names each of its kernels after itself."""
        definitions = tuple(f"{name}={value}" for name, value in defines.items())
        return list(map(read_info, self._client.ask(_gpuc.register, source, definitions)))

    def names(self) -> dict[str, Info]:
        return {info.name or "": info for info in map(read_info, self._client.ask(_gpuc.names))}

    def remove(self, *names: str) -> None:
        """Removes all of the names or, if one does not exist, none. One that names nothing stands
        for all that start with it and `__`, as a file's tensors do."""
        self._ask_with_prefixes(_gpuc.remove, names)

    def save(self, *names: str) -> None:
        """Makes the names' present values outlive the daemon. Warns of any unsaved names that the
        functions among them use. Takes prefixes as `remove` does."""
        if unsaved := self._ask_with_prefixes(_gpuc.save, names):
            listed = ", ".join(map(repr, unsaved))
            warnings.warn(
                f"a saved function uses names that a restart would lose or set back; "
                f"save({listed}) keeps them",
                stacklevel=2,
            )

    def devices(self) -> list[Device]:
        return list(map(Device._make, self._client.ask(_gpuc.devices)))

    def stats(self) -> dict[str, int]:
        return dict(self._client.ask(_gpuc.counters))

    def jobs(self) -> list[Job]:
        """The running and waiting requests of every client of the space, oldest first."""
        return list(map(Job._make, self._client.ask_aside(_gpuc.jobs)))

    def cancel(self, job: Job | int, /) -> None:
        """Ends a request, which then changes no name and raises AbortedError in its caller."""
        self._client.ask_aside(_gpuc.cancel, job.id if isinstance(job, Job) else job)

    def warm(self, progress: Callable[[int, int], object] | None = None) -> int:
        """Waits until the general programs are built, which answer new pipelines at once, and
        gives their number. Meanwhile it calls `progress(built, total)`."""
        while True:
            built, total, is_done = self._client.ask(_gpuc.warm)
            if progress:
                progress(built, total)
            if is_done:
                return int(total)
            time.sleep(0.05)

    def close(self) -> None:
        """Frees its values that have no name, and abandons any request that was interrupted."""
        self._client.close()

    def __getitem__(self, name: str) -> Any:
        """The name's present value, as an Array or Table."""
        return self._wrap(self._client.open(identifier(name)))

    def __setitem__(self, name: str, value: Any) -> None:
        self.put(name, value)

    def __delitem__(self, name: str) -> None:
        self._client.ask(_gpuc.remove, (name,))

    def __contains__(self, name: str) -> bool:
        return name in self.names()

    def __iter__(self) -> Iterator[str]:
        return iter(self.names())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self.socket, *self._client.options[1:])

    def __repr__(self) -> str:
        return f"<gpuc.Connection to {self.socket}>"

    @property
    def _evaluator(self) -> evaluator.Evaluator:
        """Made at its first use. Threads that race for that get the same one."""
        own: dict[str, evaluator.Evaluator] = vars(self)
        if "_evaluator" not in own:
            own.setdefault("_evaluator", evaluator.Evaluator(self._client, self._kept))
        return own["_evaluator"]

    def _ask_with_prefixes(self, request: Callable[..., Any], names: tuple[str, ...]) -> Any:
        try:
            return self._client.ask(request, names)
        except NotFoundError:
            known = self.names()
            expanded = [each for name in names for each in _stands_for(name, known)]
            if expanded == list(names):
                raise
        return self._client.ask(request, tuple(dict.fromkeys(expanded)))

    def _place(self, value: Any, device: str | None) -> lazy.Value:
        if isinstance(value, lazy.Value):
            return value if device is None else value.to(device)
        host = to_host(value)
        return (table.Table if host.kind == TABLE else array.Array)(
            self, self._client.upload(host, device)
        )

    def _wrap(self, handle: Handle) -> lazy.Value:
        is_table = handle.description is not None and handle.description[0] == TABLE
        return (table.Table if is_table else array.Array)(self, handle)


def _stands_for(name: str, known: dict[str, Info]) -> list[str]:
    if not name or name in known:
        return [name]
    starts = (f"{name}__", name) if name.endswith("__") and name != "__" else f"{name}__"
    return [each for each in known if each.startswith(starts)] or [name]


def _note_origin(result: lazy.Value, source: Any) -> lazy.Value:
    """An ndarray with no axes changes in place, unlike a number or a NumPy scalar."""
    is_container = hasattr(source, "__setitem__") and not isinstance(source, lazy.Value)
    if is_container and isinstance(result, array.Array):
        result._is_from_ndarray = True
    return result


def _bound(bindings: dict[str, Any]) -> dict[str, Any]:
    for name, value in bindings.items():
        if type(value) in PLAIN:
            continue
        # Binding host data should not load the modules of lazy values.
        if "gpuc.lazy" in sys.modules and isinstance(value, lazy.Value):
            bindings[name] = value.compute()._term
        elif is_integers(value):
            bindings[name] = tuple(value)
        elif is_floats(value):
            bindings[name] = Floats(value)
        elif not isinstance(value, str):
            bindings[name] = to_host(value)
    return bindings


def _results(results: list[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results) or None
