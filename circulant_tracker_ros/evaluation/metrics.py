"""The scores of a track against its ground truth. Boxes are rows of x, y, width, height."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Array

IOU_THRESHOLDS = np.linspace(0, 1, 21)
PIXEL_THRESHOLDS = np.arange(51)
PRECISION_PX = 20
ON_TARGET_IOU = 0.5  # a confidence is the chance of more than this
FOLLOWED_IOU = 0.3
WRONG_IOU = 0.1
STRAY_FRAMES = 10  # a run with this many sure and wrong frames has strayed
CONFIDENT = 0.9


class Scores(NamedTuple):
    """Each is from 0 to 1, or NaN where the frames that it is about do not occur."""

    auc: float
    precision: float
    f: float
    sure_and_wrong: float
    absence_reported: float
    confident_and_right: float
    strayed: float
    followed: float


def iou(boxes: Array, truth: Array) -> Array:
    """Intersection over union, row by row; 0 where either has no box."""
    near = np.maximum(boxes[..., :2], truth[..., :2])
    far = np.minimum(boxes[..., :2] + boxes[..., 2:], truth[..., :2] + truth[..., 2:])
    shared = np.maximum(far - near, 0).prod(axis=-1)
    union = boxes[..., 2:].prod(axis=-1) + truth[..., 2:].prod(axis=-1) - shared
    # In steps: mypy tries every overload of nested NumPy calls, which here took it minutes.
    overlap: Array = shared / np.maximum(union, 1e-12)
    overlap = np.nan_to_num(overlap)
    return np.asarray(overlap.clip(0, 1))


def center_error(boxes: Array, truth: Array) -> Array:
    """Pixels between the centres, row by row; NaN where either has no box."""
    offset = boxes[..., :2] - truth[..., :2] + (boxes[..., 2:] - truth[..., 2:]) / 2
    return np.asarray(np.hypot(offset[..., 0], offset[..., 1]))


def has_box(truth: Array) -> Array:
    return np.asarray(~np.isnan(truth[..., 0]))


def success_curve(boxes: Array, truth: Array) -> Array:
    """The share of the frames with a target whose IoU is above each of `IOU_THRESHOLDS`."""
    overlap = iou(boxes, truth)[has_box(truth)]
    return np.array([mean(overlap > threshold) for threshold in IOU_THRESHOLDS])


def precision_curve(boxes: Array, truth: Array) -> Array:
    """The share of the frames with a target whose centre is within each of `PIXEL_THRESHOLDS`."""
    error = center_error(boxes, truth)[has_box(truth)]
    return np.array([mean(error <= threshold) for threshold in PIXEL_THRESHOLDS])


def auc(boxes: Array, truth: Array) -> float:
    """OTB's success score (Wu, Lim and Yang 2015)."""
    return mean(success_curve(boxes, truth))


def score(
    boxes: Array,
    tracked: Array,
    confidence: Array,
    truth: Array,
    absent: Array,
    runs: Array | None = None,
) -> Scores:
    """All scores of one sequence. Frames that are not annotated count for nothing.

    `runs` has each frame's run, numbered from 0, if the tracker was started more than once.
    """
    overlap, present = iou(boxes, truth), has_box(truth)
    judged = present | absent
    claimed = mean(overlap[tracked & judged])
    found = mean((overlap * tracked)[present])
    wrong = tracked & judged & (overlap < WRONG_IOU)
    wrong_by_run = np.bincount(np.zeros(len(wrong), int) if runs is None else runs, wrong)
    return Scores(
        auc=auc(boxes, truth),
        precision=float(precision_curve(boxes, truth)[PRECISION_PX]),
        f=2 * claimed * found / (claimed + found) if found else 0.0,
        sure_and_wrong=mean(wrong[judged]),
        absence_reported=mean(~tracked[absent]),
        confident_and_right=mean(overlap[judged & (confidence >= CONFIDENT)] > ON_TARGET_IOU),
        strayed=mean(wrong_by_run >= STRAY_FRAMES),
        followed=mean((tracked & (overlap > FOLLOWED_IOU))[present]),
    )


def mean_scores(scores: Iterable[Scores]) -> Scores:
    """Means over sequences, each over those that have the score."""
    return Scores(*map(mean, np.reshape(list(scores), (-1, len(Scores._fields))).T))


def mean(values: Array | list[float]) -> float:
    """The mean of the values that are not NaN, and NaN if there are none."""
    numbers = np.asarray(values, float)
    numbers = numbers[~np.isnan(numbers)]
    return float(numbers.mean()) if numbers.size else math.nan
