"""A place in some footage, as a user types it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ..media.sources import Shot

_SLACK = 1_000_000  # ns: a time is typed to the millisecond at best


class Moment(NamedTuple):
    frame: int = 0
    seconds: float = 0.0  # after the first frame

    @classmethod
    def of(cls, text: str) -> Moment:
        """A frame's number as in `120`, or a time as in `4.5s`, `1:02.5` or `1:00:00`."""
        text = text.strip().lower()
        if re.fullmatch(r"\d{1,12}", text):
            return cls(frame=int(text))
        if re.fullmatch(r"(\d{1,9}:){0,2}\d{1,9}(\.\d+)? ?s?", text) and re.search("[:s]", text):
            parts = reversed(text.rstrip(" s").split(":"))
            return cls(seconds=sum(float(part) * 60**power for power, part in enumerate(parts)))
        raise ValueError(
            f"--start is a frame, as in 120, or a time, as in 4.5s or 1:30; got {text!r}"
        )

    def reach(self, shots: Iterator[Shot]) -> tuple[Shot, bool]:
        """Take shots up to the first that is not earlier. Also says whether it is the one meant."""
        first = next(shots, None)
        if first is None:
            raise ValueError("the source has no readable frame")
        due, last = first.stamp + round(self.seconds * 1e9) - _SLACK, None
        for shot in chain([first], shots):
            if shot.number >= self.frame and (shot.stamp >= due or not self.seconds):
                meant = last.number + 1 if last and self.seconds else self.frame
                return shot, shot.number == meant and not (self.seconds and first.number)
            last = shot
        end = f"frame {shot.number}, at {(shot.stamp - first.stamp) / 1e9:.2f} s"
        raise ValueError(f"--start is past the end of the footage, which is {end}")
