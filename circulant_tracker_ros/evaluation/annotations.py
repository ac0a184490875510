"""Ground-truth files with one row for each frame."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .cells import as_number, is_data, read_text, split_cells

_COLUMN_NAMES = {
    "x": ("x", "left", "xmin", "x1"),
    "y": ("y", "top", "ymin", "y1"),
    "width": ("w", "width"),
    "height": ("h", "height"),
    "right": ("right", "xmax", "x2"),
    "bottom": ("bottom", "ymax", "y2"),
}
_COLUMN_OF = {name: column for column, names in _COLUMN_NAMES.items() for name in names}
_MASK = re.compile(r"""[\s"']*m-?\d+\W+-?\d+\W+\d+\W+\d""", re.IGNORECASE)
_CORNERS = ["x", "y", "right", "bottom", "", "", "", ""]  # the header x1,y1 ... x4,y4


class Truth(NamedTuple):
    boxes: Array  # frames x 4, counting from 0; NaN where there is no box
    absent: Array  # for each frame: the target is known to be gone, as against not annotated

    def without(self, frames: Array) -> Truth:
        """With the target marked as absent in the frames of these numbers."""
        absent = self.absent | np.isin(np.arange(len(self.absent)), frames)
        return Truth(np.where(absent[:, np.newaxis], np.nan, self.boxes), absent)


def read_truth(path: Path, origin: int) -> Truth:
    """One row a frame: `x,y,width,height` counting from `origin`, 4 corners, or a VOT mask.

    NaN says that the target is absent, and a box without area that the frame is not annotated.
    """
    rows: list[list[float]] = []
    header: list[str] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = split_cells(line)
        if not any(cells):
            continue
        mask = _MASK.match(line)
        if not mask and not is_data(cells, header):
            names = [_COLUMN_OF.get(re.sub(r"\(.*\)|[\W_]", "", cell), "") for cell in cells]
            if len(set(names) - {""}) >= 2:
                header = names
                continue
            if not rows or line.lstrip().startswith("#"):
                continue
        try:
            rows.append(_mask_box(line) if mask else _whole(_box(cells, header)))
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}; got {line[:80]!r}") from None
    if not rows:
        raise ValueError(f"{path} has no boxes: expected a line of x,y,width,height for each frame")
    boxes = np.array(rows)
    absent = np.isnan(boxes).any(axis=1)
    boxes[absent | (boxes[:, 2:] <= 0).any(axis=1)] = np.nan
    boxes[:, :2] -= origin
    return Truth(boxes, absent)


def read_flags(path: Path) -> Array:
    """The numbers of the frames that a file of zeros and ones marks."""
    flags = re.findall(r"[^\s,;]+", read_text(path))
    if wrong := set(flags or [""]) - {"0", "1"}:
        raise ValueError(f"{path}: expected 0 or 1 for each frame; got {min(wrong)[:80]!r}")
    return np.flatnonzero([flag == "1" for flag in flags])


def _box(cells: list[str], header: list[str]) -> list[float]:
    if cells == ["nan"]:
        return [math.nan] * 4
    if header and len(cells) > len(header):
        raise ValueError(f"there are {len(cells)} columns, but the header has {len(header)}")
    if header and header != _CORNERS:
        return _named_box(dict(zip(header, cells, strict=False)))
    if len(cells) == 8:
        return _upright(np.reshape([as_number(cell) for cell in cells], (4, 2)))
    if len(cells) != 4:
        raise ValueError("expected x,y,width,height, or the 8 numbers of a rotated box's corners")
    return [as_number(cell) for cell in cells]


def _whole(box: list[float]) -> list[float]:
    if any(map(math.isnan, box)) and any(abs(value) > 0 for value in box):
        raise ValueError("part of the box is missing; an absent target has NaN for all of it")
    return box


def _named_box(cells: dict[str, str]) -> list[float]:
    for names in (("x", "y", "width", "height"), ("x", "y", "right", "bottom")):
        if set(names) <= cells.keys():
            x, y, third, fourth = (as_number(cells[name]) for name in names)
            return [x, y, third, fourth] if "width" in names else [x, y, third - x, fourth - y]
    raise ValueError("expected columns x, y, width and height, or x1, y1, x2 and y2")


def _mask_box(line: str) -> list[float]:
    """The bounds of `mX,Y,W,H,...`: that region's rows, as runs of 0s and of 1s in turn."""
    x, y, width, height, *runs = (float(each) for each in re.findall(r"-?\d+", line))
    if min(runs, default=0) < 0 or not sum(runs) <= width * height < 2**40:
        raise ValueError("the mask's runs do not fit its width and height")
    ends, lengths = np.cumsum(runs)[1::2], np.array(runs[1::2])
    if not lengths.any():
        return [math.nan] * 4
    tops, lefts = np.divmod((ends - lengths)[lengths > 0], width)
    bottoms, rights = np.divmod(ends[lengths > 0] - 1, width)
    left, right = (0, width - 1) if (bottoms > tops).any() else (lefts.min(), rights.max())
    return [x + left, y + tops[0], right - left + 1, bottoms[-1] - tops[0] + 1]


def _upright(corners: Array) -> list[float]:
    """The upright box with a rotated one's centre and area, and the shape of its bounds."""
    size = np.ptp(corners, axis=0)
    (ax, ay), (bx, by) = corners[2] - corners[0], corners[3] - corners[1]
    if size.prod() > 0:
        size = size * math.sqrt(abs(ax * by - ay * bx) / 2 / size.prod())
    return [*(corners.mean(axis=0) - size / 2), *size]
