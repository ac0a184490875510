"""The tracker that users hold: it checks their input, and keeps the time."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..arrays import Array
from ..backends import BACKENDS, DEFAULT_BACKEND
from ..backends.interface import Backend
from ..box import as_box
from ..media.frame import Frame, Levels, as_frame
from ..settings import Spec, user_path
from .bounds import first_box
from .calibration import Calibration
from .clock import Clock, as_stamp
from .estimate import Estimate, State
from .loop import Loop
from .scoring import input_names
from .settings import TrackSettings
from .track import Track


class Tracker:
    """Follows one target. Bad input raises ValueError and leaves the track as it was."""

    def __init__(self, backend: Backend, calibration: Calibration, settings: TrackSettings) -> None:
        self._backend, self._calibration, self._settings = backend, calibration, settings
        calibration.table(input_names(backend))  # a wrong one is refused before there is a track
        self._loop: Loop | None = None

    def start(
        self, image: Array | Frame, box: Iterable[Any], stamp: float | None = None
    ) -> Estimate:
        """Begin a new track on the target in `box`: x, y, width, height."""
        levels, clock = Levels(), Clock(as_stamp(stamp))
        frame = as_frame(image, levels)
        box = first_box(as_box(box), frame)
        self._backend.start(frame, box)
        track = Track(self._backend, self._calibration, self._settings, frame, box)
        self._loop = Loop(self._backend, track, self._settings)
        self._levels, self._clock, self._size = levels, clock, (frame.width, frame.height)
        return Estimate(box, 1.0, State.TRACKING)

    def update(self, image: Array | Frame, stamp: float | None = None) -> Estimate:
        """Find the target in the next frame. `stamp` is in seconds; without it, 1/30 s passes."""
        if self._loop is None:
            raise ValueError("there is no target: call start(image, box) before update(image)")
        stamp, frame = as_stamp(stamp), as_frame(image, self._levels)
        (width, height), self._size = self._size, (frame.width, frame.height)
        if (width, height) != self._size:
            self._loop.stretch(frame.width / width, frame.height / height, frame)
        return self._loop.update(frame, self._clock.step(stamp))

    @property
    def searching(self) -> bool:
        """Whether the whole image is being searched, as against a doubtful match followed."""
        if self._loop is None or not self._settings.recover or self._loop.proposals.given_up:
            return False
        return self._loop.track.belief.searching

    def lose(self) -> None:
        """Declare the target lost, so that whatever is in the box now has to prove itself."""
        if self._loop and self._settings.recover:
            self._loop.track.belief.lose()

    def suggest(self, box: Iterable[Any]) -> None:
        """While lost, have this box examined in the next frames. It is not taken on trust."""
        box = as_box(box)
        if self._loop and self._settings.recover and self._loop.track.belief.searching:
            self._loop.proposals.suggest(box)


def tracker_specs(backend: str) -> dict[str, Spec]:
    """Every setting that `create_tracker` takes with this backend."""
    return TrackSettings.specs() | BACKENDS[_known(backend)].settings.specs()


def create_tracker(backend: str = DEFAULT_BACKEND, **settings: Any) -> Tracker:
    """A tracker with the named backend. Keywords override the defaults of its settings."""
    return Tracker(*create_parts(backend, settings))


def create_parts(name: str, given: dict[str, Any]) -> tuple[Backend, Calibration, TrackSettings]:
    """What a tracker is made of."""
    specs, name = tracker_specs(name), _known(name)
    for key in given:
        if key not in specs:
            raise ValueError(f"{name} has no setting {key!r}; it has {', '.join(specs)}")
    entry, settings = BACKENDS[name], TrackSettings(**TrackSettings.own(given))
    backend = entry.create(entry.settings(**entry.settings.own(given)))
    if path := settings.confidence_calibration:
        return backend, Calibration.read(user_path(path), name), settings
    return backend, Calibration.of(backend.calibration), settings


def _known(backend: str) -> str:
    return str(Spec(DEFAULT_BACKEND, "", choices=tuple(BACKENDS)).checked("backend", backend))
