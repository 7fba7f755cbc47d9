"""Reading files of records, one message at a time."""

import os
from collections.abc import Iterable, Iterator
from typing import Literal, TypedDict, Unpack

from . import _core
from ._core import DynamicMessage, Limits, MessageType, Query, Tally
from .carried import SchemaRegistry, make_typing

FilePath = str | os.PathLike[str]
Framing = Literal[
    "single", "delimited", "tfrecord", "grpc", "lines", "array", "be32", "base64", "hex", "mcap"
]


class ReadOptions(TypedDict, total=False):
    """Each file's name tells its format, framing and compression, unless these do."""

    format: Literal["binpb", "json", "txtpb"] | None
    framing: Framing | None
    compression: Literal["none", "gzip", "zstd", "zlib"] | None
    allow_partial: bool
    ignore_unknown_keys: bool
    limits: Limits


def list_files(files: FilePath | Iterable[FilePath]) -> list[str]:
    """A folder stands for its files at any depth, by name, but for those that mark or hide."""
    found: list[str] = []
    for file in [files] if isinstance(files, str | os.PathLike) else files:
        path = os.fspath(file)
        if os.path.isdir(path):
            names = [name for name in sorted(os.listdir(path)) if not name.startswith((".", "_"))]
            found += list_files(os.path.join(path, name) for name in names)
        else:
            found.append(path)
    return found


def filter_text(where: str | Query | None) -> str | None:
    return where.text if isinstance(where, Query) else where


def read_records(
    files: FilePath | Iterable[FilePath],
    type: MessageType | str | None = None,
    *,
    where: str | Query | None = None,
    topics: str | Iterable[str] | None = None,
    envelope: Literal["confluent"] | None = None,
    registry: SchemaRegistry | None = None,
    tally: Tally | None = None,
    **options: Unpack[ReadOptions],
) -> Iterator[DynamicMessage]:
    """A new message for each record of these files and folders. A fault ends the iteration.

    With `where`, only for the records that make this CEL expression true. A faulty one raises here.
    An MCAP log and an `envelope` bring types. Then `type` may be a name or absent, records of other
    types are passed over, and `tally` counts them.
    """
    text = filter_text(where)
    typing = make_typing(type, topics, envelope, registry, tally)
    if text is not None:
        _core.open_reader([], typing, where=text)

    def records() -> Iterator[DynamicMessage]:
        reader = _core.open_reader(list_files(files), typing, where=text, **options)
        yield from iter(reader.read, None)

    return records()
