"""What the tracking layer asks of an appearance model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from ..box import Box
from ..media.frame import Frame
from ..networks.embedder import Embedder


class Candidate(NamedTuple):
    """A place where the target may be."""

    box: Box
    peak: float  # the filter's response there, on the backend's own scale
    sample: Any = None  # whatever the backend wants back in `refine` and `learn`
    cues: Mapping[str, float] = MappingProxyType({})  # from `refine`; more is better


class Backend(Protocol):
    """An appearance model. It keeps no position: the caller says where to look.

    Only `start` and `learn` change it, so the rest may be tried in any place and order.
    """

    @property
    def cues(self) -> tuple[str, ...]:
        """The names of the cues that every refined candidate has."""

    @property
    def follows_size(self) -> bool:
        """Whether `refine` measures the size. If not, a search goes on fitting it."""

    @property
    def calibration(self) -> Mapping[str, Any]:
        """How to weigh the cues, as `calibrate` stored it with the backend's weights."""

    @property
    def embedder(self) -> Embedder | None:
        """The network that helps to tell the target from others, if the backend can afford one."""

    def another(self) -> Backend:
        """A model for a further target, which shares this one's networks. It has to be started."""

    def fork(self) -> Backend:
        """A copy of this model as it stands. What either learns leaves the other alone."""

    def start(self, frame: Frame, box: Box) -> None:
        """Forget everything, and learn the target in this box."""

    def locate(
        self, frame: Frame, guesses: Sequence[Box], crowded: bool = False
    ) -> list[Iterator[Candidate]]:
        """Search a window around each guess. Each gives its peaks on demand, the best first.

        Until one is read, the windows of all the models that share a network can join one batch.
        Where it is `crowded`, work that does not tell like things apart may be skipped.
        """

    def refine(self, frame: Frame, candidate: Candidate, last: Candidate | None) -> Candidate:
        """The work that only a promising candidate deserves, such as measuring its size.

        `last` is the refined candidate of the frame before, if this one carries on from it. Some
        measurements can then be skipped. Without it, all are made.
        """

    def learn(self, frame: Frame, candidate: Candidate, steady: bool = False) -> None:
        """Adapt to a refined candidate from this frame. A `steady` one may be passed over."""
