"""The trackers that users hold, which check their input."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..arrays import Array
from ..backends import BACKENDS, DEFAULT_BACKEND
from ..backends.interface import Backend
from ..box import as_box
from ..media.frame import Frame
from ..settings import Spec, user_path
from .calibration import Calibration
from .clock import as_stamp
from .detections import as_report
from .estimate import Estimate
from .group import MAX_TARGETS, Group
from .loop import Loop
from .settings import TrackSettings

MAX_TARGETS_SPEC = Spec(1, "Above 1, a detector starts tracks up to this many", 1, MAX_TARGETS)


class Tracker:
    """Follows one target. Bad input raises ValueError and leaves the track as it was."""

    def __init__(self, backend: Backend, calibration: Calibration, settings: TrackSettings) -> None:
        self._group, self._recover = Group(backend, calibration, settings), settings.recover
        self._id: int | None = None

    def start(
        self, image: Array | Frame, box: Iterable[Any], stamp: float | None = None
    ) -> Estimate:
        """Begin a new track on the target in `box`: x, y, width, height."""
        self._id = self._group.add(image, as_box(box), as_stamp(stamp), replacing=self._id)
        return self._group.targets[self._id].estimate

    def update(
        self,
        image: Array | Frame,
        stamp: float | None = None,
        detections: Iterable[Any] | None = None,
    ) -> Estimate:
        """Find the target in the next frame. `stamp` is in seconds; without it, 1/30 s passes.

        `detections` are a detector's boxes of the target's class in this image, if one looked.
        """
        if self._id is None:
            raise ValueError("there is no target: call start(image, box) before update(image)")
        self._group.update(image, as_stamp(stamp), as_report(detections))
        return self._group.targets[self._id].estimate

    @property
    def searching(self) -> bool:
        """Whether the whole image is being searched, as against a doubtful match followed."""
        loop = self._loop
        return loop is not None and loop.track.belief.searching and not loop.proposals.given_up

    def lose(self) -> None:
        """Declare the target lost, so that whatever is in the box now has to prove itself."""
        if self._loop:
            self._loop.lose()

    def suggest(self, box: Iterable[Any]) -> None:
        """While lost, have this box examined in the next frames. It is not taken on trust."""
        box = as_box(box)
        if self._loop:
            self._loop.proposals.suggest([box])

    @property
    def _loop(self) -> Loop | None:
        """None unless there is a track that can be lost."""
        return self._group.targets[self._id].loop if self._id and self._recover else None


class MultiTracker:
    """Follows several targets, of which no two hold one thing. Bad input is as for `Tracker`."""

    def __init__(self, group: Group) -> None:
        self._group = group

    @property
    def estimates(self) -> dict[int, Estimate]:
        """Every target's latest, by id, the oldest target first."""
        return {number: target.estimate for number, target in self._group.targets.items()}

    def add(self, image: Array | Frame, box: Iterable[Any], stamp: float | None = None) -> int:
        """Begin a track on one more target, and give its id. No id is used twice."""
        return self._group.add(image, as_box(box), as_stamp(stamp))

    def update(
        self,
        image: Array | Frame,
        stamp: float | None = None,
        detections: Iterable[Any] | None = None,
    ) -> dict[int, Estimate]:
        """Find every target in the next frame, as `Tracker.update` does one."""
        self._group.update(image, as_stamp(stamp), as_report(detections))
        return self.estimates

    def remove(self, target: int) -> None:
        """End the track with this id."""
        if self._group.targets.pop(target, None) is None:
            ids = ", ".join(map(str, self._group.targets)) or "none"
            raise ValueError(f"there is no target {target!r}; the ids are {ids}")


def tracker_specs(backend: str) -> dict[str, Spec]:
    """Every setting that `create_tracker` takes with this backend."""
    entry, specs = BACKENDS[_known(backend)], TrackSettings.specs()
    own = {name: replace(specs[name], default=value) for name, value in entry.loop.items()}
    return specs | own | entry.settings.specs()


def create_tracker(backend: str = DEFAULT_BACKEND, **settings: Any) -> Tracker:
    """A tracker with the named backend. Keywords override the defaults of its settings."""
    return Tracker(*create_parts(backend, settings))


def create_multi_tracker(
    backend: str = DEFAULT_BACKEND, *, max_targets: int = 1, **settings: Any
) -> MultiTracker:
    """As `create_tracker`. With `max_targets` above 1, detections start tracks, up to so many."""
    most = int(MAX_TARGETS_SPEC.checked("max_targets", max_targets))
    group = Group(*create_parts(backend, settings))
    group.max_targets = most
    return MultiTracker(group)


def create_parts(name: str, given: dict[str, Any]) -> tuple[Backend, Calibration, TrackSettings]:
    """What a tracker is made of."""
    specs, name = tracker_specs(name), _known(name)
    for key in given:
        if key not in specs:
            raise ValueError(f"{name} has no setting {key!r}; it has {', '.join(specs)}")
    entry, values = BACKENDS[name], {key: spec.default for key, spec in specs.items()} | given
    settings = TrackSettings(**TrackSettings.own(values))
    backend = entry.create(entry.settings(**entry.settings.own(values)))
    if path := settings.confidence_calibration:
        return backend, Calibration.read(user_path(path), name), settings
    return backend, Calibration.of(backend.calibration), settings


def _known(backend: str) -> str:
    return str(Spec(DEFAULT_BACKEND, "", choices=tuple(BACKENDS)).checked("backend", backend))
