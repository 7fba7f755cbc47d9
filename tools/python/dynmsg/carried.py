"""Records that bring their own type: MCAP logs, and Confluent's envelope."""

import functools
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from . import _core
from ._core import Tally
from .errors import refusal
from .files import Source, as_local_file
from .generated import TypeLike, type_of


class SchemaRegistry(Protocol):
    """What dynmsg calls of `confluent_kafka.schema_registry.SchemaRegistryClient`."""

    def get_schema(self, schema_id: int, /) -> Any: ...
    def get_schema_by_guid(self, guid: str, /) -> Any: ...
    def get_version(self, subject: str, version: int, /) -> Any: ...


class Channel(NamedTuple):
    """The messages of one type on one topic of an MCAP log."""

    topic: str
    encoding: str
    type_name: str
    message_count: int


def mcap_channels(path: Source) -> list[Channel]:
    """What a log holds, by topic. Of a cut or damaged one it warns, and lists what came before."""
    with as_local_file(path) as local:
        channels, fault = _core.mcap_channels(local)
    if fault:
        warnings.warn(fault, stacklevel=2)
    return [Channel(*channel) for channel in channels]


def _fetch(registry: SchemaRegistry, method: str, *key: object) -> object:
    """The parts of a stored schema, or else the text of an error."""
    try:
        reply = getattr(registry, method)(*key)
        schema = reply.schema if method == "get_version" else reply
        references = [(it.name, it.subject, it.version) for it in schema.references or ()]
        return schema.schema_str, schema.schema_type or "AVRO", references
    except Exception as error:  # It must reach a consumer of Arrow too, which takes only text.
        return f"{type(error).__name__}: {error}"


def make_typing(
    type: TypeLike | str | None,
    topics: str | Iterable[str] | None,
    envelope: str | None,
    registry: SchemaRegistry | None,
    tally: Tally | None,
) -> _core.Typing:
    known = None if type is None or isinstance(type, str) else type_of(type)
    chosen = [topics] if isinstance(topics, str) else list(topics or ())
    if topics is not None and not chosen:
        raise refusal("topics is empty; leave it out to read all")
    if envelope not in (None, "confluent"):
        raise refusal(f"no envelope is named {envelope!r}; use confluent")
    if registry is not None and (envelope is None or isinstance(registry, str)):
        raise refusal('registry takes a SchemaRegistryClient, and needs envelope="confluent"')
    if envelope and registry is None and known is None:
        raise refusal("an envelope needs a registry, or a MessageType from the registered file")
    fetch = None if registry is None else functools.partial(_fetch, registry)
    name = type if isinstance(type, str) else ""
    return _core.make_typing(known, name, chosen, envelope is not None, fetch, tally)
