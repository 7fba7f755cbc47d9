"""Keeping a `Registry` in step with a folder."""

import logging
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, Self, get_args

from . import _core
from ._core import Registry
from .errors import Error, mismatch, refusal
from .files import FilePath, as_path

# In the order of the C++ `FolderEvent::Kind`.
_Kind = Literal["loaded", "removed", "failed"]
_LOG = logging.getLogger("dynmsg")


@dataclass(frozen=True)
class FolderEvent:
    """What a follower did about one file. After a failure, the last good version stays."""

    kind: _Kind
    plugin: str
    """Empty if the folder cannot be read."""
    error: Error | None


def _log_failure(event: FolderEvent) -> None:
    if event.error is not None:
        _LOG.warning("%s", event.error)


def _deliver_until(
    closed: threading.Event, seconds: float, reference: "weakref.ref[FolderFollower]"
) -> None:
    while not closed.wait(seconds) and (follower := reference()) is not None:
        try:
            follower._deliver()
        except Exception:
            _LOG.exception("on_event has failed")
        del follower


class FolderFollower:
    """Each `.proto` file or descriptor set in the folder is a plugin, named as the file is.

    It loads what is there now, and then looks at each `interval`, until it is closed or dropped.
    With an interval of 0, only `refresh` looks. `on_event` gets one event at a time, on a thread of
    the follower or in `refresh`. Without it, failures go to the logger `dynmsg`.
    """

    def __init__(
        self,
        registry: Registry,
        folder: FilePath,
        *,
        interval: float | timedelta = 0.5,
        on_event: Callable[[FolderEvent], object] | None = None,
    ) -> None:
        if not isinstance(registry, Registry):
            raise mismatch("a Registry", registry)
        seconds = interval.total_seconds() if isinstance(interval, timedelta) else interval
        if seconds != 0 and not 0.001 <= seconds <= 1e9:
            raise refusal(f"the interval is {seconds} seconds, but must be 0 or from 0.001 to 1e9")
        path = as_path(folder, "a folder's path")
        self._on_event = on_event or _log_failure
        self._lock = threading.RLock()
        self._pending: list[FolderEvent] = []
        self._closed = threading.Event()
        self._follower: _core.Follower | None = _core.Follower(registry, path, int(seconds * 1000))
        self._deliver()
        if seconds != 0:
            arguments = (self._closed, seconds, weakref.ref(self))
            threading.Thread(target=_deliver_until, args=arguments, daemon=True).start()

    def _deliver(self) -> None:
        with self._lock:
            for kind, plugin, error in self._follower.take_events() if self._follower else ():
                self._pending.append(FolderEvent(get_args(_Kind)[kind], plugin, error))
            while self._pending:
                self._on_event(self._pending.pop(0))

    def refresh(self) -> None:
        """Looks now, and acts at once."""
        with self._lock:
            if self._follower is None:
                raise refusal("the follower is closed")
            self._follower.refresh()
            self._deliver()

    def close(self) -> None:
        """Stops looking. The plugins stay in the registry."""
        self._closed.set()
        with self._lock:
            try:
                self._deliver()
            finally:
                self._follower = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
