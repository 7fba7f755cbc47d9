"""Records to an Arrow table and back with Python protobuf and pyarrow, by docs/arrow.md's rules.

It is the benchmark's peer, and the tests' source of right answers. It leaves out the types of time.
"""

import functools
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pyarrow
from google.protobuf import message_factory
from google.protobuf.descriptor import FieldDescriptor

SCALARS = {
    FieldDescriptor.CPPTYPE_BOOL: pyarrow.bool_(),
    FieldDescriptor.CPPTYPE_INT32: pyarrow.int32(),
    FieldDescriptor.CPPTYPE_INT64: pyarrow.int64(),
    FieldDescriptor.CPPTYPE_UINT32: pyarrow.uint32(),
    FieldDescriptor.CPPTYPE_UINT64: pyarrow.uint64(),
    FieldDescriptor.CPPTYPE_FLOAT: pyarrow.float32(),
    FieldDescriptor.CPPTYPE_DOUBLE: pyarrow.float64(),
    FieldDescriptor.CPPTYPE_STRING: pyarrow.string(),
}


@dataclass
class Column:
    """Worked out once for a type, so that no record pays for it."""

    type: Any
    convert: Callable[[Any], Any] | None = None
    """From protobuf's value to what pyarrow takes. None if it takes that as it is."""
    comparable: Callable[[Any], Any] = repr
    """From pyarrow's value to one in which NaN equals NaN, and the order of maps is lost."""
    restore: Callable[[Any], Any] | None = None
    """From pyarrow's value to what protobuf's constructors take. None if they take it as it is."""


class EnumNames(dict[int, str]):
    def __missing__(self, number: int) -> str:
        return str(number)


def single(field: Any, enclosing: tuple[Any, ...]) -> Column:
    if field.enum_type:
        names = EnumNames((value.number, value.name) for value in reversed(field.enum_type.values))
        return Column(pyarrow.string(), names.__getitem__)
    if not field.message_type:
        return Column(
            pyarrow.binary() if field.type == field.TYPE_BYTES else SCALARS[field.cpp_type]
        )
    if field.message_type.fields and field.message_type not in enclosing:
        return structure(field.message_type, enclosing)
    parse = message_factory.GetMessageClass(field.message_type).FromString
    return Column(
        pyarrow.binary(),
        operator.methodcaller("SerializePartialToString"),
        lambda data: parse(data).SerializePartialToString(deterministic=True),
        parse,
    )


def restore_values(restore: Callable[[Any], Any], entries: list[tuple[Any, Any]]) -> Any:
    return {key: restore(value) for key, value in entries}


def whole(field: Any, enclosing: tuple[Any, ...]) -> Column:
    if not field.is_repeated:
        return single(field, enclosing)
    if field.message_type and field.message_type.GetOptions().map_entry:
        key, value = (single(part, enclosing) for part in field.message_type.fields)
        convert, restore = value.convert, value.restore
        return Column(
            pyarrow.map_(key.type, value.type),
            (lambda entries: [(k, convert(v)) for k, v in entries.items()])
            if convert
            else (lambda entries: list(entries.items())),
            lambda entries: (len(entries), {k: value.comparable(v) for k, v in entries}),
            functools.partial(restore_values, restore) if restore else dict,
        )
    item = single(field, enclosing)
    each, restore = item.convert, item.restore
    return Column(
        pyarrow.list_(item.type),
        (lambda items: list(map(each, items))) if each else operator.itemgetter(slice(None)),
        lambda items: list(map(item.comparable, items)),
        (lambda items: list(map(restore, items))) if restore else None,
    )


def structure(descriptor: Any, enclosing: tuple[Any, ...] = ()) -> Column:
    fields = sorted(descriptor.fields, key=lambda field: field.number)
    columns = {field.name: whole(field, (*enclosing, descriptor)) for field in fields}
    plan = {field: (field.name, columns[field.name].convert) for field in fields}
    # pyarrow makes a null of a key that a row lacks.
    defaults = {
        field.name: [] if field.is_repeated else (each or (lambda x: x))(field.default_value)
        for field, (_, each) in plan.items()
        if not field.has_presence
    }

    def convert(message: Any) -> dict[str, Any]:
        row = defaults.copy()
        for field, value in message.ListFields():
            name, each = plan[field]
            row[name] = each(value) if each else value
        return row

    restorers = [(name, column.restore) for name, column in columns.items() if column.restore]

    def restore(row: dict[str, Any]) -> dict[str, Any]:
        for name, each in restorers:
            if (value := row[name]) is not None:
                row[name] = each(value)
        return row

    return Column(
        pyarrow.struct([(name, column.type) for name, column in columns.items()]),
        convert,
        lambda row: {k: columns[k].comparable(v) for k, v in row.items() if v is not None},
        restore if restorers else None,
    )


class Peer:
    def __init__(self, message_class: Any) -> None:
        self._class = message_class
        self._parse = message_class.FromString
        self._root = structure(message_class.DESCRIPTOR)

    def table(self, records: Iterable[bytes]) -> Any:
        assert self._root.convert
        rows = list(map(self._root.convert, map(self._parse, records)))
        return pyarrow.Table.from_struct_array(pyarrow.array(rows, self._root.type))

    def arguments(self, table: Any) -> list[dict[str, Any]]:
        """The keywords that make each row's message."""
        rows: list[dict[str, Any]] = table.to_pylist()
        return list(map(self._root.restore, rows)) if self._root.restore else rows

    def records(self, arguments: Iterable[dict[str, Any]]) -> list[bytes]:
        make = self._class
        return [make(**row).SerializeToString() for row in arguments]

    def normalized(self, records: Iterable[bytes]) -> list[bytes]:
        """Equal for records of the same values, unknown fields aside."""
        messages = list(map(self._parse, records))
        for message in messages:
            message.DiscardUnknownFields()
        return [message.SerializeToString(deterministic=True) for message in messages]

    def comparable(self, table: Any) -> tuple[Any, list[Any]]:
        """Equal for tables of the same types and values."""
        return table.schema, list(map(self._root.comparable, table.to_pylist()))
