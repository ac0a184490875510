"""The launch files, through the real `ros2 launch`."""

import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("launch_ros", reason="launch_ros comes with a full ROS install")

from geometry_msgs.msg import Point, TwistStamped
from ros_rig import box_of
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Float64MultiArray

from circulant_tracker_ros.backends import DEFAULT_BACKEND
from circulant_tracker_ros.media.bags import write_bag
from circulant_tracker_ros.media.synthetic import footage

SHOTS = list(footage(10, (320, 240), (48, 60)))
IMAGE, BOX = SHOTS[0]
NOISE = np.random.default_rng(0)


def noisy():
    return IMAGE ^ NOISE.integers(0, 2, IMAGE.shape, np.uint8)


def launch(name, **arguments):
    pairs = [f"{key}:={value}" for key, value in arguments.items()]
    return ["ros2", "launch", "--noninteractive", "circulant_tracker_ros", name, *pairs]


def test_tracker_with_defaults(start, namespace):
    rig = start(launch("tracker.launch.py", namespace=namespace)).connect()
    assert rig.get_parameters("backend") == {"backend": DEFAULT_BACKEND}
    rig.set_target(BOX)
    rig.follow(SHOTS)
    assert rig.stop() == 0
    assert "finished cleanly" in rig.log


def test_tracker_arguments_override_the_file(start, namespace, tmp_path):
    path = Path(tmp_path, "mine.yaml")
    path.write_text("/**:\n  ros__parameters: {backend: csk, kernel: polynomial, degree: 3}\n")
    given = {"kernel": "linear", "regularization": 1e-5, "use_sim_time": True, "recover": False}
    camera = {"image": "camera/image_raw", "transport": "compressed"}
    arguments = {"namespace": namespace, "params_file": path, "box": BOX, **camera, **given}
    rig = start(launch("tracker.launch.py", **arguments))
    assert rig.get_parameters(*given, "degree") == given | {"degree": 3}
    rig.plug(compressed=True, topic="camera/image_raw")
    assert box_of(rig.insist(IMAGE)).iou(BOX) > 0.9


def test_follow(start, namespace):
    path = Path(__file__).parents[2] / "config" / "follow.yaml"
    topics = {"image": "camera/image_raw", "click": "viewer", "cmd_vel": "base/cmd_vel"}
    given = {"stamped": True, "max_speed": 0.25, "target_height": 2, "click_mode": "corners"}
    rig = start(
        launch("follow.launch.py", namespace=namespace, params_file=path, **topics, **given)
    )
    twists = []
    rig.node.create_subscription(TwistStamped, "base/cmd_vel", twists.append, 1000)
    info, click = rig.speak("camera/camera_info", CameraInfo), rig.speak("viewer", Point)
    rig.connect(topic="camera/image_raw").play(IMAGE)
    info.publish(
        CameraInfo(width=320, height=240, k=np.array([200.0, 0, 160, 0, 200, 120, 0, 0, 1]))
    )
    for x, y in (BOX.edges[:2], BOX.edges[2:]):
        click.publish(Point(x=x, y=y))
    rig.enable(True)

    def at_top_speed():
        rig.play(noisy(), time.time_ns())
        return twists and twists[-1].twist.linear.x == 0.25

    rig.wait("top speed", at_top_speed)
    assert rig.stop() == 0
    assert rig.spin(10, lambda: twists[-1].twist.linear.x == 0)
    assert rig.log.count("finished cleanly") == 2
    assert "no parameter" not in rig.log


def test_pan_tilt(start, namespace):
    given = {"box": "20,100,48,60", "commands": "head/commands", "max_pan_rate": 0.25}
    rig, rates = start(launch("pan_tilt.launch.py", namespace=namespace, **given)), []
    rig.node.create_subscription(Float64MultiArray, "head/commands", rates.append, 1000)
    rig.plug()
    rig.insist(IMAGE)
    rig.enable(True, "pan_tilt")

    def at_top_rate():
        rig.play(noisy(), time.time_ns())
        return rates and rates[-1].data[0] == 0.25

    rig.wait("the top rate", at_top_rate)


def test_replay(ros, namespace, tmp_path):
    with write_bag(tmp_path / "bag") as bag:
        for index, (image, _) in enumerate(SHOTS):
            bag.write_image("/camera", image, 10**9 + index * 10**7)
    paths = {"bag": tmp_path / "bag", "out": tmp_path / "out"}
    command = launch("replay.launch.py", box=BOX, namespace=namespace, recover=False, **paths)
    result = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert "10 frames: 10 tracking" in result.stdout
    assert (tmp_path / "out" / "metadata.yaml").exists()
