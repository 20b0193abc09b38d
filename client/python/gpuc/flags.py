"""Python's values as gpucli's flags."""

from collections.abc import Iterable, Mapping


def flag_list(items: Iterable[str]) -> str:
    """gpucli splits a list as it does a row of CSV."""
    return ",".join(map(_quoted, items))


def flags_of(options: Mapping[str, object]) -> list[str]:
    """`no_header=True` is --no-header, `except_=["a"]` is --except=a, and `types={"a": "i8"}` is
    --types=a=i8. None and False are no flag."""
    flags = []
    for key, value in options.items():
        flag = "--" + key.removesuffix("_").replace("_", "-")
        if isinstance(value, Mapping):
            value = [f"{name}={item}" for name, item in value.items()]
        if isinstance(value, Iterable) and not isinstance(value, str):
            value = flag_list(map(str, value))
        if value is True:
            flags.append(flag)
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


def _quoted(item: str) -> str:
    is_plain = item and item == item.strip() and not set(item) & set(',"\r\n')
    return item if is_plain else '"' + item.replace('"', '""') + '"'
