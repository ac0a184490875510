import numpy as np
import pytest

from circulant_tracker_ros.tracking.clock import Clock, as_stamp


@pytest.mark.parametrize(
    ("stamps", "steps"),
    [
        ([None, None, None], [1 / 30, 1 / 30]),
        ([0.0, 0.1, 0.5], [0.1, 0.4]),
        ([-0.1, 0.0, 0.2], [0.1, 0.2]),
        ([0.0, 0.0, 0.0], [1 / 30, 1 / 30]),
        ([7.0, 7.0, 7.2], [1 / 30, 0.2]),
        ([9.0, 2.0, 2.1], [1 / 30, 0.1]),
        ([None, 1.8e9, 1.8e9 + 0.1], [1 / 30, 0.1]),
        ([5.0, None], [1 / 30]),
    ],
    ids=["none", "steady", "through zero", "zeros", "repeated", "backward", "late", "stopped"],
)
def test_a_step_is_the_time_between_stamps_or_else_a_thirtieth(stamps, steps):
    assert list(map(Clock(stamps[0]).step, stamps[1:])) == pytest.approx(steps, abs=1e-6)


def test_a_step_is_never_next_to_nothing_nor_without_end():
    assert 600 <= Clock(-1e308).step(1e308) < 1e9
    assert 1e-9 < Clock(0.0).step(5e-324) < 0.01


@pytest.mark.parametrize("kind", [int, float, np.float32, np.int64])
def test_a_stamp_is_any_kind_of_number(kind):
    assert as_stamp(kind(12)) == 12
    assert type(as_stamp(kind(12))) is float
