"""From results by frame to the figures of a report: plain data, as it is written to JSON."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..arrays import Array
from . import metrics
from .metrics import mean
from .peers import PEERS
from .results import Result
from .vanishing import CASES

CALIBRATION_BINS = 10

Summary = dict[str, Any]


def summarize(results: dict[str, list[Result]]) -> dict[str, Summary]:
    """For each tracker: its figures over all sequences, its curves, and those of each sequence."""
    return {
        label: {
            **_figures(own),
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
    return {
        label: {
            case: _figures(chosen)
            for case in CASES
            if (chosen := [result for result in own if result.sequence.endswith(f"+{case}")])
        }
        for label, own in results.items()
    }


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


def _figures(results: list[Result]) -> Summary:
    confidence, on_target = _claims(results)
    tracked, lost = (np.concatenate([r.milliseconds(s) for r in results]) for s in (True, False))
    return {
        **metrics.mean_scores(result.scores for result in results)._asdict(),
        # Over frames: a sequence with one confident frame would otherwise weigh as much as any.
        "confident_and_right": mean(on_target[confidence >= metrics.CONFIDENT]),
        "confident": mean(confidence >= metrics.CONFIDENT),
        "right_and_confident": mean(confidence[on_target] >= metrics.CONFIDENT),
        "frames": sum(len(result.frames) for result in results),
        "ms": mean(tracked),
        "p99_ms": float(np.percentile(tracked, 99)) if tracked.size else math.nan,
        "lost_ms": mean(lost),
    }


def _claims(results: list[Result]) -> tuple[Array, Array]:
    """Over all frames with a confidence and a truth: the first, and whether the box was right."""
    confidence = np.concatenate([result.confidence for result in results])
    overlap = np.concatenate([result.iou for result in results])
    known = ~np.isnan(confidence + overlap)
    return confidence[known], overlap[known] > metrics.ON_TARGET_IOU


def _mean_curve(curves: list[Array]) -> list[float]:
    return [mean(values) for values in np.transpose(curves)]
