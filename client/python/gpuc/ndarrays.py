"""NumPy arrays to and from libgpuc's layout. Importing this imports NumPy."""

import datetime
import itertools
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpuc import decimals
from gpuc.errors import DataError, UnsupportedTypeError
from gpuc.parts import FORMATS, Part

AnyArray = NDArray[Any]
MICROSECONDS_PER_DAY = 86_400_000_000

# bf16 is widened, which is exact.
DTYPES: dict[str, np.dtype[Any]] = {
    **{name: np.dtype(np.dtype(code).str) for name, code in FORMATS.items()},
    "bf16": np.dtype(np.float32),
    "date": np.dtype("M8[D]"),
    "timestamp": np.dtype("M8[us]"),
    "duration": np.dtype("m8[us]"),
    **dict.fromkeys(("str", "decimal", "time"), np.dtype(object)),
}
_NUMBER_TYPES = {(DTYPES[name].kind, DTYPES[name].itemsize): name for name in FORMATS}


def numpy_dtype(type_name: str) -> np.dtype[Any]:
    return DTYPES[type_name.partition("(")[0]]


def numpy_type_name(dtype_like: Any) -> str:
    dtype = np.dtype(dtype_like)
    if name := _NUMBER_TYPES.get((dtype.kind, dtype.itemsize)):
        return name
    if dtype.kind == "M":
        return "date" if np.datetime_data(dtype)[0] in ("Y", "M", "W", "D") else "timestamp"
    if dtype.kind == "m" and np.datetime_data(dtype)[0] not in ("Y", "M"):
        return "duration"
    if dtype.kind in "UTO":
        return "str"
    if dtype.name == "bfloat16":
        return "bf16"
    raise UnsupportedTypeError(f"gpuc has no type for NumPy's {dtype}", "type")


def time_unit(dtype_like: Any) -> str:
    """Of a datetime64 or timedelta64, as it is written in the brackets."""
    unit, count = np.datetime_data(np.dtype(dtype_like))
    return unit if count == 1 else f"{count}{unit}"


def view_numbers(type_name: str, shape: list[int], data: Any) -> AnyArray:
    return np.ndarray(shape, DTYPES[type_name], data)


def to_numpy(part: Part) -> AnyArray:
    return _masked(part, _read_values(part))


def to_elements(part: Part) -> AnyArray:
    """As to_numpy, for moving rows: all but texts stay the bytes that they are."""
    if part.type == "str":
        return to_numpy(part)
    width = {"date": 4, "bf16": 2, "time": 8}.get(part.type, numpy_dtype(part.type).itemsize)
    width = decimals.ELEMENT_BYTES if part.type.startswith("decimal") else width
    return _masked(part, np.frombuffer(part.data, f"V{width}"))


def from_elements(like: Part, values: AnyArray) -> Part:
    """The inverse of to_elements, with the name and type of `like`."""
    part, elements = Part(like.name, like.type, list(values.shape), b""), np.asarray(values)
    if np.ma.is_masked(values):
        is_null = np.ma.getmaskarray(values).ravel()
        part = part._replace(validity=np.packbits(~is_null, bitorder="little"))
    if like.type == "str":
        return _with_strings(part, elements)
    return part._replace(data=np.ascontiguousarray(elements).reshape(-1).view(np.uint8))


def _masked(part: Part, values: AnyArray) -> AnyArray:
    if memoryview(part.validity).nbytes:
        bits = np.frombuffer(part.validity, np.uint8)
        valid = np.unpackbits(bits, count=values.size, bitorder="little")
        if not valid.all():
            return np.ma.MaskedArray(values, valid == 0).reshape(part.shape)
    return values.reshape(part.shape)


def _read_values(part: Part) -> AnyArray:
    if part.type == "date":
        return np.frombuffer(part.data, np.int32).astype(DTYPES["date"])
    if part.type == "bf16":
        return (np.frombuffer(part.data, np.uint16).astype(np.uint32) << 16).view(np.float32)
    if part.type == "str":
        return _read_strings(part)
    if part.type == "time":  # what lies under a null need not be within a day
        counts = np.frombuffer(part.data, np.int64) % MICROSECONDS_PER_DAY
        return np.array([each.time() for each in counts.view("M8[us]").tolist()], object)
    if part.type.startswith("decimal"):
        return np.array(decimals.read(part.data, part.type), object)
    return np.frombuffer(part.data, DTYPES[part.type])


def _read_strings(part: Part) -> AnyArray:
    """Decodes only the strings in use. The code under a null may be anything."""
    offsets, text = np.frombuffer(part.offsets, np.int64), memoryview(part.strings)
    codes = np.frombuffer(part.data, np.int32)
    if len(offsets) < 2:
        return np.full(len(codes), "", object)
    strings, is_used = np.empty(len(offsets) - 1, object), np.zeros(len(offsets) - 1, bool)
    is_used.put(codes, True, mode="clip")
    bounds = zip(offsets[:-1][is_used].tolist(), offsets[1:][is_used].tolist(), strict=True)
    strings[is_used] = [str(text[start:end], "utf-8") for start, end in bounds]
    return strings.take(codes, mode="clip")


def from_numpy(value: Any) -> Part:
    """Masked elements, None and NaT are null. Contiguous numbers are not copied."""
    values = np.asanyarray(value)
    is_null = getattr(values, "mask", np.False_)
    if values.dtype.kind == "U" and isinstance(value, list | tuple):
        values = np.array(value, object)  # or NumPy would turn any numbers among them into text
    values = np.asarray(values)
    name = ""
    if values.dtype.kind in "OT":
        name, values, is_null = _infer_type(values.astype(object), is_null)
    elif values.dtype.kind in "Mm":
        is_null = is_null | np.isnat(values)
    part = Part(None, name or numpy_type_name(values.dtype), list(values.shape), b"")
    if is_null.any():
        is_null = np.broadcast_to(is_null, values.shape)
        part = part._replace(validity=np.packbits(~is_null.ravel(), bitorder="little"))
    if part.type == "str":
        return _with_strings(part, values)
    if values.dtype.kind in "Mm":
        values = _count_time(values, is_null, part.type)
    native = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    return part._replace(data=native.reshape(-1).view(np.uint8))


def _infer_type(objects: AnyArray, is_null: Any) -> tuple[str, AnyArray, Any]:
    """The name is of a type that NumPy lacks, or empty."""
    is_null = is_null | np.array([item is None for item in objects.flat], bool).reshape(
        objects.shape
    )
    items = objects[~is_null].tolist()
    kinds = set(map(type, items))
    if (kinds or objects.size == 0) and all(issubclass(kind, str) for kind in kinds):
        return "", np.where(is_null, "", objects), is_null
    name = ""
    if kinds and all(issubclass(kind, datetime.date) for kind in kinds):
        known = np.array([np.datetime64(_in_utc(item)) for item in items])
    elif kinds and all(issubclass(kind, datetime.timedelta) for kind in kinds):
        known = np.array(list(map(_as_timedelta64, items)))
    elif kinds == {datetime.time}:
        name, known = "time", np.array(list(map(_since_midnight, items)), np.int64)
    elif Decimal in kinds and kinds <= {Decimal, int}:
        name, data = decimals.write(items)
        known = np.frombuffer(data, f"V{decimals.ELEMENT_BYTES}")
    else:
        known = np.array(items)
    if not name and (known.dtype.kind not in "biufMm" or known.ndim != 1):
        names = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise UnsupportedTypeError(f"gpuc has no type for an array of these {names} values", "type")
    values = np.zeros(objects.shape, known.dtype)
    values[~is_null] = known
    return name, values, is_null


def _as_timedelta64(span: datetime.timedelta) -> Any:
    """NumPy's own conversion wraps around, and drops the nanoseconds of pandas' subclass."""
    if convert := getattr(span, "to_timedelta64", None):
        return convert()
    count = span // datetime.timedelta(microseconds=1)
    if abs(count) >= 2**63:
        raise DataError(f"a duration cannot hold {span}", "value")
    return np.timedelta64(count, "us")


def _since_midnight(time: datetime.time) -> int:
    if time.tzinfo:
        raise UnsupportedTypeError(f"gpuc's times have no zone, and {time} has one", "type")
    return ((time.hour * 60 + time.minute) * 60 + time.second) * 10**6 + time.microsecond


def _in_utc(time: datetime.date) -> datetime.date:
    if isinstance(time, datetime.datetime) and time.tzinfo:
        return time.astimezone(datetime.UTC).replace(tzinfo=None)
    return time


def _count_time(values: AnyArray, is_null: Any, name: str) -> AnyArray:
    counts = values.astype(DTYPES[name]).astype(np.int32 if name == "date" else np.int64)
    changes = (counts.astype(DTYPES[name]).astype(values.dtype) != values) & ~is_null
    if changes.any():
        raise DataError(f"a {name} cannot hold {values[changes][0]} exactly", "value")
    return counts


def _with_strings(part: Part, values: AnyArray) -> Part:
    codes: dict[str, int] = {}
    data = [codes.setdefault(text, len(codes)) for text in values.ravel().tolist()]
    encoded = [text.encode() for text in codes]
    offsets = np.fromiter(itertools.accumulate(map(len, encoded), initial=0), np.int64)
    return part._replace(data=np.array(data, np.int32), offsets=offsets, strings=b"".join(encoded))
