"""Bearing, range and pose, from camera_info and depth."""

import math
from pathlib import Path

import cv2
import numpy as np
import pytest

pytest.importorskip("circulant_tracker_ros.msg", reason="needs ROS 2: use scripts/test")

import yaml
from geometry_msgs.msg import PoseStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from ros_rig import box_of, stamp_of
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from circulant_tracker_ros import Box
from circulant_tracker_ros.harness.client import node_command
from circulant_tracker_ros.media.cdr import pack_image
from circulant_tracker_ros.media.synthetic import paste, texture
from circulant_tracker_ros.ros.messages import time_of

BOX = Box(20, 30, 48, 60)
IMAGE = texture(320, 240) // 2 + 48
paste(IMAGE, texture(48, 60, seed=1, grain=5), BOX)
K = [200.0, 0.0, 161.0, 0.0, 205.0, 118.0, 0.0, 0.0, 1.0]
P = [150.0, 0.0, 159.5, 0.0, 0.0, 150.0, 119.5, 0.0, 0.0, 0.0, 1.0, 0.0]
D = [-0.2, 0.05, 0.0, 0.0, 0.0]
INFO = CameraInfo(width=320, height=240, k=K, p=P, d=D, distortion_model="plumb_bob")


def depth_image(target, wall, kind, shrink=1):
    depths = np.full((240, 320), wall, kind)
    depths[34:86, 28:60] = target
    depths[::3, ::2] = 0
    return depths[::shrink, ::shrink]


def xyz(vector):
    return np.array((vector.x, vector.y, vector.z))


def test_the_pose_from_depth_lies_on_the_box_and_faces_away(start):
    rig = start()
    rig.listen("target_pose", PoseStamped)
    info, depth = rig.speak("camera_info", CameraInfo), rig.speak("depth", Image)
    rig.connect()
    rig.set_target(BOX)
    assert math.isnan(rig.play(IMAGE).bearing)
    info.publish(INFO)
    assert math.isnan(rig.play_until(IMAGE, lambda status: status.bearing > 0).range)
    assert not rig.heard["target_pose"]

    for metres, encoding, values in [
        (2.0, "16UC1", depth_image(2000, 6000, "<u2")),
        (3.0, "32FC1", depth_image(3, np.nan, "<f4", shrink=2)),
    ]:
        rig.stamp += 10**9

        def ranged(status, encoding=encoding, values=values):
            depth.publish(pack_image(values, encoding, rig.stamp))
            return status.range > 0

        status = rig.play_until(IMAGE, ranged)
        poses = rig.heard["target_pose"]
        rig.wait("a pose", lambda poses=poses: poses and stamp_of(poses[-1]) == rig.stamp)
        pose = poses[-1].pose
        assert poses[-1].header == status.header
        assert rig.heard["detection"][-1].results[0].pose.pose == pose
        point, zero = xyz(pose.position), np.zeros(3)
        assert (point[2], np.linalg.norm(point)) == pytest.approx((metres, status.range))
        pixel = cv2.projectPoints(point, zero, zero, np.reshape(K, (3, 3)), np.array(D))[0]
        assert pixel.ravel() + 0.5 == pytest.approx(box_of(status).center, abs=0.05)
        assert status.bearing == pytest.approx(math.atan2(-point[0], point[2]))
        assert status.elevation == pytest.approx(math.asin(-point[1] / status.range))
        turn = Rotation.from_quat([*xyz(pose.orientation), pose.orientation.w])
        away = point * (1, 0, 1) / math.hypot(point[0], point[2])
        assert turn.apply(np.eye(3)[::2]) == pytest.approx(np.array([away, (0, -1, 0)]))

    # Nav2's following server takes silence for a loss.
    rig.play_until(np.zeros_like(IMAGE), lambda status: status.state == "lost")
    rig.spin(0.1)
    assert stamp_of(rig.heard["target_pose"][-1]) < rig.stamp


def test_a_known_height_with_a_rectified_image_and_a_latched_calibration(start):
    rig = start(target_height=1.2, lens="rectified")
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    rig.speak("camera_info", CameraInfo, latched).publish(INFO)
    rig.connect()
    rig.set_target(BOX)
    status = rig.play_until(IMAGE, lambda status: status.range > 0)
    (x, y), ahead = box_of(status).center, 1.2 * 150 / status.height
    assert status.bearing == pytest.approx(math.atan((160 - x) / 150))
    assert status.range == pytest.approx(ahead * math.hypot(160 - x, 120 - y, 150) / 150)


@pytest.mark.parametrize("factor", [6, 0.5], ids=["too large", "binned"])
def test_a_calibration_that_does_not_fit_gives_no_bearing_and_says_why(start, factor):
    rig = start(backend="csk")
    info = rig.speak("camera_info", CameraInfo)
    rig.connect()
    rig.set_target(BOX)
    info.publish(CameraInfo(width=320, height=240, k=[*np.multiply(K[:6], factor), 0, 0, 1]))
    assert math.isnan(
        rig.play_until(IMAGE, lambda _: "does not fit its 320x240" in rig.log).bearing
    )


def test_a_dead_depth_stream_is_not_used_though_all_stamps_are_zero(start):
    rig = start(backend="csk")
    info, depth = rig.speak("camera_info", CameraInfo), rig.speak("depth", Image)
    rig.connect()
    rig.set_target(BOX)
    info.publish(INFO)

    def ranged():
        depth.publish(pack_image(depth_image(2000, 6000, "<u2"), "16UC1", 0))
        return rig.play(IMAGE, 0).range > 0

    rig.wait("a range", ranged)
    rig.spin(0.5)
    assert math.isnan(rig.play(IMAGE, 0).range)


@pytest.mark.parametrize(
    ("shape", "encoding", "age", "frame_id", "cause"),
    [
        ((240, 320), "16UC1", 1, "optical", "s from the colour image"),
        ((240, 424), "16UC1", 0, "optical", "424x240 depth cannot be aligned"),
        ((240, 320), "16UC1", 0, "infrared", "set depth_frame:=infrared"),
        ((240, 320), "mono8", 0, "optical", "depth is 16UC1 or 32FC1"),
        ((240, 320), "32FC1", 0, "optical", "no depth camera gives 2000 m"),
    ],
)
def test_depth_that_does_not_fit_gives_no_range_and_says_why(
    start, shape, encoding, age, frame_id, cause
):
    rig = start(backend="csk")
    info = rig.speak("camera_info", CameraInfo, qos_profile_sensor_data)
    depth = rig.speak("depth", Image, qos_profile_sensor_data)
    rig.connect()
    rig.set_target(BOX)

    kind = "<f4" if encoding == "32FC1" else "<u2"

    def complained(status):
        assert math.isnan(status.range)
        info.publish(INFO)
        values, stamp = np.full(shape, 2000, kind), rig.stamp - age * 10**9
        depth.publish(pack_image(values, encoding, stamp, frame_id))
        return cause in rig.log and status.bearing > 0

    assert rig.play_until(IMAGE, complained).state == "tracking"


def test_named_inputs_that_stay_silent_are_named_and_compressed_depth_is_decoded(start, namespace):
    command = node_command("tracker", namespace, {"backend": "csk"})
    rig = start([*command, "-r", "depth:=aligned", "-r", "camera_info:=left/info"])
    rig.wait_for_log(f"nothing has come on {namespace}/aligned, so there is no depth")
    rig.wait_for_log(f"nothing has come on {namespace}/left/info, so there is no bearing")

    info = rig.speak("left/info", CameraInfo)
    depth = rig.speak("aligned/compressedDepth", CompressedImage)
    rig.connect()
    rig.set_target(BOX)
    data = bytes(12) + cv2.imencode(".png", depth_image(2000, 6000, "<u2"))[1].tobytes()
    # The sensor is twice as wide as the image, and as high.
    wide = [400.0, 0.0, 322.5, *K[3:]]

    def ranged(status):
        info.publish(CameraInfo(width=640, height=240, k=wide, binning_x=2, binning_y=1))
        message = CompressedImage(format="16UC1; compressedDepth png", data=data)
        message.header.stamp = time_of(rig.stamp)
        depth.publish(message)
        return status.range > 0

    status = rig.play_until(IMAGE, ranged)
    x, y = (np.array(box_of(status).center) - 0.5 - (161, 118)) / (200, 205)
    assert status.bearing == pytest.approx(math.atan(-x), abs=1e-4)
    assert status.range == pytest.approx(2 * math.hypot(x, y, 1), abs=1e-3)


def test_the_rviz_config_shows_topics_that_the_node_publishes(start):
    config = yaml.safe_load((Path(__file__).parents[2] / "config" / "tracker.rviz").read_text())
    displays = config["Visualization Manager"]["Displays"]
    topics = [each["Topic"]["Value"].lstrip("/") for each in displays if "Topic" in each]
    assert len(topics) == 3
    rig = start(backend="csk")
    rig.wait(str(topics), lambda: all(map(rig.node.count_publishers, topics)))
