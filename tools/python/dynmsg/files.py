"""What may be read from and written to: paths, folders, globs and file objects."""

import codecs
import contextlib
import fnmatch
import glob
import io
import os
import re
import tempfile
import threading
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from .errors import FileError, mismatch, refusal


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | str: ...


class Writable(Protocol):
    def write(self, data: Any, /) -> object: ...


FilePath = str | os.PathLike[str]
Source = FilePath | Readable
Sources = Source | Iterable[Source]
Destination = FilePath | Writable

_CHUNK_SIZE = 256 << 10
_COMPRESSED = re.compile(r"\.(gz|gzip|zst|zstd|zz|zlib|bz2|xz|lzma|lz4)$", re.IGNORECASE)


def is_plain(file: object) -> bool:
    """Whether it passes a file's bytes on as they are stored, which `gzip.open` does not."""
    for layer in ("file", "buffer", "raw"):
        file = getattr(file, layer, file)
    return isinstance(file, io.FileIO)


class _FileObject:
    """What the compiled module asks of a file object."""

    def __init__(self, file: Any) -> None:
        self._file = file
        name = getattr(file, "name", None)
        is_named = isinstance(name, str | bytes | os.PathLike) and name
        self.name = os.fsdecode(name or "") if is_named else f"<{type(file).__name__}>"
        # The name that tells the format. A wrapper has dealt with the compression.
        self.format_name = self.name if is_plain(file) else _COMPRESSED.sub("", self.name)
        self.is_text = isinstance(file, io.TextIOBase) or bool(getattr(file, "encoding", None))


class InputFile(_FileObject):
    """A file object that several readers may each read from where it stood at first."""

    def __init__(self, file: Readable) -> None:
        super().__init__(file)
        self._lock = threading.Lock()
        self._start = None
        with contextlib.suppress(AttributeError, OSError):  # Then it is read as a pipe is.
            if not self.is_text and self._file.seekable():
                self._start = self._file.tell()
        self._offset = 0
        self._head = bytearray()
        self.keeps_head = False

    def read_at(self, offset: int) -> bytes:
        """The next bytes that are at hand, and none only at the end."""
        with self._lock:
            if offset < len(self._head):
                return bytes(self._head[offset : offset + _CHUNK_SIZE])
            if self._start is None and offset != self._offset:
                raise refusal("it cannot seek or is open as text, so it can be read only once")
            if self._start is not None and self._file.tell() != self._start + offset:
                self._file.seek(self._start + offset)
            chunk = self._read()
            self._offset = offset + len(chunk)
            if self.keeps_head and offset == len(self._head):
                self._head += chunk
            return chunk

    def _read(self) -> bytes:
        # From a pipe, `read` would wait for a whole chunk.
        read = getattr(self._file, "readline" if self.is_text else "read1", self._file.read)
        try:
            chunk = read(_CHUNK_SIZE)
        except io.UnsupportedOperation:
            chunk = self._file.read(_CHUNK_SIZE)
        if isinstance(chunk, str):
            self._start = None  # Its positions need not count these bytes.
            return chunk.encode(errors="surrogateescape")
        if not isinstance(chunk, bytes | bytearray | memoryview):
            raise mismatch(f"bytes from {self.name}.read", chunk)
        return bytes(chunk)


class OutputFile(_FileObject):
    """A file object to append to."""

    def __init__(self, file: Writable) -> None:
        super().__init__(file)
        self._decoder = codecs.getincrementaldecoder("utf-8")()

    def write(self, data: bytes) -> None:
        if self.is_text:
            self._file.write(self._decoder.decode(data))
        elif not isinstance(self._file, io.RawIOBase):
            self._file.write(data)
        else:
            rest = memoryview(data)
            while rest:  # It may take only a part.
                count = self._file.write(rest)
                if not count:
                    raise refusal(f"{self.name} takes no more bytes", FileError, "io")
                rest = rest[count:]

    def flush(self) -> None:
        if hasattr(self._file, "flush"):
            self._file.flush()


def as_path(file: object, wanted: str = "a path or a file object") -> str:
    if not isinstance(file, str | bytes | os.PathLike):
        raise mismatch(wanted, file)
    path = os.fsdecode(file)
    if "\0" in path:
        raise refusal("a path cannot hold a zero byte; wrap a file's content in io.BytesIO")
    return path


def _is_marker(path: str, pattern: str) -> bool:
    """Whether a wildcard has matched a name such as `_SUCCESS`."""
    asked = [part for part in pattern.split(os.sep) if part.startswith("_")]
    marks = (name for name in path.split(os.sep) if name.startswith("_"))
    return any(not any(fnmatch.fnmatchcase(name, part) for part in asked) for name in marks)


def expand_glob(path: str) -> list[str]:
    """What the pattern matches, by name. A path that exists is no pattern."""
    if os.path.lexists(path) or not re.search(r"[*?[]", path):
        return [path]
    found = sorted(it for it in glob.glob(path, recursive=True) if not _is_marker(it, path))
    if not found:
        error = refusal(f"no file matches {path}", FileError, "io")
        error.file = path
        raise error
    return found


def _files_in(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
        return
    for name in sorted(os.listdir(path)):
        if not name.startswith((".", "_")):
            yield from _files_in(os.path.join(path, name))


def list_files(paths: FilePath | Iterable[FilePath]) -> list[str]:
    """A folder stands for its files at any depth, by name, but for those that mark or hide."""
    found: list[str] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        # `**` matches a folder and also what it holds.
        found += dict.fromkeys(it for top in expand_glob(as_path(path)) for it in _files_in(top))
    return found


def is_file_object(file: object, verb: str = "read") -> bool:
    return not isinstance(file, os.PathLike) and callable(getattr(file, verb, None))


def list_sources(files: Sources) -> list[str | InputFile]:
    """The paths and file objects, as the compiled module's readers take them."""
    if isinstance(files, bytes | bytearray | memoryview):
        raise mismatch("paths or file objects", files, "wrap a file's content in io.BytesIO")
    # A file object can be iterated too, but its lines are no paths.
    is_one = isinstance(files, str | os.PathLike) or is_file_object(files)
    if not is_one and (not isinstance(files, Iterable) or hasattr(files, "__arrow_c_stream__")):
        raise mismatch("paths or file objects", files)
    found: list[str | InputFile] = []
    listed: Any = [files] if is_one else files
    for file in listed:
        found += [InputFile(file)] if is_file_object(file) else list_files([file])
    return found


def one_source(file: Any) -> str | InputFile:
    if is_file_object(file):
        return InputFile(file)
    first, *more = expand_glob(as_path(file))
    if more:
        raise refusal(f"{as_path(file)} matches {len(more) + 1} files, but must name one")
    return first


def content_of(file: Any) -> bytes | str:
    if not is_file_object(file):
        hint = "read_message reads a path" if isinstance(file, os.PathLike) else ""
        raise mismatch("bytes, text or a file object", file, hint)
    content: bytes | str = file.read()
    return content


def one_destination(file: Any) -> str | OutputFile:
    return OutputFile(file) if is_file_object(file, "write") else as_path(file)


@contextlib.contextmanager
def as_local_file(file: Source) -> Iterator[str]:
    """A path, for what reads only paths. A file object is copied to a temporary file."""
    source = one_source(file)
    if isinstance(source, str):
        yield source
        return
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, os.path.basename(source.format_name) or "file")
        with open(path, "wb") as copy:
            while chunk := source.read_at(copy.tell()):
                copy.write(chunk)
        yield path


@contextlib.contextmanager
def looking_ahead(sources: Iterable[str | InputFile]) -> Iterator[None]:
    """What is read meanwhile can be read again, even from a file object that cannot seek."""
    objects = [it for it in sources if isinstance(it, InputFile)]
    for it in objects:
        it.keeps_head = True
    try:
        yield
    finally:
        for it in objects:
            it.keeps_head = False
