import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circulant_tracker_ros import Box
from circulant_tracker_ros.evaluation import metrics

boxes = st.tuples(*[st.integers(0, 12)] * 2, *[st.integers(1, 12)] * 2)


@given(boxes, boxes)
def test_iou_equals_a_count_of_pixels(one, other):
    masks = np.zeros((2, 24, 24), bool)
    for mask, (x, y, width, height) in zip(masks, (one, other), strict=True):
        mask[y : y + height, x : x + width] = True
    counted = masks.all(axis=0).sum() / masks.any(axis=0).sum()
    assert metrics.iou(np.array([one]), np.array([other]))[0] == pytest.approx(counted)
    assert Box(*one).iou(Box(*other)) == pytest.approx(counted)


def test_scores_worked_by_hand():
    box, third, far, none = [0, 0, 10, 10], [5, 0, 10, 10], [50, 0, 10, 10], [math.nan] * 4
    found, tracked, confidence, truth, absent = map(
        np.array,
        zip(
            (box, True, 0.95, box, False),
            (third, True, 0.9, box, False),
            (far, True, 0.5, box, False),
            (box, False, 0.1, box, False),  # a lost tracker's guess counts for AUC, but not for F
            (box, True, 0.99, none, True),
            (box, False, 0.0, none, True),
            (far, True, 1.0, none, False),  # not annotated
            strict=True,
        ),
    )
    assert metrics.score(found, tracked, confidence, truth, absent)._asdict() == pytest.approx(
        {
            "auc": (20 + 7 + 0 + 20) / 21 / 4,
            "precision": 3 / 4,
            "f": 1 / 3,
            "sure_and_wrong": 2 / 6,
            "absence_reported": 1 / 2,
            "confident_and_right": 1 / 3,
            "strayed": 0,
            "followed": 2 / 4,
        }
    )


def test_a_mean_leaves_out_sequences_without_the_score():
    scores = [
        metrics.Scores(0.2, 0, 0, 0, math.nan, math.nan, 0, 0),
        metrics.Scores(0.4, *[1] * 4, math.nan, 1, 1),
    ]
    mean = metrics.mean_scores(scores)
    assert (mean.auc, mean.absence_reported) == pytest.approx((0.3, 1))
    assert math.isnan(mean.confident_and_right)


# A frame: how far the box is off the truth, whether it is reported as tracked, and its annotation.
frames = st.tuples(st.sampled_from([0, 5, 6, 8, 9, 50]), st.booleans(), st.sampled_from("bba?"))


@given(st.lists(st.lists(frames, min_size=1, max_size=9).map(lambda run: run * 5), min_size=1))
def test_strayed_and_followed_equal_a_count_of_frames(runs):
    # Two 10 px squares have an IoU above 0.3 up to 5 px apart, and below 0.1 from 9 px.
    wrong = [
        sum(on and (kind == "a" or (kind == "b" and off >= 9)) for off, on, kind in run)
        for run in runs
    ]
    rows = [(number, *frame) for number, run in enumerate(runs) for frame in run]
    followed = [on and off <= 5 for _, off, on, kind in rows if kind == "b"]
    numbers, offsets, tracked, kinds = map(np.array, zip(*rows, strict=True))
    truth = np.where((kinds == "b")[:, None], [0, 0, 10, 10], np.nan)
    found = np.array([[offset, 0, 10, 10] for offset in offsets])
    scores = metrics.score(found, tracked, tracked * 1.0, truth, kinds == "a", numbers)
    assert scores.strayed == pytest.approx(np.mean([count >= 10 for count in wrong]))
    assert scores.followed == pytest.approx(metrics.mean(followed), nan_ok=True)
