"""Several targets through the node: services, a detector, TF, odometry and markers."""

import signal

import numpy as np
import pytest

pytest.importorskip("circulant_tracker_ros.msg", reason="needs ROS 2: use scripts/test")

from circulant_tracker_ros.msg import TrackStatusArray
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from ros_rig import box_of, detections, stamp_of
from scenes import STRANGER, scene
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray
from visualization_msgs.msg import Marker, MarkerArray

from circulant_tracker_ros import Box
from circulant_tracker_ros.media.cdr import SECOND, pack_image
from circulant_tracker_ros.media.synthetic import paste
from circulant_tracker_ros.ros.messages import time_of

LEFT, RIGHT = Box(40, 90, 40, 48), Box(230, 100, 40, 48)
INFO = CameraInfo(width=320, height=240, k=[200.0, 0, 159.5, 0, 200, 119.5, 0, 0, 1])


def picture(left=LEFT, right=RIGHT):
    paste(image := scene(left), STRANGER, right)
    return image


def last(rig, name, stamp=stamp_of):
    """The message on this topic for the newest image."""
    heard = rig.heard[name]
    rig.wait(name, lambda: heard and stamp(heard[-1]) == rig.stamp)
    return heard[-1]


def add(rig, box, label=""):
    return rig.set_target(box, "add_target", label=label)


def test_targets_are_added_chosen_and_removed(start):
    rig = start()
    rig.listen("tracks", TrackStatusArray)
    rig.connect().play(picture())
    left, right = add(rig, LEFT).id, add(rig, RIGHT, "cup").id
    assert not add(rig, LEFT.moved(999, 0)).success
    assert rig.play(picture()).id == left
    assert rig.name_target("select", right).success
    assert rig.play(picture()).label == "cup"
    assert [each.id for each in rig.heard["detections"][-1].detections] == [right, left]
    assert box_of(rig.heard["detection"][-1]).iou(RIGHT) > 0.8

    for _ in range(5):
        rig.play(picture(left=LEFT.moved(-999, 0)))
    tracks = last(rig, "tracks")
    assert [(each.id, each.state) for each in tracks.tracks] == [
        (left, "lost"),
        (right, "tracking"),
    ]
    assert (tracks.primary, len(rig.heard["detections"][-1].detections)) == (right, 1)

    assert rig.name_target("remove", right).success
    assert rig.play(picture()).state == "idle"
    refusal = rig.name_target("select", right)
    assert (refusal.success, left in refusal.message) == (False, True)
    assert left in rig.clear_target().message
    rig.play(picture())
    assert not last(rig, "tracks").tracks


def test_a_late_detector_starts_tracks_and_ends_one_that_it_does_not_see(start):
    rig = start(max_targets=4, search_frames=5)
    rig.listen("tracks", TrackStatusArray)
    seed = rig.speak("tracker/seed", Detection2DArray)
    rig.connect()

    def tracks_after(frames, count):
        for step in frames:
            rig.play(picture(LEFT.moved(2 * step, 0)))
            if step >= 6 and step % 3 == 0:
                found = ("person", 0.9, LEFT.moved(2 * step - 12, 0)), ("cup", 0.8, RIGHT)
                seed.publish(detections(rig.stamp - 6 * (SECOND // 30), *found[:count]))
                rig.get_parameters("backend")  # a round trip, or the image may overtake the boxes
        return last(rig, "tracks").tracks

    person, cup = tracks_after(range(20), 2)
    assert [(each.label, each.state) for each in (person, cup)] == [
        ("person", "tracking"),
        ("cup", "tracking"),
    ]
    [kept] = tracks_after(range(20, 56), 1)
    assert (kept.id, kept.state) == (person.id, "tracking")
    assert box_of(kept).iou(LEFT.moved(110, 0)) > 0.8


def transform(parent, child, stamp, x=0.0, rotation=(0.0, 0.0, 0.0, 1.0)):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp = parent, time_of(stamp)
    message.transform.translation.x, turn = x, message.transform.rotation
    turn.x, turn.y, turn.z, turn.w = rotation
    return TFMessage(transforms=[message])


def xyz(vector):
    return vector.x, vector.y, vector.z


def test_frames_markers_and_a_velocity_over_the_ground(start, namespace):
    rig, frames = start(), {}
    rig.listen("target_odometry", Odometry)
    rig.listen("markers", MarkerArray)
    rig.node.create_subscription(
        TFMessage, "/tf", lambda m: frames.update({t.child_frame_id: t for t in m.transforms}), 100
    )
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    static, tf = rig.speak("/tf_static", TFMessage, latched), rig.speak("/tf", TFMessage)
    static.publish(transform("base", "optical", 0, rotation=(-0.5, 0.5, -0.5, 0.5)))
    info, depth = rig.speak("camera_info", CameraInfo, latched), rig.speak("depth", Image)
    info.publish(INFO)
    rig.connect().play(picture())
    left, right = add(rig, LEFT).id, add(rig, RIGHT).id

    def ranged(_=None):
        depth.publish(pack_image(np.full((240, 320), 2000, "<u2"), "16UC1", rig.stamp))
        return rig.heard["status"][-1].range > 0

    rig.play_until(picture(), ranged)
    relative = last(rig, "target_odometry")
    assert relative.header.frame_id == "optical"
    assert xyz(relative.pose.pose.position) == pytest.approx((-1, -0.06, 2), abs=0.03)
    markers = last(rig, "markers", lambda array: stamp_of(array.markers[0])).markers
    assert markers[0].action == Marker.DELETEALL
    assert [each.text for each in markers if each.text] == [left, right]
    assert xyz(markers[1].scale) == pytest.approx((0.4, 0.4, 0.48), abs=0.04)
    prefix = f"{namespace[1:]}/target"
    rig.wait("the frames", lambda: {prefix, f"{prefix}_{left}", f"{prefix}_{right}"} <= set(frames))
    assert xyz(frames[prefix].transform.translation) == pytest.approx((-1, -0.06, 2), abs=0.03)
    assert frames[f"{prefix}_{right}"].transform.translation.x == pytest.approx(0.9, abs=0.03)

    # The robot drives at 0.8 m/s, and the target keeps its distance.
    rig.wait(
        "a listener", lambda: static.get_subscription_count() and tf.get_subscription_count() > 1
    )

    def drive(speed, began):
        ahead = rig.stamp + SECOND // 10
        tf.publish(transform("odom", "base", ahead, speed * (ahead - began) / SECOND))
        ranged()
        rig.get_parameters("backend")  # a round trip, or the images may overtake the transforms
        rig.play(picture())
        return last(rig, "target_odometry").header.frame_id == "odom"

    rig.wait("the first transform", lambda: drive(0, 0))  # DDS may hold it back after a match
    began = rig.stamp
    for _ in range(45):
        drive(0.8, began)
    ground = last(rig, "target_odometry")
    assert ground.header.frame_id == "odom"
    assert xyz(ground.pose.pose.position) == pytest.approx((3.2, 1, 0.06), abs=0.05)
    assert xyz(ground.twist.twist.linear) == pytest.approx((0.8, 0, 0), abs=0.1)
    assert 0 < ground.twist.covariance[0] < 0.5**2

    # Transforms that piled up while the node was busy are all read before the image.
    rig.process.send_signal(signal.SIGSTOP)
    for _ in range(40):
        rig.stamp += SECOND // 200
        tf.publish(transform("odom", "base", rig.stamp, 0.8 * (rig.stamp - began) / SECOND))
    ahead = rig.stamp + SECOND // 30
    tf.publish(transform("odom", "base", ahead, 0.8 * (ahead - began) / SECOND))
    ranged()
    rig.send(picture())
    rig.process.send_signal(signal.SIGCONT)
    assert last(rig, "target_odometry").twist.twist.linear.x == pytest.approx(0.8, abs=0.1)
