"""From results by frame to the figures of a report: plain data, as it is written to JSON."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..arrays import Array
from . import metrics
from .intervals import drawn_means, interval, resample
from .metrics import mean
from .peers import PEERS
from .results import Result
from .vanishing import CASES

CALIBRATION_BINS = 10

Summary = dict[str, Any]


def summarize(results: dict[str, list[Result]]) -> dict[str, Summary]:
    """For each tracker: its figures over all sequences, its curves, and those of each sequence."""
    compared = _compared(results)
    return {
        label: {
            **compared[label],
            "speed_ratio": {
                peer: speed_ratio(own, results[peer]) for peer in results if peer in PEERS
            },
            "success_curve": _mean_curve([metrics.success_curve(r.boxes, r.truth) for r in own]),
            "precision_curve": _mean_curve(
                [metrics.precision_curve(r.boxes, r.truth) for r in own]
            ),
            "calibration": calibration(own),
            "sequences": {result.sequence: _figures([result]) for result in own},
        }
        for label, own in results.items()
    }


def summarize_cases(results: dict[str, list[Result]]) -> dict[str, dict[str, Summary]]:
    """For each tracker: its figures in each case of `vanishing` that occurs."""
    cases: dict[str, dict[str, Summary]] = {label: {} for label in results}
    for case in CASES:
        chosen = {
            label: [result for result in own if result.sequence.endswith(f"+{case}")]
            for label, own in results.items()
        }
        if all(chosen.values()):
            for label, figures in _compared(chosen).items():
                cases[label][case] = figures
    return cases


def speed_ratio(results: list[Result], peer: list[Result]) -> float:
    """How many times faster than the peer on tracked frames: a geometric mean over sequences."""
    ratios = [
        mean(theirs.milliseconds()) / (mean(ours.milliseconds()) or math.nan)
        for ours, theirs in zip(results, peer, strict=True)
    ]
    return math.exp(mean([math.log(ratio) for ratio in ratios if ratio > 0]))


def calibration(results: list[Result]) -> list[dict[str, float]]:
    """For each tenth of the confidence that occurs: the share of its frames that are on target."""
    confidence, on_target = _claims(results)
    bins = np.clip((confidence * CALIBRATION_BINS).astype(int), 0, CALIBRATION_BINS - 1)
    return [
        {
            "confidence": mean(confidence[bins == each]),
            "on_target": mean(on_target[bins == each]),
            "frames": int(np.sum(bins == each)),
        }
        for each in np.unique(bins)
    ]


def _compared(results: dict[str, list[Result]]) -> dict[str, Summary]:
    """Each tracker's figures, with intervals for its scores and their differences from the first's.

    All trackers are scored on the same draws, so that a hard sequence cancels out of a difference.
    """
    first = next(iter(results))
    drawn = resample(result.footage for result in results[first])
    figures = {label: _figures(own) for label, own in results.items()}
    means = {
        label: {key: drawn_means(drawn, *column) for key, column in _columns(own).items()}
        for label, own in results.items()
    }
    for label, own in figures.items():
        own["intervals"] = {key: interval(each) for key, each in means[label].items()}
        own["differences"] = {}
        if label != first:
            own["differences"][first] = {
                key: {
                    "mean": own[key] - figures[first][key],
                    "interval": interval(each - means[first][key]),
                }
                for key, each in means[label].items()
            }
    return figures


def _columns(results: list[Result]) -> dict[str, tuple[Array, Array]]:
    """For each score: its value on each sequence, and that sequence's weight in the mean."""
    scores = np.transpose([result.scores for result in results])
    columns: dict[str, tuple[Array, Array]] = {
        key: (values, np.ones(len(results)))
        for key, values in zip(metrics.Scores._fields, scores, strict=True)
    }
    outcomes = [_outcomes([result]) for result in results]
    for key in outcomes[0]:
        frames = [each[key] for each in outcomes]
        columns[key] = np.array(list(map(mean, frames))), np.array(list(map(len, frames)))
    return columns


def _figures(results: list[Result]) -> Summary:
    tracked, lost = (np.concatenate([r.milliseconds(s) for r in results]) for s in (True, False))
    return {
        **metrics.mean_scores(result.scores for result in results)._asdict(),
        **{key: mean(frames) for key, frames in _outcomes(results).items()},
        "frames": sum(len(result.frames) for result in results),
        "ms": mean(tracked),
        "p99_ms": float(np.percentile(tracked, 99)) if tracked.size else math.nan,
        "lost_ms": mean(lost),
    }


def _outcomes(results: list[Result]) -> dict[str, Array]:
    """The scores of the confidence, each as a yes or no for every frame that it is about.

    They are means over frames: a sequence with one confident frame must not weigh as much as any.
    """
    confidence, on_target = _claims(results)
    confident = confidence >= metrics.CONFIDENT
    return {
        "confident_and_right": on_target[confident],
        "confident": confident,
        "right_and_confident": confident[on_target],
    }


def _claims(results: list[Result]) -> tuple[Array, Array]:
    """Over all frames with a confidence and a truth: the first, and whether the box was right."""
    confidence = np.concatenate([result.confidence for result in results])
    overlap = np.concatenate([result.iou for result in results])
    known = ~np.isnan(confidence + overlap)
    return confidence[known], overlap[known] > metrics.ON_TARGET_IOU


def _mean_curve(curves: list[Array]) -> list[float]:
    return [mean(values) for values in np.transpose(curves)]
