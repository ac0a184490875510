"""How far a mean would move on other footage of the same kind: a percentile bootstrap."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from ..arrays import Array

DRAWS = 4000
PERCENTILES = 2.5, 97.5


def resample(videos: Iterable[Hashable | None]) -> Array:
    """Draws x sequences: how often each is drawn, given each one's video. None is one of its own.

    Tracks of one video succeed and fail together, so videos are drawn first. Tracks are then drawn
    within each, since a few videos alone allow too few outcomes.
    """
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index, video in enumerate(videos):
        groups[object() if video is None else video].append(index)
    random = np.random.default_rng(0)

    def draw(times: Array, among: int) -> Array:
        return random.multinomial(times * among, np.full(among, 1 / among))

    drawn = np.zeros((DRAWS, sum(map(len, groups.values()))))
    for tracks, times in zip(
        groups.values(), draw(np.ones(DRAWS, int), len(groups)).T, strict=True
    ):
        drawn[:, tracks] = draw(times, len(tracks))
    return drawn


def drawn_means(drawn: Array, values: Array, weights: Array) -> Array:
    """Each draw's weighted mean of the values that are not NaN; NaN if it has none.

    One value says nothing of the spread, so with fewer than two every mean is NaN.
    """
    weights = np.where(np.isnan(values), 0, weights)
    if np.count_nonzero(weights) < 2:
        return np.full(len(drawn), math.nan)
    with np.errstate(invalid="ignore"):
        return np.asarray(drawn @ (weights * np.nan_to_num(values)) / (drawn @ weights))


def interval(means: Array) -> list[float]:
    """The ends of the middle 95% of the means that are not NaN."""
    means = means[~np.isnan(means)]
    return [float(np.percentile(means, end)) if means.size else math.nan for end in PERCENTILES]
