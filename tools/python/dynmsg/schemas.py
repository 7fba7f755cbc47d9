"""What a schema may be loaded from, and the plain values that its elements give."""

import contextlib
import os
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from ._core import Schema
from .errors import FileError
from .files import Source, as_path, content_of, expand_glob, is_file_object, is_plain
from .generated import SchemaLike, descriptor_set_in, find_schema

SchemaSource: TypeAlias = Source | SchemaLike | Iterable[Source | SchemaLike]
# A path, the name and text of a source, or a descriptor set.
_Input: TypeAlias = Schema | str | tuple[str, str | bytes] | bytes


class Comments(NamedTuple):
    """An element's comments without their markers. Empty if the schema came without them."""

    leading: str
    trailing: str


def _file_input(file: Any) -> _Input:
    name = getattr(file, "name", None)
    name = os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else ""
    # By its path, a file also finds the imports beside it.
    with contextlib.suppress(OSError):
        is_whole = name and is_plain(file) and file.tell() == 0
        if is_whole and os.path.samestat(os.stat(name), os.fstat(file.fileno())):
            return str(name)
    content = content_of(file)
    if name.endswith(".proto"):
        return os.path.basename(name), content
    return ("input.proto", content) if isinstance(content, str) else content


def schema_inputs(source: Any) -> list[_Input]:
    if isinstance(source, str | bytes | os.PathLike):
        path = as_path(source)
        with contextlib.suppress(FileError):
            return list(expand_glob(path))
        return [path]  # It is reported with the other faults of the build.
    if (descriptor_set := descriptor_set_in(source)) is not None:
        return [descriptor_set]  # Its imports may be among the other inputs.
    if (schema := find_schema(source)) is not None:
        return [schema]
    if is_file_object(source):
        return [_file_input(source)]
    if isinstance(source, Iterable):
        return [it for part in source for it in schema_inputs(part)]
    return [as_path(source, "a path, a file object or a _pb2 module")]


def set_bytes(source: Any) -> object:
    with contextlib.suppress(TypeError):
        return memoryview(source)
    found = source if isinstance(source, str) else descriptor_set_in(source)
    return content_of(source) if found is None else found
