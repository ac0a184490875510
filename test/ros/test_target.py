"""What the node's target tells its tracker, which needs no ROS."""

import numpy as np
import pytest

from circulant_tracker_ros import Box, Estimate, State
from circulant_tracker_ros.media.frame import as_frame
from circulant_tracker_ros.ros.tracker.history import StampedFrame
from circulant_tracker_ros.ros.tracker.target import Target

FRAME, BOX = as_frame(np.zeros((40, 40, 3), np.uint8)), Box(5, 5, 20, 20)


class Listener:
    """Notes each call with its stamp, and is unsure from 13 s on."""

    def __init__(self):
        self.calls = []

    def start(self, frame, box, stamp):
        self.calls.append(("start", stamp))
        return Estimate(box, 1.0, State.TRACKING)

    def update(self, frame, stamp):
        self.calls.append(("update", stamp))
        return Estimate(BOX, 0.9 if stamp < 13 else 0.2, State.TRACKING)


def test_catching_up_gives_each_frame_its_own_stamp():
    target = Target(tracker := Listener())
    target.set(BOX, "", [StampedFrame(FRAME, stamp) for stamp in (10.0, 10.1, 10.5)])
    target.update(FRAME, 11.0)
    assert tracker.calls == [("start", 10.0), ("update", 10.1), ("update", 10.5), ("update", 11.0)]


def test_a_waiting_box_starts_at_the_first_frames_stamp():
    target = Target(tracker := Listener())
    target.set(BOX, "", [])
    target.update(FRAME, 7.5)
    assert tracker.calls == [("start", 7.5)]


@pytest.mark.parametrize(("stamps", "sure"), [([12.0], 12.0), ([11.0, 12.5, 13.5], 12.5)])
@pytest.mark.parametrize("buffered", [False, True])
def test_another_tracker_starts_at_the_stamp_of_the_last_sure_frame(stamps, sure, buffered):
    target = Target(Listener())
    target.set(BOX, "", [StampedFrame(FRAME, stamp) for stamp in stamps if buffered])
    for stamp in [] if buffered else stamps:
        target.update(FRAME, stamp)
    target.use(second := Listener())
    target.update(FRAME, 14.0)
    assert second.calls == [("start", sure), ("update", 14.0)]
