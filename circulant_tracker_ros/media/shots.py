"""What all kinds of footage are read as: numbered frames, of which bad ones are skipped."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from .frame import Frame, Levels

log = logging.getLogger(__name__)

USUAL_RATE = 30.0  # for footage that does not state one
MAX_RATE = 10_000
_MAX_WARNINGS = 5


class Shot(NamedTuple):
    number: int  # from 0; a skipped frame keeps its number
    stamp: int  # nanoseconds: a bag's header, a camera's clock, else the time since the first frame
    frame: Frame


# Reads one frame and its stamp, or raises ValueError.
Load = Callable[[Levels], tuple[int, Frame]]


@dataclass
class Source:
    """Gives each readable frame once. A bad one is skipped, with a logged warning."""

    _loads: Iterator[Load]
    count: int | None  # as the footage declares it
    rate: float  # frames a second
    live: bool = False
    skipped: int = 0
    pixel_aspect: float = 1.0  # a pixel's width over its height

    def __iter__(self) -> Iterator[Shot]:
        levels = Levels()
        for number, load in enumerate(self._loads):
            try:
                shot = Shot(number, *load(levels))
            except ValueError as error:
                self.skip(number, error)
            else:
                yield shot

    def skip(self, number: int, cause: Exception) -> None:
        self.skipped += 1
        if self.skipped <= _MAX_WARNINGS:
            more = "; more will only be counted" if self.skipped == _MAX_WARNINGS else ""
            log.warning("skipped frame %d: %s%s", number, cause, more)


def refused(cause: str) -> Callable[..., NoReturn]:
    """The load of a frame that is known to be bad."""

    def load(*_: object) -> NoReturn:
        raise ValueError(cause)

    return load


def usable_rate(stated: float) -> float:
    return stated if 0 < stated <= MAX_RATE else USUAL_RATE


def usable_aspect(stated: float) -> float:
    return stated if 1 / 4 <= stated <= 4 else 1.0
