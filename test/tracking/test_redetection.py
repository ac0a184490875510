"""The sweep that proposes places for a lost target."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scenes import TARGET, scene

from circulant_tracker_ros import Box
from circulant_tracker_ros.media.frame import as_frame
from circulant_tracker_ros.tracking.redetection import Redetector

shares = st.floats(0, 1)


@given(
    st.sampled_from([(320, 240), (1280, 720), (200, 900)]),
    st.tuples(st.integers(30, 90), st.integers(30, 90)),
    st.floats(0.65, 1.5),
    st.tuples(shares, shares),
)
@example((1280, 720), (30, 30), 1.0, (0.5, 0.5))  # where tiles meet
@example((1280, 720), (30, 30), 0.65, (1.0, 1.0))
def test_a_sweep_covers_every_place_in_the_image(size, sides, factor, place):
    last, (width, height) = Box(60, 60, *sides), (factor * side for side in sides)
    back = Box(place[0] * (size[0] - width), place[1] * (size[1] - height), width, height)
    redetector = Redetector(as_frame(scene(last, size=size)), last)
    frame = as_frame(scene(back, size=size))
    assert any(box.iou(back) > 0.5 for _ in range(60) for box in redetector.sweep(frame, last, 5))


@pytest.mark.parametrize("shift", [(6, 0), (-6, 0), (0, 7), (0, -7)])
def test_a_box_that_is_a_little_off_the_target_keeps_its_size(shift):
    frame = as_frame(scene(TARGET))
    sized = Redetector(frame, TARGET).sized(frame, TARGET.moved(*shift))
    assert sized.side == pytest.approx(TARGET.side, rel=0.15)


def test_a_step_takes_little_memory_even_for_a_speck_in_8k():
    redetector = Redetector(as_frame(scene(TARGET)), TARGET)
    frame = as_frame(np.zeros((4320, 7680), np.uint8))
    tracemalloc.start()
    try:
        redetector.sweep(frame, Box(4000, 2000, 3, 3), 5)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2e6
