"""The tree of coordinate frames, against poses that are composed by hand."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from circulant_tracker_ros.guidance.frames import MAX_FRAMES, FrameTree, Transform


def turned(stamp, x, yaw):
    return Transform(stamp, (x, 0, 0), (0, 0, math.sin(yaw / 2), math.cos(yaw / 2)))


@pytest.fixture
def tree():
    """A robot drives at 1 m/s and turns at 0.5 rad/s, with a camera 0.2 m ahead."""
    tree = FrameTree()
    tree.add("base", "/camera", turned(0, 0.2, 0), static=True)
    tree.add("map", "odom", turned(1, 50, 0))
    tree.add("odom", "dock", turned(0, 3, math.pi), static=True)
    for stamp in np.arange(10, 11.01, 0.1):
        tree.add("odom", "base", turned(stamp, stamp - 10, (stamp - 10) / 2))
    return tree


@pytest.mark.parametrize("angle", [0, 1e-6, 0.1, 3.1])
@pytest.mark.parametrize("sign", [1, -1])
def test_any_turn_is_interpolated_the_short_way(angle, sign):
    random = np.random.default_rng(0)
    for start in Rotation.from_quat([*np.eye(4), *random.normal(size=(20, 4))]):
        axis, tree = random.normal(size=3), FrameTree()
        end = start * Rotation.from_rotvec(angle * axis / math.hypot(*axis))
        ends = start.as_quat(), end.as_quat()
        tree.add("odom", "base", Transform(0, (0, 0, 0), tuple(ends[0])))
        tree.add("odom", "base", Transform(1, (0, 0, 0), tuple(sign * ends[1])))
        expected = Slerp((0, 1), Rotation.from_quat(ends))(0.3).as_matrix()
        assert tree.pose("base", "odom", 0.3)[:3, :3] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seconds", [0, 0.25, 0.93, 1, 1.06])
def test_a_pose_is_interpolated_and_carried_on_a_little(tree, seconds):
    x, y = seconds + 2.2 * math.cos(seconds / 2), 2.2 * math.sin(seconds / 2)
    point = 2, 0, 0, 1
    assert tree.pose("camera", "odom", 10 + seconds) @ point == pytest.approx((x, y, 0, 1))
    assert tree.pose("camera", "dock", 10 + seconds) @ point == pytest.approx((3 - x, -y, 0, 1))


@pytest.mark.parametrize(
    ("frame", "fixed", "stamp", "cause"),
    [
        ("camera", "odom", 12, "base is 1.00 s"),
        ("camera", "odom", 8, "base is 2.00 s"),
        ("camera", "map", 10, "odom is 9.00 s"),
        ("camera", "world", 10, "does not join camera to world"),
        ("", "odom", 10, "without a frame_id"),
    ],
)
def test_what_is_missing_is_named(tree, frame, fixed, stamp, cause):
    with pytest.raises(ValueError, match=cause):
        tree.pose(frame, fixed, stamp)


def test_bad_transforms_loops_and_floods_do_no_harm(tree):
    before = tree.pose("camera", "odom", 11)
    tree.add("odom", "base", Transform(11.05, (math.nan, 0, 0), (0, 0, 0, 1)))
    tree.add("odom", "base", Transform(11.05, (0, 0, 0), (0, 0, 0, 0)))
    tree.add("odom", "map", turned(11, 0, 0))
    assert tree.pose("camera", "odom", 11) == pytest.approx(before)
    for index in range(MAX_FRAMES):
        tree.add("camera", f"target_{index}", turned(11, 1, 0))
    tree.add("odom", "base", turned(2, 7, 0))  # a bag begins again
    assert tree.pose("camera", "odom", 2)[0, 3] == pytest.approx(7.2)
