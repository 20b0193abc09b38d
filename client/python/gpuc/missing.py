"""The error for an attribute that pandas has, with what to write in its place."""

ON_ARRAYS = {
    "abs": "abs(x)",
    "between": "(x >= low) & (x <= high)",
    "dropna": "x[~x.is_null()]",
    "diff": 't.window(order="a", change=x - x.lag())',
    "ffill": 't.window(order="a", filled=x.last(rows=[None, 0]))',
    "fillna": "x.fill_null(value)",
    "isna": "x.is_null()",
    "isnull": "x.is_null()",
    "notna": "~x.is_null()",
    "notnull": "~x.is_null()",
    "nunique": 'conn.call("count_distinct", x)',
    "quantile": "np.quantile(x, q)",
    "rank": 't.window(order=x, place=gpuc.call("rank"))',
    "rolling": 't.window(order="a", smooth=x.mean(rows=[-2, 0]))',
    "shift": 't.window(order="a", before=x.lag())',
    "sort_values": "np.sort(x)",
    "to_numpy": "x.numpy()",
    "unique": "np.unique(x)",
    "value_counts": "np.unique(x, return_counts=True)",
    "values": "x.numpy()",
}

ON_TIMES = {
    "dayofweek": "x.dt.weekday",
    "floor": 'x.dt.trunc("hour")',
    "isocalendar": "x.dt.week",
    "normalize": 'x.dt.trunc("day")',
    "tz_convert": 'x.dt.to_zone("Europe/Oslo")',
    "tz_localize": 'x.dt.from_zone("Europe/Oslo")',
}

ON_STRINGS = {
    "cat": "x.str.concat(y)",
    "endswith": "x.str.ends_with(suffix)",
    "extract": "x.str.regexp_extract(pattern, 1)",
    "find": "x.str.position(part) - 1",
    "len": "x.str.length()",
    "lstrip": "x.str.ltrim()",
    "match": 'x.str.regexp_matches("^pattern")',
    "rstrip": "x.str.rtrim()",
    "slice": "x.str.substring(start + 1, length)",
    "split": "x.str.split_part(delimiter, 1)",
    "startswith": "x.str.starts_with(prefix)",
    "strip": "x.str.trim()",
}

ON_TABLES = {
    "dropna": 't[~t["a"].is_null()]',
    "dtypes": "t.types",
    "groupby": 't.group_by("a", total=t["c"].sum())',
    "iloc": "t[rows]",
    "loc": 't[rows], or t["a"] = np.where(mask, value, t["a"])',
    "merge": 't.join(right, on="a")',
    "query": 't[t["a"] > 0]',
    "sort_values": 't.sort("a")',
    "tail": "t[-5:]",
}


def error(message: str, equivalent: str | None) -> AttributeError:
    return AttributeError(f"{message}; write as in {equivalent}" if equivalent else message)
