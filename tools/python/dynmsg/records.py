"""Reading files of records, one message at a time."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from typing import Any, Literal, TypedDict, Unpack

from . import _core
from ._core import DynamicMessage, Limits, Query, Tally
from .carried import SchemaRegistry, make_typing
from .errors import mismatch, refusal
from .files import FilePath as FilePath
from .files import Sources, is_file_object, list_sources
from .files import list_files as list_files
from .generated import TypeLike, is_generated_message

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


class Records(Generator[DynamicMessage, None, None]):
    """What `read_records` gives: a generator that knows its place."""

    def __init__(self, open_reader: Callable[[], _core.Reader], token: str) -> None:
        # The generator must not refer to this object, or its files would stay open in a cycle.
        place = self._place = [lambda: token]

        def generate() -> Generator[DynamicMessage, None, None]:
            reader = open_reader()
            place[0] = reader.token
            try:
                yield from iter(reader.read, None)
            finally:
                last = reader.token()
                place[0] = lambda: last
                del reader  # It may hold an exception, whose traceback holds this frame.

        self._messages: Any = generate()

    @property
    def token(self) -> str:
        """As `resume_token`, it goes on after the last message that was given. It may be stored."""
        if self._messages.gi_running:
            raise refusal("a record is being read, so there is no token now")
        return self._place[0]()

    def __next__(self) -> DynamicMessage:
        message: DynamicMessage = next(self._messages)
        return message

    def send(self, value: None, /) -> DynamicMessage:
        return next(self)

    def throw(self, *exception: Any) -> DynamicMessage:
        message: DynamicMessage = self._messages.throw(*exception)
        return message


def iterate_messages(messages: Any) -> Iterator[object]:
    """Refuses what can be iterated, but not to the effect that anyone means."""
    if isinstance(messages, DynamicMessage | Mapping) or is_generated_message(messages):
        raise mismatch("an iterable of messages", messages, "write_message writes one")
    if isinstance(messages, str | bytes) or is_file_object(messages):
        raise mismatch("an iterable of messages", messages, "read_records reads them from a file")
    return iter(messages)


def check_options(options: ReadOptions) -> None:
    unknown = options.keys() - ReadOptions.__annotations__.keys()
    if unknown:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def filter_text(where: str | Query | None) -> str | None:
    return where.text if isinstance(where, Query) else where


def read_records(
    files: Sources,
    type: TypeLike | str | None = None,
    *,
    where: str | Query | None = None,
    topics: str | Iterable[str] | None = None,
    envelope: Literal["confluent"] | None = None,
    registry: SchemaRegistry | None = None,
    tally: Tally | None = None,
    resume_token: str | None = None,
    **options: Unpack[ReadOptions],
) -> Records:
    """A new message for each record of these paths, globs and file objects, until a fault.

    With `where`, only for the records that make this CEL expression true. A faulty one raises here.
    An MCAP log and an `envelope` bring types. Then `type` may be a name or absent, records of other
    types are passed over, and `tally` counts them.
    `resume_token` is the `token` of an earlier reading of the same files.
    """
    check_options(options)
    text, token = filter_text(where), resume_token or ""
    typing = make_typing(type, topics, envelope, registry, tally)
    if text is not None:
        _core.open_reader([], typing, where=text)

    def open_reader() -> _core.Reader:
        sources = list_sources(files)
        return _core.open_reader(sources, typing, where=text, resume_token=token, **options)

    return Records(open_reader, token)
