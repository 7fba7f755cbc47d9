"""The bridge to Python protobuf. It goes by attributes, so it never imports that package."""

import functools
from typing import Any, Protocol, TypeAlias, TypeVar

from ._core import DynamicMessage, MessageType, Schema
from .errors import TypeMismatchError, mismatch, refusal


class Generated(Protocol):
    """A `_pb2` module, or one of its classes or messages."""

    @property
    def DESCRIPTOR(self) -> Any: ...


class Descriptor(Protocol):
    """A descriptor of Python protobuf."""

    def GetOptions(self) -> Any: ...


class GeneratedMessage(Generated, Protocol):
    def SerializePartialToString(self) -> bytes: ...


SchemaLike: TypeAlias = Schema | MessageType | Generated | Descriptor
TypeLike: TypeAlias = MessageType | Generated | Descriptor
MessageLike: TypeAlias = DynamicMessage | GeneratedMessage

_Message = TypeVar("_Message", bound=GeneratedMessage)


def is_generated_message(it: object) -> bool:
    return hasattr(type(it), "SerializePartialToString")


def _delimited(data: bytes) -> bytes:
    size, prefix = len(data), bytearray()
    while size > 0x7F:
        prefix.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*prefix, size]) + data


@functools.lru_cache(maxsize=256)
def _schema_of_file(file: Any) -> Schema:
    files, pending = {}, [file]
    while pending:
        file = pending.pop()
        if file.name not in files:
            files[file.name] = file.serialized_pb
            pending += file.dependencies
    return Schema.from_bytes(b"".join(b"\n" + _delimited(it) for it in files.values()))


@functools.lru_cache(maxsize=1024)
def _type_of_descriptor(descriptor: Any) -> MessageType:
    return _schema_of_file(descriptor.file).message("." + descriptor.full_name)


def descriptor_set_in(it: Any) -> bytes | None:
    """The bytes of a `FileDescriptorSet` or `FileDescriptorProto` message."""
    if isinstance(it, DynamicMessage):
        name, serialize = DynamicMessage.type(it).full_name, DynamicMessage.serialize
    elif is_generated_message(it):
        name, serialize = it.DESCRIPTOR.full_name, type(it).SerializePartialToString
    else:
        return None
    if name == "google.protobuf.FileDescriptorProto":
        return b"\n" + _delimited(serialize(it))
    return serialize(it) if name == "google.protobuf.FileDescriptorSet" else None


def find_schema(it: Any) -> Schema | None:
    if isinstance(it, Schema):
        return it
    if (descriptor_set := descriptor_set_in(it)) is not None:
        return Schema.from_bytes(descriptor_set)
    if isinstance(it, MessageType | DynamicMessage):
        return type_of(it).schema()
    descriptor = getattr(it, "DESCRIPTOR", it)
    file = getattr(descriptor, "file", descriptor)
    return _schema_of_file(file) if hasattr(file, "dependencies") else None


def schema_of(source: SchemaLike | DynamicMessage) -> Schema:
    """The types of a `_pb2` module, or of the module of a class or message, with all imports.

    A `FileDescriptorSet` or `FileDescriptorProto` message gives the types that it describes.
    """
    schema = find_schema(source)
    if schema is None:
        hint = "Schema.load reads files" if isinstance(source, str) else ""
        raise mismatch("a Schema or a _pb2 module", source, hint)
    return schema


def type_of(source: TypeLike | DynamicMessage) -> MessageType:
    """The type of a `_pb2` class, message or descriptor. Recent ones are cached."""
    if isinstance(source, MessageType):
        return source
    if isinstance(source, DynamicMessage):
        return DynamicMessage.type(source)
    descriptor: Any = getattr(source, "DESCRIPTOR", source)
    if hasattr(descriptor, "fields_by_number"):
        return _type_of_descriptor(descriptor)
    hint = ""
    if isinstance(source, Schema | str):
        hint = "find the type with schema.message(name)"
    elif hasattr(descriptor, "dependencies"):
        hint = "give one of its classes"
    raise mismatch("a MessageType or a _pb2 class", source, hint)


def check_name(given: str, wanted: str) -> None:
    if given != wanted:
        raise refusal(f"expected a {wanted}, not a {given}", TypeMismatchError, "type_mismatch")


def field_name(field: Any, type: MessageType) -> str:
    """The name by which `type` knows a `_pb2` module's field or extension."""
    if not hasattr(field, "is_extension"):
        raise mismatch("a Field or its name", field)
    check_name(type.full_name, field.containing_type.full_name)
    return str(field.full_name if field.is_extension else field.name)


def from_generated(message: MessageLike, type: TypeLike | None = None) -> DynamicMessage:
    """A copy of a `_pb2` message. `type` must have its full name, but may be another version."""
    given: Any = message
    if isinstance(given, DynamicMessage):
        name = DynamicMessage.type(given).full_name
        data = DynamicMessage.serialize(given, allow_partial=True)
    elif is_generated_message(given):
        name, data = given.DESCRIPTOR.full_name, given.SerializePartialToString()
    else:
        hint = "from_dict makes one" if isinstance(given, dict) else ""
        raise mismatch("a DynamicMessage or a _pb2 message", given, hint)
    target = type_of(message if type is None else type)
    check_name(name, target.full_name)
    return target.parse(data, allow_partial=True)


def as_message(message: MessageLike, type: MessageType | None = None) -> DynamicMessage:
    """As `from_generated`, but a `DynamicMessage` stays what it is."""
    return message if isinstance(message, DynamicMessage) else from_generated(message, type)


def to_generated(message: MessageLike, target: type[_Message]) -> _Message:
    """A copy as a message of the `_pb2` class `target`, which must have the same full name."""
    if not isinstance(target, type) or not hasattr(target, "SerializePartialToString"):
        raise mismatch("a _pb2 class", target)
    source = as_message(message)
    copy: Any = target()
    check_name(DynamicMessage.type(source).full_name, copy.DESCRIPTOR.full_name)
    copy.MergeFromString(DynamicMessage.serialize(source, allow_partial=True))
    result: _Message = copy
    return result
