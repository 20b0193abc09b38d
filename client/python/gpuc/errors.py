"""The failures that libgpuc reports. Each is also the built-in exception that fits it."""


class Error(Exception):
    """`status` is the library's name for the failure, such as "syntax" or "not_found"."""

    def __init__(self, message: str, status: str = "invalid") -> None:
        super().__init__(message)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote it


class DataError(Error, ValueError):
    """Shapes that do not fit, a division by zero, or a conversion that would change a value."""


class UnsupportedTypeError(Error, TypeError):
    """An element type or kind of value that an operation does not take."""


class RangeError(Error, IndexError):
    """An index out of range."""


class NotFoundError(Error, KeyError):
    """No such name, function, column or device."""


class HandleError(Error):
    """A value of another connection or process, or of an engine that has ended."""


class OutOfMemoryError(Error, MemoryError):
    """Out of device or host memory."""


class DeviceError(Error):
    """A driver error, a device that is gone, or values on different devices."""


class NoDaemonError(Error, ConnectionError):
    """No daemon answers, or the connection broke."""


class AbortedError(Error):
    """The request was cancelled, and changed no name."""


class DeadlineError(Error, TimeoutError):
    """The request ran past the connection's timeout, and changed no name."""


class DataWarning(UserWarning):
    """A value was loaded with a guess, or without some of its meaning."""


_BY_STATUS: dict[str, type[Error]] = {
    "shape": DataError,
    "value": DataError,
    "type": UnsupportedTypeError,
    "range": RangeError,
    "not_found": NotFoundError,
    "handle": HandleError,
    "memory": OutOfMemoryError,
    "device": DeviceError,
    "device_lost": DeviceError,
    "no_daemon": NoDaemonError,
    "aborted": AbortedError,
    "deadline": DeadlineError,
}


def is_loss(error: Error) -> bool:
    """Whether the engine is gone, and with it every socket and handle."""
    return error.status in ("no_daemon", "device_lost")


def raise_status(status: str, message: bytes) -> None:
    """Called by _gpuc."""
    raise _BY_STATUS.get(status, Error)(message.decode(errors="replace"), status)
