"""Protocol Buffers whose types are known only at run time."""

# These two complete the compiled classes.
from . import containers, pickling  # noqa: F401
from ._core import (
    DynamicMessage,
    Field,
    Limits,
    List,
    Map,
    MessageType,
    Path,
    Query,
    Schema,
    SchemaBuilder,
    Tally,
    from_dict,
    from_json,
    from_text,
    pack_any,
    read_message,
    to_dict,
    to_json,
    to_text,
    unpack_any,
    write_message,
    write_records,
)
from .arrow import ArrowStream, read_arrow
from .carried import Channel, mcap_channels
from .comparison import Difference, diff
from .errors import DataError, Error, FileError, NotFoundError, TypeMismatchError
from .records import read_records
from .rules import Validator, Violation

__all__ = [
    "ArrowStream",
    "Channel",
    "DataError",
    "Difference",
    "DynamicMessage",
    "Error",
    "Field",
    "FileError",
    "Limits",
    "List",
    "Map",
    "MessageType",
    "NotFoundError",
    "Path",
    "Query",
    "Schema",
    "SchemaBuilder",
    "Tally",
    "TypeMismatchError",
    "Validator",
    "Violation",
    "diff",
    "from_dict",
    "from_json",
    "from_text",
    "mcap_channels",
    "pack_any",
    "read_arrow",
    "read_message",
    "read_records",
    "to_dict",
    "to_json",
    "to_text",
    "unpack_any",
    "write_message",
    "write_records",
]
