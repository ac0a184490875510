"""The tracker that users hold: it checks their input, and passes between pursuit and search."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..arrays import Array
from ..backends import BACKENDS, DEFAULT_BACKEND
from ..box import Box, as_box
from ..media.frame import Frame, Levels, as_frame
from ..settings import Settings, Spec, setting
from .confidence import Judge, Weights
from .estimate import Estimate, State
from .model import Model, bounded
from .pursuit import DOUBTED, Pursuit
from .search import Search


@dataclass(frozen=True)
class TrackSettings(Settings):
    recover: bool = setting(True, "Report a loss and find the target again; false: the bare filter")
    search_frames: int = setting(
        1800, "Frames to search for a lost target before giving up; 0: no limit", 0, 10**9
    )


class Tracker:
    """Follows one target. Bad input raises ValueError and leaves the track as it was."""

    def __init__(self, model: Model, settings: TrackSettings) -> None:
        self._model = model
        self._settings = settings
        self._box: Box | None = None
        self._phase: Pursuit | Search | None = None

    def start(
        self, image: Array | Frame, box: Iterable[Any], stamp: float | None = None
    ) -> Estimate:
        """Begin a new track on the target in `box`: x, y, width, height."""
        levels = Levels()
        frame = as_frame(image, levels)
        box = _first_box(as_box(box), frame)
        self._model.start(frame, box)
        first = Estimate(box, 1.0, State.TRACKING)
        self._box, self._levels, self._size = box, levels, (frame.width, frame.height)
        self._phase = Pursuit(self._model, frame, first) if self._settings.recover else None
        return first

    def update(self, image: Array | Frame, stamp: float | None = None) -> Estimate:
        """Find the target in the next frame."""
        if self._box is None:
            raise ValueError("there is no target: call start(image, box) before update(image)")
        frame = as_frame(image, self._levels)
        if (frame.width, frame.height) != self._size:
            self._box = self._rescale(frame, self._box)
        estimate = self._step(frame, self._box)
        self._box = estimate.box
        return estimate

    @property
    def searching(self) -> bool:
        """Whether the whole image is being searched, as against a doubtful match followed."""
        return isinstance(self._phase, Search)

    def lose(self) -> None:
        """Declare the target lost, so that whatever is in the box now has to prove itself."""
        if isinstance(self._phase, Pursuit):
            self._phase = Search(self._model, self._phase)

    def suggest(self, box: Iterable[Any]) -> None:
        """While lost, have this box examined in the next frames. It is not taken on trust."""
        box = as_box(box)
        if isinstance(self._phase, Search):
            self._phase.suggest(box)

    def _step(self, frame: Frame, box: Box) -> Estimate:
        phase = self._phase
        if phase is None:
            verdict = self._model.examine(frame, box)
            self._model.learn(frame, verdict)
            return Estimate(verdict.match.box, verdict.confidence(verdict.presence), State.TRACKING)
        if isinstance(phase, Search) and phase.is_over(self._settings.search_frames):
            return Estimate(box, 0.0, State.LOST)
        estimate = phase.update(frame)
        if isinstance(phase, Pursuit) and phase.failed:
            self.lose()
        elif isinstance(phase, Search) and phase.found:
            self._phase = Pursuit(self._model, frame, estimate, phase.surroundings)
        return estimate

    def _rescale(self, frame: Frame, box: Box) -> Box:
        """The camera's resolution has changed: the box is rescaled, and must prove itself."""
        x, y = frame.width / self._size[0], frame.height / self._size[1]
        self._size = frame.width, frame.height
        box = bounded(box.stretched(x, y), frame)
        old = self._phase
        if old is not None:
            doubted = Estimate(box, DOUBTED, State.LOST)
            self._phase = Pursuit(self._model, frame, doubted, old.surroundings.rescaled(x, y))
            if isinstance(old, Search):
                self._phase = Search(self._model, self._phase, old.frames)
        return box


def _first_box(box: Box, frame: Frame) -> Box:
    if min(box.width, box.height) < 1:
        raise ValueError(
            f"box {box} is under a pixel in size; give pixels, not shares of the image"
        )
    if min(box.clipped(frame.bounds)[2:]) < 0.5:
        raise ValueError(f"box {box} lies outside the {frame.width}x{frame.height} image")
    mostly_outside = box.shared_area(frame.bounds) < 0.4 * box.side**2
    return (
        box.clipped(frame.bounds)
        if mostly_outside or bounded(box, frame).side < box.side - 1e-6
        else box
    )


def tracker_specs(backend: str) -> dict[str, Spec]:
    """Every setting that `create_tracker` takes with this backend."""
    return TrackSettings.specs() | BACKENDS[_known(backend)].settings.specs()


def create_tracker(backend: str = DEFAULT_BACKEND, **settings: Any) -> Tracker:
    """A tracker with the named backend. Keywords override the defaults of its settings."""
    return judged_tracker(backend, Judge(Weights.fitted(_known(backend))), settings)


def judged_tracker(backend: str, judge: Judge, settings: dict[str, Any]) -> Tracker:
    """As `create_tracker`, with a judge of one's own: this is how the confidence is fitted."""
    names = tracker_specs(backend)
    for name in settings:
        if name not in names:
            raise ValueError(f"{backend} has no setting {name!r}; it has {', '.join(names)}")
    entry = BACKENDS[_known(backend)]
    track_settings = TrackSettings(**TrackSettings.own(settings))
    model = Model(entry.create(entry.settings(**entry.settings.own(settings))), judge)
    return Tracker(model, track_settings)


def _known(backend: str) -> str:
    return str(Spec(DEFAULT_BACKEND, "", choices=tuple(BACKENDS)).checked("backend", backend))
