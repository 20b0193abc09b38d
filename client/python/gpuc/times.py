"""`x.dt`: the daemon's functions of dates and times, as attributes of an array."""

from __future__ import annotations

from gpuc import missing
from gpuc.hints import TYPE_CHECKING, Any


def _field(function: str) -> Any:
    return property(lambda self: self._array._call(function), doc=f"The built-in `{function}`.")


class TimeMethods:
    __slots__ = ("_array",)

    def __init__(self, array: Any) -> None:
        self._array = array

    year, quarter, month, week = map(_field, ("year", "quarter", "month", "week"))
    day, weekday, date = map(_field, ("day", "weekday", "date"))
    hour, minute, second = map(_field, ("hour", "minute", "second"))

    def trunc(self, unit: str) -> Any:
        """The start of the unit, such as "month", that each lies in."""
        return self._array.connection.call("date_trunc", unit, self._array)

    def add_months(self, n: Any) -> Any:
        return self._array._call("add_months", n)

    def to_zone(self, zone: str) -> Any:
        """What the zone's clocks show at these times of UTC."""
        return self._array._call("to_zone", zone)

    def from_zone(self, zone: str) -> Any:
        """The times of UTC at which the zone's clocks show these."""
        return self._array._call("from_zone", zone)

    def strftime(self, format: str) -> Any:
        return self._array._call("strftime", format)

    if not TYPE_CHECKING:  # or a type checker would accept any name

        def __getattr__(self, name: str) -> Any:
            raise missing.error(f"x.dt has no attribute '{name}'", missing.ON_TIMES.get(name))
