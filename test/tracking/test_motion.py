"""The target's motion, and the camera's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import TARGET, background
from scipy.linalg import expm

from circulant_tracker_ros.media.frame import as_frame
from circulant_tracker_ros.media.synthetic import texture
from circulant_tracker_ros.tracking import motion as model
from circulant_tracker_ros.tracking.camera_motion import Vantage
from circulant_tracker_ros.tracking.motion import Motion

shifts = st.tuples(st.floats(-50, 50), st.floats(-50, 50))


@given(st.lists(st.tuples(st.floats(0.001, 3), shifts, st.none() | shifts, st.floats(0, 1))))
def test_motion_equals_a_matrix_kalman_filter(steps):
    """The state is x, y and their velocities. Only the sizes of the noises are the model's."""
    motion, state = Motion(TARGET), np.array([*TARGET.center, 0, 0])
    covariance = np.diag(np.repeat([model.MEASUREMENT, model.FIRST_VELOCITY], 2))
    observe = np.eye(2, 4)
    for seconds, camera, offset, doubt in steps:
        move = expm(seconds * np.kron([[0, 1], [0, -1 / model.COAST_TIME]], np.eye(2)))
        noise = np.repeat([model.WANDER * seconds, model.ACCELERATION * move[0, 2]], 2)
        state = move @ state + (*camera, 0, 0)
        covariance = move @ covariance @ move.T + np.diag(noise)
        motion.predict(seconds, camera)
        if offset:
            seen, error = TARGET.moved(*offset), (model.MEASUREMENT + doubt**2) * np.eye(2)
            gain = covariance @ observe.T @ np.linalg.inv(observe @ covariance @ observe.T + error)
            state = state + gain @ (seen.center - observe @ state)
            covariance = (np.eye(4) - gain @ observe) @ covariance
            motion.correct(seen, doubt)
        assert motion.box.center == pytest.approx(state[:2], abs=1e-6)
        assert motion.spread**2 == pytest.approx(covariance[0, 0])


@pytest.mark.parametrize("hz", [7, 30])
def test_a_steady_walk_is_carried_on_through_half_a_second_unseen(hz):
    motion = Motion(TARGET)
    for frame in range(1, 2 * hz + 1):
        motion.predict(1 / hz, (0, 0))
        motion.correct(TARGET.moved(60 * frame / hz, 0))
    motion.predict(0.5, (0, 0))
    assert motion.box.iou(TARGET.moved(150, 0)) > 0.4
    assert motion.plausibility(TARGET.moved(150, 0)) > motion.plausibility(TARGET.moved(90, 0))


def view(dx=0, dy=0):
    return as_frame(background(1000, 800)[160 - dy : 640 - dy, 180 - dx : 820 - dx])


@given(st.integers(-110, 110), st.integers(-70, 70))
def test_the_cameras_shift_is_measured_from_the_last_frame(dx, dy):
    camera = Vantage(view())
    assert camera.shift(view(dx, dy)) == pytest.approx((dx, dy), abs=6)
    assert camera.shift(view(dx, dy)) == pytest.approx((0, 0), abs=0.01)


@pytest.mark.parametrize(
    "image",
    [texture(640, 480, seed=5), np.zeros((480, 640), np.uint8), np.ones((1, 1), np.uint8)],
    ids=["cut", "black", "one pixel"],
)
def test_pictures_with_nothing_in_common_are_no_shift(image):
    camera = Vantage(view())
    assert camera.shift(as_frame(image)) == (0, 0)
    assert camera.shift(view(40, 0)) == (0, 0)


@given(st.integers(-12, 12), st.integers(-12, 12))
def test_a_shift_of_less_than_a_cell_is_measured_too(dx, dy):
    assert Vantage(view()).shift(view(dx, dy)) == pytest.approx((dx, dy), abs=2)


def test_readers_of_one_camera_each_get_the_shift_since_they_last_asked():
    often, seldom = Vantage(view()), Vantage(view(-20, 0))
    seldom.join(often.camera, view())
    for dx in (10, 20, 30):
        assert often.shift(frame := view(dx, 0)) == pytest.approx((10, 0), abs=2)
    assert seldom.shift(frame) == pytest.approx((50, 0), abs=4)


@pytest.mark.parametrize(("unseen", "expected_back"), [(0.5, False), (2.0, True)])
def test_a_thing_that_is_long_unseen_is_also_expected_where_it_left(unseen, expected_back):
    motion = Motion(TARGET)
    for step in range(1, 31):
        motion.predict(1 / 30, (0, 0))
        motion.correct(TARGET.moved(3 * step, 0))
    left = motion.box.moved(-70, 20)  # the camera pans meanwhile
    motion.predict(unseen, (-70, 20))
    assert (motion.plausibility(left) == motion.plausibility(motion.box)) == expected_back
