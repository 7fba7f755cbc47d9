"""The library's errors as exceptions."""

import os
import sys


class Error(Exception):
    """A cause and its place. Parts that do not apply are empty or None."""

    code: str = "invalid_argument"
    """The name of the C++ `ErrorCode`."""
    message: str = ""
    hint: str = ""
    file: str = ""
    path: str = ""
    record: int | None = None
    offset: int | None = None
    line: int | None = None
    column: int | None = None


class NotFoundError(Error, KeyError):
    """Nothing has that name."""

    __str__ = Exception.__str__  # That of KeyError adds quotes.


class TypeMismatchError(Error, TypeError):
    """A value, field or message is of the wrong type."""


class FileError(Error, OSError):
    """The operating system refused a read or write."""


class DataError(Error, ValueError):
    """Any other input, schema or argument that cannot be used."""


# In the order of `ErrorCode`, which starts at 1.
_CODES = (
    "malformed",
    "truncated",
    "invalid_utf8",
    "missing_required",
    "limit_exceeded",
    "invalid_schema",
    "not_found",
    "ambiguous",
    "type_mismatch",
    "out_of_range",
    "invalid_argument",
    "unsupported",
    "io",
)
_CLASSES = {"not_found": NotFoundError, "type_mismatch": TypeMismatchError, "io": FileError}


def from_library(
    text: str,
    code: int,
    message: bytes,
    hint: bytes,
    file: bytes,
    path: bytes,
    numbers: tuple[int | None, int | None, int | None, int | None],
) -> Error:
    """The exception that the compiled module raises for an error."""
    name = _CODES[code - 1]
    error = _CLASSES.get(name, DataError)(text)
    error.code, error.file = name, os.fsdecode(file)
    error.message, error.hint, error.path = (
        part.decode(errors="backslashreplace") for part in (message, hint, path)
    )
    error.record, error.offset, error.line, error.column = numbers
    return error


def to_library(error: Error) -> tuple[int, str, str, str]:
    return _CODES.index(error.code) + 1, error.message, error.path, error.hint


def refusal(
    message: str, kind: type[Error] = DataError, code: str = "invalid_argument", hint: str = ""
) -> Error:
    """For an argument that the Python side refuses."""
    error = kind(f"{message}\n  hint: {hint}" if hint else message)
    error.code, error.message, error.hint = code, message, hint
    return error


def mismatch(wanted: str, given: object, hint: str = "") -> Error:
    """For an argument of the wrong type. It never shows the value, which may be huge."""
    name = f"the class {given.__name__}" if isinstance(given, type) else type(given).__name__
    return refusal(f"expected {wanted}, not {name}", TypeMismatchError, "type_mismatch", hint)


def check_count(name: str, count: int, least: int) -> None:
    if not isinstance(count, int):
        raise mismatch(f"an int for {name}", count)
    if not least <= count <= sys.maxsize:
        raise refusal(f"{name} is {count}, but must be from {least} to {sys.maxsize}")
