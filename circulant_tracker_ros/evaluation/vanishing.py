"""Scenes in which a target vanishes and nothing else changes, so that any report of it is wrong."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

import cv2
import numpy as np
from scipy.special import ndtri

from ..arrays import Array, Pixels
from ..box import Box
from ..media.sources import USUAL_RATE
from ..media.synthetic import paste, texture
from .metrics import has_box
from .sequences import Sequence

CASES = ("painted", "replaced", "covered")
SHOWN_FRAMES, SLIDING_FRAMES, GONE_FRAMES = (round(s * USUAL_RATE) for s in (1, 3, 3))
SHAKE_PX = 0.5  # a standard deviation, as is the next
NOISE_LEVELS = 2.0
SHEET_SCALE = 1.5

# Turns uniform bytes into normal noise, several times faster than drawing it.
_NOISE = np.round(NOISE_LEVELS * ndtri((np.arange(256) + 0.5) / 256)).astype(np.int8)

# From the still picture, its box and a seed: the pictures that follow those with the target whole.
_Ending = Callable[[Pixels, Box, int], Iterable[Pixels]]


def vanishing(sequences: Iterable[Sequence]) -> list[Sequence]:
    """Each of `CASES` on each sequence's first annotated frame, named as in `Car4+painted`.

    A sequence alone has no other target to be replaced by, and so lacks that case.
    """
    originals, scenes = list(sequences), []
    for index, original in enumerate(originals):
        scenes.append(_scene(original, "painted", _painted))
        if donor := _donor(originals, index):
            scenes.append(_scene(original, "replaced", partial(_replaced, donor)))
        scenes.append(_scene(original, "covered", _covered, SLIDING_FRAMES))
    return scenes


def _donor(sequences: list[Sequence], index: int) -> Sequence | None:
    """From other footage if there is any, and far down the list: neighbours are often alike."""
    others = sequences[index + 1 :] + sequences[:index]
    footage = sequences[index].footage
    others = [other for other in others if other.footage != footage] or others
    return others[len(others) // 2] if others else None


def _scene(original: Sequence, case: str, ending: _Ending, partly_hidden: int = 0) -> Sequence:
    name, count = f"{original.name}+{case}", SHOWN_FRAMES + partly_hidden + GONE_FRAMES
    seed = zlib.crc32(name.encode(errors="replace"))
    shake = np.random.default_rng(seed).normal(0, SHAKE_PX, (count, 2))
    boxes = np.tile(original.boxes[has_box(original.boxes)][0].astype(float), (count, 1))
    boxes[:, :2] += shake
    boxes[SHOWN_FRAMES:] = np.nan
    absent = np.arange(count) >= count - GONE_FRAMES
    frames = partial(_film, original, ending, shake, seed)
    return Sequence(name, boxes, absent, frames, USUAL_RATE, original.footage)


def _film(original: Sequence, ending: _Ending, shake: Array, seed: int) -> Iterator[Pixels]:
    still, box = _first_view(original)
    random, (rows, columns) = np.random.default_rng(seed + 1), still.shape[:2]

    def pictures() -> Iterator[Pixels]:
        yield from [still] * SHOWN_FRAMES
        yield from ending(still, box, seed + 2)

    for picture, (dx, dy) in zip(pictures(), shake, strict=True):
        move = np.array(((1, 0, dx), (0, 1, dy)))
        shaken = cv2.warpAffine(picture, move, (columns, rows), borderMode=cv2.BORDER_REPLICATE)
        # The same in every channel, so that grey footage stays grey.
        noise = _NOISE[random.integers(256, size=(rows, columns), dtype=np.uint8)]
        yield cv2.add(shaken, cv2.merge([noise] * 3), dtype=cv2.CV_8U)


def _painted(still: Pixels, box: Box, seed: int) -> Iterable[Pixels]:
    mask = np.zeros(still.shape[:2], np.uint8)
    mask[_region(box)] = 1
    erased = still.copy()  # OpenCV 4.5 leaves some pixels on the image's edge as they are
    erased[_region(box)] = still.mean((0, 1))
    return [cv2.inpaint(erased, mask, 3, cv2.INPAINT_NS)] * GONE_FRAMES


def _replaced(donor: Sequence, still: Pixels, box: Box, seed: int) -> Iterable[Pixels]:
    """The stranger takes the target's mean colour and contrast: else its edges give it away."""
    image, other = _first_view(donor)
    picture = still.copy()
    place = picture[_region(box)]
    stranger = cv2.resize(image[_region(other)], place.shape[1::-1], None, 0, 0, cv2.INTER_AREA)
    standard = (stranger - stranger.mean((0, 1))) / np.maximum(stranger.std((0, 1)), 1)
    place[:] = (place.mean((0, 1)) + place.std((0, 1)) * standard).round().clip(0, 255)
    return [picture] * GONE_FRAMES


def _covered(still: Pixels, box: Box, seed: int) -> Iterable[Pixels]:
    """The sheet begins with its edge on the box's, and stops as soon as it hides all of it."""
    random, cover = np.random.default_rng(seed), box.scaled(SHEET_SCALE)
    sheet = texture(96, 96, seed)
    if random.random() < 0.5:
        sheet[:] = random.integers(40, 216, 3)
    side = random.choice((-1, 1))
    margin = (cover.width - box.width) / 2
    # `paste` leaves out a sprite's outermost pixels, so the sheet goes a little further.
    end = margin - 1 - cover.width / len(sheet)
    for offset in np.linspace(margin + box.width, end, SLIDING_FRAMES + 1):
        picture = still.copy()
        paste(picture, sheet, cover.moved(side * offset, 0))
        yield picture
    yield from [picture] * (GONE_FRAMES - 1)


def _first_view(sequence: Sequence) -> tuple[Pixels, Box]:
    first = int(has_box(sequence.boxes).argmax())
    image, box = next(islice(sequence.frames(), first, None)), Box(*sequence.boxes[first].tolist())
    if not image[_region(box)].size:
        raise ValueError(f"{sequence.name}: its first box, {box}, lies outside the image")
    return image, box


def _region(box: Box) -> tuple[slice, slice]:
    """The rows and columns of every pixel that the box touches."""
    left, top, right, bottom = np.maximum(box.edges, 0)
    return slice(int(top), int(np.ceil(bottom))), slice(int(left), int(np.ceil(right)))
