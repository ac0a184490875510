"""Telling this target from other things: a kernel ridge classifier, learnt on the fly."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from ..arrays import Floats
from ..box import Box
from ..media.frame import Frame
from .descriptors import FLOOR, Descriptor, View, margin

OWN, OTHERS = 32, 64  # how many views are kept
RIDGE = 0.1
TWIN = 0.5  # a thing this near to the target's views would only teach that the target is not itself
SAME = 0.3  # a view of another thing this near to a kept one takes its place
PATIENCE = 60  # new views of other things, after which an old one is worth half as much


class Likeness(NamedTuple):
    """How a view compares with those that are kept."""

    view: View
    score: float  # the classifier's: about 1 for the target, and 0 for other things and new ones
    distance: float  # to the target's nearest view
    margin: float  # above 0 if that is nearer than any other thing's
    cues: list[float]  # as `cue_names` names them


class Looks(NamedTuple):
    """As much of a `Likeness` as has to be known of another thing."""

    view: View
    distance: float


def cue_names(descriptors: Iterable[str]) -> list[str]:
    """For each descriptor: its likeness to the first view and to the nearest, and its margin."""
    kinds = "first", "nearest", "margin"
    return ["identity", "margin", *(f"{name}_{kind}" for name in descriptors for kind in kinds)]


class Identity:
    """The first `OWN` rows of each table are the target's views, and the rest other things'.

    The kernel is exp(-distance). A row that is not yet used is 0, and so far from everything.
    """

    def __init__(self, descriptors: Mapping[str, Descriptor], frame: Frame, box: Box) -> None:
        self._descriptors = descriptors
        self._weights = np.array([each.weight for each in descriptors.values()], np.float32)
        self.first = self.view(frame, box)
        rows = OWN + OTHERS
        self._views = {n: np.zeros((rows, len(v)), np.float32) for n, v in self.first.items()}
        self._kernel, self._labels = np.eye(rows), np.zeros(rows)
        self._dual: Floats | None = None
        self._own = 0  # how many were added
        self._ages = np.zeros(OTHERS)
        self.learn(self.first)

    def view(self, frame: Frame, box: Box) -> View:
        return {name: each.describe(frame, box) for name, each in self._descriptors.items()}

    def distance(self, view: View, other: View) -> float:
        return float(self._weights.dot([1 - part.dot(other[name]) for name, part in view.items()]))

    def glance(self, frame: Frame, box: Box) -> float:
        """A margin by the colours alone: cheap enough to choose what is worth a view."""
        cosines = self._views["stripes"].dot(self._descriptors["stripes"].describe(frame, box))
        own, other = np.maximum.reduceat(cosines, (0, OWN)).tolist()
        return margin(1 - own, 1 - other)

    def looks(self, view: View) -> Looks:
        return Looks(view, float(self._weights.dot(self._gaps(view, OWN)).min()))

    def compare(self, view: View) -> Likeness:
        if self._dual is None:
            self._dual = dposv(self._kernel, self._labels)[1]  # (K + lambda I)^-1 y
        gaps = self._gaps(view)
        distances = self._weights.dot(gaps)
        own, other = np.minimum.reduceat(distances, (0, OWN)).tolist()
        score, lead = float(self._dual.dot(np.exp(-distances))), margin(own, other)
        cues = [score, lead]
        nearest = np.minimum.reduceat(gaps, (0, OWN), axis=1).tolist()
        for first, (own_gap, other_gap) in zip(gaps[:, 0].tolist(), nearest, strict=True):
            cues += (
                -math.log(first + FLOOR),
                -math.log(own_gap + FLOOR),
                margin(own_gap, other_gap),
            )
        return Likeness(view, score, own, lead, cues)

    def learn(self, view: View) -> None:
        """Keep a view of the target, unless it is nearer to another thing's.

        It replaces the most redundant one, but never the first.
        """
        distances = self._weights.dot(self._gaps(view))
        if distances[:OWN].min() > distances[OWN:].min():
            return
        row = self._own
        if row >= OWN:
            alike = self._kernel[1:OWN, :OWN] - (1 + RIDGE) * np.eye(OWN - 1, OWN, 1)
            row = 1 + int(alike.max(axis=1).argmax())
        self._own += 1
        self._keep(row, view, distances, 1.0)

    def learn_other(self, view: View) -> Looks:
        """Keep a view of something else. Those that are like the target stay the longest."""
        distances = self._weights.dot(self._gaps(view))
        looks = Looks(view, float(distances[:OWN].min()))
        if looks.distance < TWIN:
            return looks
        place = int(distances[OWN:].argmin())
        if distances[OWN + place] > SAME:
            place = int((self._kernel[OWN:, :OWN].max(axis=1) / (self._ages + PATIENCE)).argmin())
        self._ages += 1
        self._ages[place] = 0
        self._keep(OWN + place, view, distances, 0.0)
        return looks

    def _gaps(self, view: View, rows: int = OWN + OTHERS) -> Floats:
        """One minus the cosine, for each descriptor and each kept view."""
        cosines = [kept[:rows].dot(view[name]) for name, kept in self._views.items()]
        return np.asarray(1 - np.array(cosines))

    def _keep(self, row: int, view: View, distances: Floats, label: float) -> None:
        for name, kept in self._views.items():
            kept[row] = view[name]
        used = self._kernel.diagonal() > 1
        self._kernel[row] = self._kernel[:, row] = np.exp(-distances) * used
        self._kernel[row, row] = 1 + RIDGE
        self._labels[row], self._dual = label, None
