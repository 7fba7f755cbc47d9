"""Spark's data source `dynmsg`, and functions for columns. Only this needs pyspark and pyarrow."""

import functools
import glob
import json
import os
import re
import urllib.parse
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import pyarrow
from pyspark.sql import Column, functions
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import ArrayType, BinaryType, DataType, MapType, StructField, StructType

from ._core import MessageType, Schema
from .arrow import WireOptions, decode_arrow, encode_arrow, read_arrow
from .errors import refusal
from .generated import TypeLike, type_of
from .records import list_files


def _flag(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("expected true or false")
    return text.lower() == "true"


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("expected a whole number")
    return int(text)


def _columns(text: str) -> Any:
    columns = json.loads(text)
    paths = list(columns.values()) if isinstance(columns, dict) else columns
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise ValueError("expected a JSON list of paths, or an object of names and paths")
    return columns


# How to read each option of `read_arrow`, since Spark gives all as text.
_ARROW_OPTIONS: dict[str, Callable[[str], Any]] = {
    "where": str,
    "columns": _columns,
    "skip_other_fields": _flag,
    **dict.fromkeys(["fingerprint_column", "file_column", "record_column"], str),
    **dict.fromkeys(["format", "framing", "compression"], str),
    **dict.fromkeys(["max_recursion", "batch_rows", "batch_bytes", "threads"], _count),
    **dict.fromkeys(["ignore_unknown_fields", "unpack_any"], _flag),
    **dict.fromkeys(["allow_partial", "ignore_unknown_keys"], _flag),
}
_OWN_OPTIONS = ("path", "paths", "descriptor_set", "type")


def _without_braces(pattern: str) -> list[str]:
    """`a{1,2}` stands for `a1` and `a2`."""
    choice = re.search(r"\{([^{}]*)\}", pattern)
    if choice is None:
        return [pattern]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return [it for part in choice[1].split(",") for it in _without_braces(before + part + after)]


def _matches(pattern: str) -> list[str]:
    """What a glob in Hadoop's syntax matches, but for the files that mark or hide."""
    pattern = re.sub(r"\\(.)", lambda escaped: glob.escape(escaped[1]), pattern)
    found = {path for it in _without_braces(pattern.replace("[^", "[!")) for path in glob.glob(it)}
    paths = sorted(map(os.path.abspath, found))
    return [path for path in paths if not os.path.basename(path).startswith((".", "_"))]


def _local_paths(path: str) -> list[str]:
    """What a path, glob or `file:` URL names. Absolute, since executors work in other folders."""
    local = re.sub(r"^file:(//(localhost(?=/))?)?", "", path, flags=re.IGNORECASE)
    for spelling in [local] if local == path else [local, urllib.parse.unquote(local)]:
        if os.path.exists(spelling):
            return [os.path.abspath(spelling)]
        if found := _matches(spelling):
            return found
    tried = os.path.abspath(local)
    raise refusal(f"{path!r} is no file or folder on a mounted file system: tried {tried!r}")


def _spark_type(arrow: Any) -> DataType:
    """pyspark's own conversion takes a struct for a geometry by the names of its fields."""
    if pyarrow.types.is_struct(arrow):
        return _struct_type(arrow)
    if pyarrow.types.is_map(arrow):
        return MapType(_spark_type(arrow.key_type), _spark_type(arrow.item_type))
    if pyarrow.types.is_list(arrow):
        return ArrayType(_spark_type(arrow.value_type))
    return from_arrow_type(arrow)


def _struct_type(fields: Iterable[Any]) -> StructType:
    return StructType([StructField(it.name, _spark_type(it.type), it.nullable) for it in fields])


@dataclass
class _Reader(DataSourceReader):
    """Spark pickles this for the executors, and the type's descriptor set with it."""

    files: list[str]
    type: MessageType
    options: dict[str, Any]

    def batches(self, files: list[str]) -> Any:
        stream = read_arrow(files, self.type, time_unit="us", widen_unsigned=True, **self.options)
        return pyarrow.RecordBatchReader.from_stream(stream)

    def partitions(self) -> list[InputPartition]:
        return [InputPartition([file]) for file in self.files] or [InputPartition([])]

    def read(self, partition: InputPartition) -> Iterator[Any]:
        yield from self.batches(partition.value)


class RecordSource(DataSource):
    """Reads files, folders and globs of records, a partition for each file."""

    @classmethod
    def name(cls) -> str:
        return "dynmsg"

    def schema(self) -> StructType:
        return _struct_type(self._reader.batches([]).schema)

    def reader(self, schema: StructType) -> DataSourceReader:
        if schema.simpleString() != self.schema().simpleString():
            raise refusal("the type decides the columns; choose among them with the option columns")
        return self._reader

    @functools.cached_property
    def _reader(self) -> _Reader:
        """Made once, at `load`, so that every action sees the same schema and files."""
        given = {name.lower(): text for name, text in self.options.items()}
        paths = json.loads(given.get("paths", "[]")) + ([given["path"]] if "path" in given else [])
        if not paths or "type" not in given:
            raise refusal("name the records' type with the option type, and their files in load")
        options = {}
        for name in sorted(given.keys() - _OWN_OPTIONS):
            if name not in _ARROW_OPTIONS:
                known = ", ".join(["descriptor_set", "type", *_ARROW_OPTIONS])
                raise refusal(f"no option is named {name!r}; there are {known}")
            try:
                options[name] = _ARROW_OPTIONS[name](given[name])
            except ValueError as error:
                raise refusal(f"option {name} is {given[name]!r}: {error}") from None
        source = given.get("descriptor_set")
        schema = Schema.bundled() if source is None else Schema.load(source)
        files = list_files(local for path in paths for local in _local_paths(path))
        # Spark spreads the files over the cores itself, but cannot split one.
        options.setdefault("threads", 1 if len(files) > 1 else 0)
        return _Reader(files, schema.message(given["type"]), options)


def from_protobuf(data: Column | str, type: TypeLike, **options: Any) -> Column:
    """A struct for each serialized message of a binary column, and null for null.

    The options are those of `decode_arrow`. The type travels to the executors with the job.
    """
    decode: Callable[[Any], Any] = functools.partial(
        decode_arrow, type=type_of(type), time_unit="us", widen_unsigned=True, **options
    )

    def from_protobuf(array: pyarrow.Array) -> pyarrow.Array:
        table = pyarrow.table(decode(array))
        columns = [column.combine_chunks() for column in table.columns]
        return pyarrow.StructArray.from_arrays(columns, fields=table.schema, mask=array.is_null())

    fields = pyarrow.schema(decode(pyarrow.array([], pyarrow.binary())))
    return _apply(from_protobuf, _struct_type(fields), data)


def to_protobuf(data: Column | str, type: TypeLike, **options: Unpack[WireOptions]) -> Column:
    """A serialized message for each struct of a column, as `encode_arrow` makes it."""
    encode = functools.partial(encode_arrow, type=type_of(type), **options)

    def to_protobuf(array: pyarrow.Array) -> pyarrow.Array:
        return pyarrow.array(encode(array))

    encode(pyarrow.array([], pyarrow.struct([])))  # Checks the options.
    return _apply(to_protobuf, BinaryType(), data)


def _apply(function: Callable[[Any], Any], result: DataType, data: Column | str) -> Column:
    untyped: Any = functions  # pyspark declares no type for `arrow_udf`.
    column: Column = untyped.arrow_udf(function, result)(data)
    return column
