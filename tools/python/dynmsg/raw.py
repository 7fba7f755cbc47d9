"""Records that are looked at as bytes, wherever they come from."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from . import _core
from ._core import DynamicMessage, Limits, MessageType
from .errors import mismatch, refusal
from .files import Source, is_file_object, list_sources
from .generated import MessageLike, TypeLike, check_name, is_generated_message, type_of
from .records import ReadOptions, check_options

Bytes = bytes | bytearray | memoryview
Record: TypeAlias = Bytes | MessageLike | Source
Data: TypeAlias = Record | Iterable[Record]

_WANTED = "bytes, messages, paths or file objects"


def _is_message(it: object) -> bool:
    return isinstance(it, DynamicMessage) or is_generated_message(it)


def _is_source(it: object) -> bool:
    return isinstance(it, str | os.PathLike) or (not _is_message(it) and is_file_object(it))


def _bytes_of(record: Any, type: MessageType | None, options: ReadOptions) -> object:
    if isinstance(record, Bytes):
        return record
    if not _is_message(record):
        raise mismatch("bytes or a message", record)
    if options.get("format") not in (None, "binpb"):
        raise refusal("a message has no format; leave that out")
    if type is not None:
        check_name(type_of(record).full_name, type.full_name)
    if not isinstance(record, DynamicMessage):
        return record.SerializePartialToString()
    limits = options.get("limits", Limits())
    return DynamicMessage.serialize(record, allow_partial=True, limits=limits)


def open_raw(
    data: Data, type: TypeLike | None, options: ReadOptions
) -> tuple[_core.RawRecords, MessageType | None]:
    """The records and their type, which is that of the first message if none is given."""
    check_options(options)
    given: Any = data
    is_stream = options.get("framing") or options.get("compression")
    if isinstance(given, Bytes) and is_stream:
        given = io.BytesIO(given)
    is_one = isinstance(given, Bytes) or _is_message(given) or _is_source(given)
    if not is_one and (not isinstance(given, Iterable) or isinstance(given, dict)):
        raise mismatch(_WANTED, given)
    rest: Iterator[Any] = iter([given] if is_one else given)
    first = list(itertools.islice(rest, 1))
    items = itertools.chain(first, rest)
    if type is None and first and _is_message(first[0]):
        type = first[0]
    known = None if type is None else type_of(type)
    if first and _is_source(first[0]):
        return _core.raw_records(list_sources(items), True, True, known, **options), known
    if first and is_stream:
        raise refusal("framing and compression are for files, or for the bytes of one")
    records = (_bytes_of(it, known, options) for it in items)
    return _core.raw_records(records, False, not is_one, known, **options), known
