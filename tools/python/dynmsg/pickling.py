"""Pickles the compiled classes. A pickle holds its schema, once however many objects need it.

Stored pickles name the `load_` functions, so those keep their names and parameters.
"""

import copyreg
import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any

from ._core import (
    DynamicMessage,
    EnumType,
    EnumValue,
    Field,
    Limits,
    List,
    Map,
    MessageType,
    Method,
    Oneof,
    Path,
    Query,
    Schema,
    SchemaFile,
    Service,
)

_WIDEST = Limits(max_depth=1000, max_memory=sys.maxsize)


@functools.lru_cache(maxsize=16)
def _descriptor_set(schema: Schema) -> bytes:
    """The same object each time, which pickle then writes only once."""
    return schema.to_bytes()


@functools.lru_cache(maxsize=16)
def load_schema(descriptor_set: bytes) -> Schema:
    return Schema.from_bytes(descriptor_set)


def load_type(descriptor_set: bytes, full_name: str) -> MessageType:
    return load_schema(descriptor_set).message("." + full_name)


def load_field(type: MessageType, number: int) -> Field:
    return next(field for field in type.fields() if field.number == number)


# Each lists all elements of its sort in a schema. Stored pickles have these keys.
_ELEMENTS: dict[str, Callable[[Schema], Iterable[Any]]] = {
    "EnumType": Schema.enums,
    "EnumValue": lambda schema: (it for enum in schema.enums() for it in enum.values()),
    "Method": lambda schema: (it for service in schema.services() for it in service.methods()),
    "Oneof": lambda schema: (it for type in schema.messages() for it in type.oneofs()),
    "SchemaFile": Schema.files,
    "Service": Schema.services,
}


def load_element(schema: Schema, sort: str, full_name: str) -> Any:
    return next(it for it in _ELEMENTS[sort](schema) if it.full_name == full_name)


def load_path(type: MessageType, text: str, unpack_any: bool = False) -> Path:
    return Path.compile(type, text, unpack_any=unpack_any)


def load_query(type: MessageType, text: str, null_if_absent: bool) -> Query:
    return Query.compile(type, text, null_if_absent=null_if_absent)


def load_message(type: MessageType, data: bytes) -> DynamicMessage:
    return type.parse(data, allow_partial=True, limits=_WIDEST)


def _reduce_message(message: DynamicMessage) -> Any:
    # Through the class, since a field may have a method's name.
    data = DynamicMessage.serialize(message, allow_partial=True, limits=_WIDEST)
    return load_message, (DynamicMessage.type(message), data)


def _reduce_element(it: Any) -> Any:
    return load_element, (it.schema(), type(it).__name__, it.full_name)


def _reduce_container(container: List | Map) -> Any:
    """To a plain copy, since it cannot exist apart from its message."""
    return (list, (container[:],)) if isinstance(container, List) else (dict, (dict(container),))


copyreg.pickle(DynamicMessage, _reduce_message)
copyreg.pickle(Schema, lambda it: (load_schema, (_descriptor_set(it),)))
copyreg.pickle(MessageType, lambda it: (load_type, (_descriptor_set(it.schema()), it.full_name)))
copyreg.pickle(Field, lambda it: (load_field, (it.containing_type(), it.number)))
copyreg.pickle(Path, lambda it: (load_path, (it.type, it.text, it.unpack_any)))
copyreg.pickle(Query, lambda it: (load_query, (it.type, it.text, it.null_if_absent)))
copyreg.pickle(Limits, lambda it: (Limits, (it.max_depth, it.max_size, it.max_memory)))
copyreg.pickle(List, _reduce_container)
copyreg.pickle(Map, _reduce_container)
for _sort in (EnumType, EnumValue, Method, Oneof, SchemaFile, Service):
    copyreg.pickle(_sort, _reduce_element)
