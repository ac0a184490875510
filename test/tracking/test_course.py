"""How a leap is counted."""

import pytest
from scenes import TARGET, scene

from circulant_tracker_ros.media.frame import as_frame
from circulant_tracker_ros.tracking.course import Course

FRAME = as_frame(scene())


def unseen(seconds):
    course = Course(TARGET, break_distance=1.3)
    for _ in range(30):
        course.predict(FRAME, 1 / 30, (0, 0))
        course.report(TARGET, doubt=0)
    course.miss(0.0)
    course.predict(FRAME, seconds, (0, 0))
    return course


def test_the_same_distance_is_a_smaller_leap_after_a_longer_time():
    soon, later, never = (unseen(seconds).leap(2, 2) for seconds in (0.1, 2, 600))
    assert soon > 3 > 1 > later >= never > 0


def test_a_stranger_gains_nothing_by_waiting():
    course = unseen(0.1)
    course.miss(leap := course.leap(2, 2))
    course.predict(FRAME, 5, (0, 0))
    assert course.leap(step=0, astray=2) == pytest.approx(leap)


def test_a_target_that_is_followed_step_by_step_makes_no_leap():
    assert unseen(0.5).leap(step=0.2, astray=6) == 0


def test_a_report_settles_the_leap():
    course = unseen(0.1)
    course.miss(5.0)
    course.report(TARGET, doubt=0)
    assert course.leap(0, 0) == 0
