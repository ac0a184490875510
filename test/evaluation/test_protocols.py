import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circulant_tracker_ros.evaluation.protocols import PROTOCOLS, starts

BOX = [100.0, 50.0, 40.0, 20.0]


@given(st.lists(st.booleans()).filter(any), st.sampled_from(PROTOCOLS), st.integers(1, 5))
def test_runs_start_on_a_box_and_share_their_frames(boxed, protocol, stride):
    runs = starts(np.where(np.array(boxed * 9)[:, None], BOX, np.nan), protocol, stride)
    assert runs[0].frames == range(boxed.index(True), 9 * len(boxed), stride)
    for run in runs:
        assert (boxed * 9)[run.frames[0]]
        assert set(run.frames) <= set(runs[0].frames)


def test_temporal_has_twenty_runs_of_twenty_frames_or_more():
    runs = starts(np.tile(BOX, (210, 1)), "temporal")
    assert [len(run.frames) for run in runs] == list(range(210, 10, -10))


def test_spatial_has_twelve_boxes():
    boxes = [run.box for run in starts(np.tile(BOX, (5, 1)), "spatial")]
    assert len(set(boxes)) == 12
    assert boxes[0] == pytest.approx((96, 50, 40, 20))
    assert boxes[4] == pytest.approx((96, 48, 44, 22))  # the far corner stays
    assert boxes[8] == pytest.approx((104, 52, 32, 16))


@given(st.sampled_from(PROTOCOLS), st.integers(2, 9))
def test_shifted_starts_lie_close_around_each_runs_box(protocol, count):
    truth = np.tile(BOX, (22, 1))
    plain, shifted = starts(truth, protocol), starts(truth, protocol, count=count)
    assert len(shifted) == count * len(plain)
    for index, run in enumerate(plain):
        frames, boxes = zip(*shifted[index * count : (index + 1) * count], strict=True)
        assert set(frames) == {run.frames}
        assert len(set(boxes)) == count
        assert np.mean(boxes, axis=0) == pytest.approx(run.box)
        assert all(0.88 < box.iou(run.box) < 0.95 for box in boxes)


def test_no_starts_are_refused():
    with pytest.raises(ValueError, match="starts must be at least 1; got 0"):
        starts(np.array([BOX]), count=0)
