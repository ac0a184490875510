"""What a tracker did on a sequence, frame by frame."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Array
from . import metrics


@dataclass(frozen=True)
class Result:
    """Each array has a row for each frame seen. The runs of a protocol follow one another."""

    sequence: str
    frames: Array  # the frame's number in the sequence
    boxes: Array
    confidence: Array  # NaN on a first frame, whose box was given, and where a peer has none
    tracked: Array
    seconds: Array  # NaN where the frame was not timed
    truth: Array
    absent: Array
    runs: Array | None = None  # the frame's run, from 0; None: there is one
    footage: Path | None = None  # the sequence's

    @property
    def iou(self) -> Array:
        """0 where the target is absent, and NaN where the frame is not annotated."""
        judged = metrics.has_box(self.truth) | self.absent
        return np.where(judged, metrics.iou(self.boxes, self.truth), np.nan)

    @property
    def scores(self) -> metrics.Scores:
        return metrics.score(
            self.boxes, self.tracked, self.confidence, self.truth, self.absent, self.runs
        )

    def milliseconds(self, tracked: bool = True) -> Array:
        """The times of the frames reported as tracked, or of those reported as lost."""
        return np.asarray(1e3 * self.seconds[(self.tracked == tracked) & ~np.isnan(self.seconds)])
