"""Annotated footage as small crops on disk, so that any frame of any track is quick to reach."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import cv2
import numpy as np
from numpy.random import Generator

from ...arrays import Pixels
from ...backends.cfnet.architecture import Architecture
from ...backends.cfnet.crops import exemplar_region
from ...box import Box
from ...evaluation.sequences import Sequence
from ...media.frame import ArrayFrame
from ...media.outputs import new_output
from ..thinning import usable_frames

MAX_GAP = 100  # frames between two views of a target, as in the paper
MAX_CROPS = 300  # of one track; more would be much the same pictures
SPARE = 1.25  # room around a crop, to turn and scale it in


class TrackCrops:
    """A folder of one target's crops. Each is centred on it, and named by its frame."""

    def __init__(self, sequence: Sequence, crops: Path) -> None:
        self._sequence = sequence
        self._folder = crops / quote(sequence.name, safe="")
        self.frames = np.array(usable_frames(sequence, MAX_CROPS), int)

    def cut(self, architecture: Architecture) -> None:
        """Write the crops, unless an earlier run or another process did."""
        side = round(SPARE * architecture.crop_px)
        with suppress(FileExistsError), new_output(self._folder) as draft:
            draft.mkdir()
            wanted = set(self.frames.tolist())
            for index, image in enumerate(self._sequence.frames()):
                if index in wanted:
                    box = Box(*map(float, self._sequence.boxes[index]))
                    region = exemplar_region(box).scaled(side / architecture.exemplar_px)
                    crop = ArrayFrame(image).crop(region, (side, side))
                    cv2.imencode(".jpg", crop)[1].tofile(draft / f"{index}.jpg")

    def draw(self, count: int, random: Generator) -> list[Pixels]:
        """Crops from frames that are near each other in time."""
        near = self.frames[abs(self.frames - random.choice(self.frames)) <= MAX_GAP / 2]
        chosen = random.choice(near, count, replace=len(near) < count)
        return [np.asarray(cv2.imread(str(self._folder / f"{index}.jpg"))) for index in chosen]
