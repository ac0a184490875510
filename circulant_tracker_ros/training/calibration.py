"""Fitting a calibration to what happens when a backend tracks annotated footage."""

from __future__ import annotations

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ..arrays import Array
from ..backends.interface import Candidate
from ..box import Box
from ..evaluation.metrics import ON_TARGET_IOU, WRONG_IOU, has_box
from ..evaluation.sequences import Sequence
from ..evaluation.vanishing import vanishing
from ..media.frame import Frame, as_frame
from ..tracking.bounds import first_box
from ..tracking.calibration import Calibration
from ..tracking.estimate import State
from ..tracking.loop import Loop
from ..tracking.track import Track, Verdict
from ..tracking.tracker import create_parts

PRESENT_IOU = 0.3
MISLED = 1.2  # s reported on the wrong thing; by then it is learnt, and its cues would mislead
BROKEN_WEIGHT = 0.1  # after a break, identity decides, and most candidates are easy to refuse
MIN_FRAMES = 50  # a shorter run has the weight of a part of one so long
RIDGE = 1e-3


class Samples(NamedTuple):
    """The candidates that were judged in one run."""

    inputs: Array  # candidates x inputs; the first input is the constant 1
    iou: Array
    breaks: Array
    weight: Array


class _Witness(Track):
    """A track that keeps its verdicts."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.verdicts: list[Verdict] = []

    def judge(self, frame: Frame, candidate: Candidate, guess: Box) -> Verdict:
        self.verdicts.append(super().judge(frame, candidate, guess))
        return self.verdicts[-1]


def trials(sequences: list[Sequence]) -> list[Sequence]:
    """Each sequence, and for each a scene in which its target vanishes: the cases take turns."""
    groups = groupby(vanishing(sequences), lambda scene: scene.name.rpartition("+")[0])
    cases = [list(scenes) for _, scenes in groups]
    return [*sequences, *(own[index % len(own)] for index, own in enumerate(cases))]


def observe(
    name: str, given: dict[str, Any], calibration: Calibration, sequence: Sequence
) -> Samples | None:
    """Track with this calibration, and note how right each judged candidate was."""
    backend, _, settings = create_parts(name, given)
    boxed = has_box(sequence.boxes)
    first, misled, checks, rows = int(boxed.argmax()), 0.0, 0, []
    for index, image in enumerate(sequence.frames()):
        truth = Box(*sequence.boxes[index].tolist())
        if index == first:
            box = first_box(truth, frame := as_frame(image))
            backend.start(frame, box)
            witness = _Witness(backend, calibration, settings, frame, box)
            loop = Loop(backend, witness, settings)
        elif index > first:
            witness.verdicts.clear()
            box, _, state = loop.update(as_frame(image), 1 / sequence.rate)
            if not (boxed[index] or sequence.absent[index]):
                continue
            overlap = truth.iou if boxed[index] else lambda other: 0.0
            misled += (state is State.TRACKING and overlap(box) < WRONG_IOU) / sequence.rate
            if misled > MISLED:
                break
            checks += bool(witness.verdicts)
            rows += [
                (score.inputs, overlap(candidate.box), evidence.breaks)
                for candidate, _, score, evidence in witness.verdicts
                if score.inputs is not None
            ]
    if not rows:
        return None
    # A long run counts for more than a short one, but not in proportion: its frames are alike.
    weight = np.full(len(rows), max(checks, MIN_FRAMES) ** -0.5)
    inputs, iou, breaks = map(np.array, zip(*rows, strict=True))
    return Samples(inputs, iou, breaks, weight)


def fit_calibration(samples: list[Samples], names: list[str]) -> Calibration:
    if not samples:
        raise ValueError("the footage has no annotated frame after a first one")
    inputs, iou, breaks, weight = (np.concatenate(column) for column in zip(*samples, strict=True))
    present, near = iou > PRESENT_IOU, iou >= WRONG_IOU
    clear, unbroken = present | ~near, weight * (np.exp(-breaks) + BROKEN_WEIGHT)
    fits = (
        logistic_regression(inputs[clear], present[clear], unbroken[clear]),
        logistic_regression(inputs[near], iou[near] > ON_TARGET_IOU, weight[near]),
    )
    return Calibration(*({n: w for n, w in zip(names, fit, strict=True) if w} for fit in fits))


def logistic_regression(inputs: Array, outcome: Array, weight: Array) -> list[float]:
    """Weights whose product with a row of inputs is the log odds of its outcome.

    Only the constant's may be negative. The cues are much alike, and free weights would play them
    against each other, which fits this footage better and other footage worse.
    """
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.01
    mean[0], spread[0] = 0, 1
    standard, weight = (inputs - mean) / spread, weight / weight.sum()

    def loss(w: Array) -> tuple[float, Array]:
        log_odds = standard @ w
        value = weight @ (np.logaddexp(0, log_odds) - outcome * log_odds) + RIDGE / 2 * w @ w
        return value, (weight * (expit(log_odds) - outcome)) @ standard + RIDGE * w

    bounds = [(None, None)] + [(0, None)] * (inputs.shape[1] - 1)
    w = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x / spread
    w[0] -= w @ mean
    return [round(value, 3) for value in w.tolist()]
