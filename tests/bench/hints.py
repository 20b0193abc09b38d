"""Types that the cases share. The gpuc package is imported only once the options have said which
build's it is, so annotations take its names from here."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

__all__ = ["Connection", "HostArray"]

HostArray = NDArray[Any]

if TYPE_CHECKING:
    from gpuc import Connection
else:
    Connection = Any
