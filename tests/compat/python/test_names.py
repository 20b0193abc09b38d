"""The package's public names and signatures. Where a class is defined is no part of them."""

import importlib
import inspect
from collections.abc import Mapping
from functools import reduce
from inspect import Parameter

import pytest

import gpuc

# A ** parameter is listed where the caller chooses the keywords. Where it only passed on a fixed
# set of options, test_programs.py uses those. A default of ... stands for any default.
SIGNATURES = """
connect(socket=None, *, space=None, device=None, start=True)
from_arrow(source, columns=(), *, decimals_as_f64=False)
Error(message, status='invalid')

Connection.put(self, name, value, *, device=None)
Connection.get(self, name)
Connection.eval(self, text, /, **bindings)
Connection.run(self, text, /, **bindings)
Connection.explain(self, text, /, **bindings)
Connection.upload(self, value, *, device=None)
Connection.compute(self, *values)
Connection.call(self, function, /, *args, **options)
Connection.function(self, name, returns=None)
Connection.kernel(self, source, /, **defines)
Connection.names(self)
Connection.remove(self, *names)
Connection.save(self, *names)
Connection.devices(self)
Connection.stats(self)
Connection.close(self)

{Value,Array,Table}.{compute,get,download,explain,info,copy}(self)
{Value,Array,Table}.to(self, device)

Array.{sum,prod,cumsum,mean,var,std,min,max,median}(self, axis=None)
Array.{argmin,argmax,any,all,count,squeeze}(self, axis=None)
Array.argsort(self, axis=...)
Array.{is_null,ravel,numpy,tolist,item}(self)
Array.astype(self, dtype, *, safe=True)
Array.reshape(self, *shape)
Array.transpose(self, *axes)
Array.clip(self, min=None, max=None)
Array.round(self, decimals=0)
Array.fill_null(self, value)
Array.isin(self, values)
Array.topk(self, k)

Table.head(self, n=5)
Table.filter(self, mask)
Table.take(self, indices)
Table.drop(self, *names)
Table.rename(self, /, **old_names)
Table.assign(self, /, **columns)
Table.sort(self, by, descending=False)
Table.group_by(self, /, *keys, **columns)
Table.join(self, right, on=None)
Table.{to_arrow,to_pandas}(self)

{HostValue,HostArray,HostTable}.to_python(self)
HostArray.numpy(self)
HostTable.column(self, name)
HostTable.{to_arrow,to_pandas,to_pydict,keys,values,items}(self)

dask.attach(client, **options)
dask.connection()
dask.from_map(load, items)
dask.from_host(value, npartitions=1)
dask.grad(loss, data, weights)
dask.Partitioned.map(self, function, /, *args)
dask.Partitioned.{sum,prod,mean,min,max,count,any,all}(self, axis=None)
dask.Partitioned.{var,std}(self, axis=None, *, ddof=0)
dask.Partitioned.{gather,compute,persist}(self)
dask.Partitioned.shuffle(self, on, npartitions=None)
dask.Partitioned.group_by(self, /, *keys, npartitions=1, **columns)
dask.Partitioned.join(self, right, on=None, *, left_on=None, right_on=None, how='inner', \
suffix='_right', broadcast=None)
dask.Partitioned.topk(self, k, *, largest=True, mask=None)
"""

SPECIAL_METHODS = """
Connection.__{getitem,setitem,delitem,contains,iter,enter,exit}__
{Array,Table}.__{getitem,setitem,len,copy,deepcopy,arrow_c_array,arrow_c_stream}__
{Array,dask.Partitioned}.__{,r}{add,sub,mul,truediv,floordiv,mod,pow,and,or,xor}__
{Array,dask.Partitioned}.__{lt,le,gt,ge,eq,ne,neg,invert,abs}__
Array.__{,r}{matmul,lshift,rshift}__
Array.__{pos,bool,int,float,array_ufunc,array_function}__
Array._repr_png_
Table.__{getattr,contains}__
Table._repr_html_
{HostArray,HostTable}.__arrow_c_{array,stream}__
HostTable.__{getitem,iter,len,contains,eq}__
dask.Partitioned.__{getitem,dask_graph,dask_keys,dask_postcompute,dask_postpersist}__
"""

PROPERTIES = """
Connection.socket
{Value,Array,Table}.{is_resident,device}
Array.{shape,ndim,size,type,dtype,T}
Table.{shape,types,columns}
{HostValue,HostArray,HostTable}.nbytes
HostTable.num_rows
dask.Partitioned.npartitions
"""

EXPORTED = {
    "gpuc": """Array Connection DataError Device DeviceError Error Field HandleError HostArray
        HostTable HostValue Info NoDaemonError NotFoundError OutOfMemoryError RangeError Table
        UnsupportedTypeError Value __version__ connect from_arrow""",
    "gpuc.dask": "Partitioned attach connection from_host from_map grad",
}


def expand(pattern):
    """As a shell expands braces."""
    before, brace, rest = pattern.partition("{")
    choices, _, after = rest.partition("}")
    if not brace:
        return [pattern]
    return [each for choice in choices.split(",") for each in expand(before + choice + after)]


def entries(text):
    return [each for line in text.splitlines() if line for each in expand(line)]


def find(path):
    if path.startswith("dask"):
        pytest.importorskip("distributed")
        importlib.import_module("gpuc.dask")
    return reduce(getattr, path.split("."), gpuc)


def assert_takes_the_same_calls(now, released):
    kinds = [each.kind for each in now.parameters.values()]
    by_position = [each for each in now.parameters.values() if each.kind < Parameter.VAR_POSITIONAL]
    kept = set()
    for position, old in enumerate(released.parameters.values()):
        if old.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            assert old.kind in kinds, f"{old} is gone"
            continue
        is_keyword = old.kind == Parameter.KEYWORD_ONLY
        new = now.parameters[old.name] if is_keyword else by_position[position]
        if old.kind != Parameter.POSITIONAL_ONLY and old.name != "self":
            assert new.name == old.name
            assert new.kind in (old.kind, Parameter.POSITIONAL_OR_KEYWORD)
        if old.default is not Parameter.empty:
            assert new.default is not Parameter.empty
            assert old.default in (new.default, ...)
        kept.add(new.name)
    for new in now.parameters.values():
        if new.name not in kept and new.kind not in (
            Parameter.VAR_POSITIONAL,
            Parameter.VAR_KEYWORD,
        ):
            assert new.default is not Parameter.empty, f"{new} is new, and required"


@pytest.mark.parametrize("entry", entries(SIGNATURES))
def test_signature(entry):
    path, parameters = entry.removesuffix(")").split("(", 1)
    released = inspect.signature(eval(f"lambda {parameters}: None"))
    assert_takes_the_same_calls(inspect.signature(find(path)), released)


@pytest.mark.parametrize("path", entries(SPECIAL_METHODS))
def test_special_method(path):
    owner, name = path.rsplit(".", 1)
    definitions = [vars(base)[name] for base in find(owner).__mro__[:-1] if name in vars(base)]
    assert definitions, "only `object` defines it"
    assert callable(definitions[0])


@pytest.mark.parametrize("path", entries(PROPERTIES))
def test_property(path):
    assert not callable(find(path))


@pytest.mark.parametrize("module", EXPORTED)
def test_exported_names(module):
    package = gpuc if module == "gpuc" else find("dask")
    for name in EXPORTED[module].split():
        assert name in package.__all__
        assert hasattr(package, name)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("Field", "name type shape"),
        ("Info", "kind fields name device signature size_bytes"),
        ("Device", "name kind model driver memory_bytes limit_bytes resident_bytes"),
    ],
)
def test_named_tuple(name, fields):
    released = tuple(fields.split())
    record = find(name)(*released)
    assert isinstance(record, tuple)
    assert record[: len(released)] == record._fields[: len(released)] == released


@pytest.mark.parametrize(
    ("name", "bases"),
    [
        ("Error", [Exception]),
        ("DataError", [gpuc.Error, ValueError]),
        ("UnsupportedTypeError", [gpuc.Error, TypeError]),
        ("RangeError", [gpuc.Error, IndexError]),
        ("NotFoundError", [gpuc.Error, KeyError]),
        ("OutOfMemoryError", [gpuc.Error, MemoryError]),
        ("NoDaemonError", [gpuc.Error, ConnectionError]),
        ("HandleError", [gpuc.Error]),
        ("DeviceError", [gpuc.Error]),
        ("Array", [gpuc.Value]),
        ("Table", [gpuc.Value]),
        ("HostArray", [gpuc.HostValue]),
        ("HostTable", [gpuc.HostValue, Mapping]),
    ],
)
def test_base_classes(name, bases):
    for base in bases:
        assert issubclass(find(name), base)
