"""A head in a closed loop, with late images and lagging motors."""

import math
from collections import deque

import numpy as np
import pytest
from sightings import AHEAD, Bench

from circulant_tracker_ros import Box
from circulant_tracker_ros.guidance.pan_tilt import Aim, PanTiltSettings


def errors(path, view=70, calibrated=True, delay=0.1, seconds=8):
    """Degrees off centre in each frame. `path` gives the target's two angles at a time."""
    bench, head, rates, command = Bench(PanTiltSettings(), Aim), np.zeros(2), np.zeros(2), (0, 0)
    past, half = deque(maxlen=round(delay * 30) + 1), math.tan(math.radians(view / 2))
    for step in range(seconds * 30):
        past.append(np.radians(path(step / 30)) - head)
        x, y = 0.5 - np.tan(past[0]) / (2 * half, 1.5 * half)
        sighting = AHEAD._replace(box=Box.around(x, y, 0.1, 0.1), age=delay)
        if calibrated:
            sighting = sighting._replace(bearing=past[0][0], elevation=past[0][1])
        rates += 0.34 * (command - rates)
        head += rates / 30
        command = bench.show(sighting).rates
        yield math.degrees(np.hypot(*past[-1]))


@pytest.mark.parametrize("direction", [(1, 0), (-1, 0), (0, 1), (0.8, -0.6)])
@pytest.mark.parametrize(("view", "calibrated"), [(70, True), (50, False), (90, False)])
def test_it_keeps_up_with_30_degrees_a_second(direction, view, calibrated):
    off = list(errors(lambda time: 30 * time * np.array(direction), view, calibrated))
    assert max(off[30:]) < 5
    assert off[-1] < 0.5


@pytest.mark.parametrize("delay", [0, 0.1, 0.4, 1.0])
@pytest.mark.parametrize(("view", "calibrated"), [(70, True), (50, False), (90, False)])
def test_it_settles_on_a_target_that_stands(delay, view, calibrated):
    off = list(errors(lambda time: (15, -8), view, calibrated, delay, seconds=20))
    assert max(off[-60:]) < 0.5
    assert max(off) < 18
