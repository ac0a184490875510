"""Fitting a calibration to what happens when a backend tracks annotated footage."""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from tqdm import tqdm

from ..arrays import Array
from ..backends.interface import Backend
from ..box import Box
from ..evaluation.metrics import ON_TARGET_IOU, WRONG_IOU, has_box
from ..evaluation.protocols import starts
from ..evaluation.sequences import Sequence
from ..evaluation.vanishing import vanishing
from ..evaluation.workers import run_tasks
from ..media.frame import Frame, as_frame
from ..tracking.bounds import first_box
from ..tracking.calibration import Calibration
from ..tracking.estimate import State
from ..tracking.loop import Loop
from ..tracking.scoring import input_names
from ..tracking.settings import TrackSettings
from ..tracking.testimony import NO_NEWS
from ..tracking.track import Track, Verdict
from ..tracking.tracker import create_parts

AFTER = 150  # frames after a track's last box; more would only repeat them
SHIPPED_TRACKS = 100  # about so many went into the shipped calibrations
PRESENT_IOU = 0.3
MISLED = 1.2  # s reported on the wrong thing; by then it is learnt, and its cues would mislead
BROKEN_WEIGHT = 0.1  # after a break, identity decides, and most candidates are easy to refuse
MIN_FRAMES = 50  # a shorter run has the weight of a part of one so long
RIDGE = 1e-3
FEW = 20  # samples that the ridge is worth at least, or a little footage would be fitted wildly
LEAST_SPREAD = 0.1  # or a cue that hardly varies in the footage could get any weight


class Samples(NamedTuple):
    """The candidates that were judged in one run."""

    inputs: Array  # candidates x inputs; the first input is the constant 1
    iou: Array
    breaks: Array
    weight: Array
    reported: Array  # a weight for the frames in which its confidence was the one reported


class _Witness(Track):
    """A track that keeps its verdicts."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.verdicts: list[Verdict] = []

    def judge(self, *arguments: Any, **keywords: Any) -> Verdict:
        self.verdicts.append(super().judge(*arguments, **keywords))
        return self.verdicts[-1]


class _Observer:
    """Follows a target from one first box, and notes how right each judged candidate was."""

    def __init__(
        self,
        backend: Backend,
        calibration: Calibration,
        settings: TrackSettings,
        frame: Frame,
        box: Box,
    ) -> None:
        backend.start(frame, box := first_box(box, frame))
        self._witness = _Witness(backend, calibration, settings, frame, box)
        self._loop = Loop(backend, self._witness, settings)
        self._checks = self._frames = 0
        self._shown: Counter[int] = Counter()  # frames, by row
        self._standing: int | None = None  # the row whose confidence is being reported
        self.rows: list[tuple[Array, float, float]] = []
        self.misled = 0.0  # s

    def step(self, frame: Frame, seconds: float, truth: Box | None, annotated: bool) -> None:
        loop, verdicts = self._loop, self._witness.verdicts
        verdicts.clear()
        loop.aim(frame, seconds)
        loop.find(frame)
        loop.weigh(frame, NO_NEWS)
        box, _, state = loop.finish(frame)
        if not annotated:
            self._standing = None
            return
        overlap = truth.iou if truth else lambda other: 0.0
        self.misled += seconds * (state is State.TRACKING and overlap(box) < WRONG_IOU)
        if self.misled > MISLED:
            return
        self._checks += bool(verdicts)
        self._frames += 1
        for candidate, _, score, evidence, _ in verdicts:
            if score.inputs is not None:
                self._standing = len(self.rows) if candidate.box == box else self._standing
                self.rows.append((score.inputs, overlap(candidate.box), evidence.breaks))
        if state is State.TRACKING and self._standing is not None:
            self._shown[self._standing] += 1

    def samples(self) -> Samples:
        """A long run counts for more than a short one, but not in proportion: it repeats itself."""
        inputs, iou, breaks = map(np.array, zip(*self.rows, strict=True))
        weight = np.full(len(iou), max(self._checks, MIN_FRAMES) ** -0.5)
        shown = np.array([self._shown[row] for row in range(len(iou))])
        return Samples(inputs, iou, breaks, weight, shown * max(self._frames, MIN_FRAMES) ** -0.5)


def refitted_calibration(
    name: str,
    given: dict[str, Any],
    sequences: list[Sequence],
    jobs: int,
    rounds: int = 1,
    count: int = 1,
) -> Calibration:
    """Each round tracks with the calibration of the last, and all rounds' candidates are fitted.

    With a `count` above 1, each run is made that many times, from slightly shifted boxes.
    """
    backend, calibration, _ = create_parts(name, given)
    runs = trials(sequences)
    samples: list[Samples] = []
    for _ in range(rounds):
        work = partial(observe, name, given, calibration, count)
        done = run_tasks(work, runs, min(jobs, len(runs)))
        seen = dict(tqdm(done, f"calibrating {name}", len(runs), unit=" runs", disable=None))
        samples += [own for index in sorted(seen) for own in seen[index]]
        calibration = fit_calibration(samples, input_names(backend), FEW * count)
    return calibration


def adapted_calibration(
    name: str, given: dict[str, Any], sequences: list[Sequence], jobs: int
) -> Calibration:
    """Between the shipped one and a new fit. A few clips without a crowd would be too trusting."""
    share = len(sequences) / (len(sequences) + SHIPPED_TRACKS)
    pairs = zip(
        create_parts(name, {})[1], refitted_calibration(name, given, sequences, jobs), strict=True
    )
    return Calibration(*(_between(old, new, share) for old, new in pairs))


def _between(old: dict[str, float], new: dict[str, float], share: float) -> dict[str, float]:
    return {n: round((1 - share) * old.get(n, 0) + share * new.get(n, 0), 3) for n in old | new}


def trials(sequences: list[Sequence]) -> list[Sequence]:
    """Each sequence, and for each a scene in which its target vanishes: the cases take turns."""
    groups = groupby(vanishing(sequences), lambda scene: scene.name.rpartition("+")[0])
    cases = [list(scenes) for _, scenes in groups]
    return [*sequences, *(own[index % len(own)] for index, own in enumerate(cases))]


def observe(
    name: str, given: dict[str, Any], calibration: Calibration, count: int, sequence: Sequence
) -> list[Samples]:
    """Track with this calibration from `count` first boxes, which share the decoding."""
    backend, _, settings = create_parts(name, given)
    plan, boxed = starts(sequence.boxes, count=count), has_box(sequence.boxes)
    first = plan[0].frames.start
    frames = map(as_frame, islice(sequence.frames(), first, None))
    frame = next(frames)
    runs = [_Observer(backend.another(), calibration, settings, frame, start.box) for start in plan]
    for index, frame in enumerate(frames, first + 1):
        going = [run for run in runs if run.misled <= MISLED]
        if not going:
            break
        truth = Box(*sequence.boxes[index].tolist()) if boxed[index] else None
        for run in going:
            run.step(frame, 1 / sequence.rate, truth, bool(truth or sequence.absent[index]))
    return [run.samples() for run in runs if run.rows]


def fit_calibration(samples: list[Samples], names: list[str], few: int = FEW) -> Calibration:
    if not samples:
        raise ValueError("the footage has no annotated frame after a first one")
    inputs, iou, breaks, weight, reported = map(np.concatenate, zip(*samples, strict=True))
    if not reported.any():
        raise ValueError("the tracker reported its target in no annotated frame after a first one")
    present = iou > PRESENT_IOU
    clear, unbroken = present | (iou < WRONG_IOU), weight * (np.exp(-breaks) + BROKEN_WEIGHT)
    shown = reported > 0
    fits = (
        logistic_regression(inputs[clear], present[clear], unbroken[clear], few),
        logistic_regression(inputs[shown], iou[shown] > ON_TARGET_IOU, reported[shown], few),
    )
    return Calibration(*({n: w for n, w in zip(names, fit, strict=True) if w} for fit in fits))


def logistic_regression(
    inputs: Array, outcome: Array, weight: Array, few: int = FEW
) -> list[float]:
    """Weights whose product with a row of inputs is the log odds of its outcome.

    Only the constant's may be negative. The cues are much alike, and free weights would play them
    against each other, which fits this footage better and other footage worse.
    """
    mean, spread = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), LEAST_SPREAD)
    mean[0], spread[0] = 0, 1
    standard, weight = (inputs - mean) / spread, weight / weight.sum()
    ridge = np.full(len(mean), max(RIDGE, few / len(inputs)))
    ridge[0] = RIDGE

    def loss(w: Array) -> tuple[float, Array]:
        log_odds = standard @ w
        value = weight @ (np.logaddexp(0, log_odds) - outcome * log_odds) + ridge @ w**2 / 2
        return value, (weight * (expit(log_odds) - outcome)) @ standard + ridge * w

    bounds = [(None, None)] + [(0, None)] * (inputs.shape[1] - 1)
    w = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x / spread
    w[0] -= w @ mean
    return [round(value, 3) for value in w.tolist()]
