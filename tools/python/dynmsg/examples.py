"""`tf.Example` records as a table with a column for each feature."""

import functools
import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from . import _core
from ._core import MessageType, Query, Schema
from .arrow import ArrowStream
from .errors import mismatch, refusal
from .files import Sources, list_sources, looking_ahead
from .generated import TypeLike
from .records import ReadOptions, filter_text

# The name of the field kind, and whether it is a list. What is None is inferred.
_COLUMN_TYPES: dict[Any, tuple[str | None, bool]] = {
    None: (None, False),
    list: (None, True),
    float: ("float", False),
    int: ("int64", False),
    bytes: ("bytes", False),
    str: ("string", False),
    list[float]: ("float", True),
    list[int]: ("int64", True),
    list[bytes]: ("bytes", True),
    list[str]: ("string", True),
}


@functools.cache
def _example_type() -> MessageType:
    return Schema.bundled().message("tensorflow.Example")


def _column(name: object, type: object) -> tuple[str, str | None, bool]:
    if not isinstance(name, str):
        raise mismatch("the name of a feature", name)
    for known, column in _COLUMN_TYPES.items():
        if type == known:
            return name, *column
    raise refusal(
        f"feature {name!r} cannot be of type {type!r}; "
        "use float, int, bytes, str, one such as list[float], list, or None"
    )


def read_examples(
    paths: Sources,
    features: str | Iterable[str] | Mapping[str, object] | None = None,
    *,
    type: TypeLike | None = None,
    where: str | Query | None = None,
    fingerprint_column: str = "",
    file_column: str = "",
    record_column: str = "",
    batch_rows: int = 65_536,
    batch_bytes: int = 32 << 20,
    threads: int = 0,
    **options: Unpack[ReadOptions],
) -> ArrowStream:
    """A row for each `tf.Example`, and a typed column for each of `features`, or for all.

    `features` has names, or maps them to `float`, `int`, `bytes`, `str` or a `list[...]` of those.
    Other types are inferred here, from all records: a scalar unless some record has several values.
    A feature that no record has raises here. `type` may be any type with the same shape.
    The other options are those of `read_arrow`.
    """
    if not isinstance(features, Mapping | None):
        names = [features] if isinstance(features, str) else features
        columns = [_column(name, None) for name in names]
    else:
        columns = [_column(*item) for item in (features or {}).items()]
    if features is not None and not columns:
        raise refusal("features is empty; leave it out to get all")
    sources = list_sources(paths)
    for source in sources:
        if isinstance(source, str) and os.path.exists(source) and not os.path.isfile(source):
            raise refusal(f"{source} cannot be read twice; open it, and give the file object")
    examples = _core.Examples(sources, _example_type() if type is None else type, **options)
    arrow_options = _core.ArrowOptions(
        fingerprint_column=fingerprint_column,
        file_column=file_column,
        record_column=record_column,
        batch_rows=batch_rows,
        batch_bytes=batch_bytes,
    )
    open_stream = functools.partial(examples.open, filter_text(where), arrow_options, threads)
    with looking_ahead(sources):
        open_stream()  # Checks the arguments before the long pass, and then with the features.
        examples.infer(columns, threads)
        open_stream()
    return ArrowStream(open_stream)
