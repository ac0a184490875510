"""The wiring of the nodes that move a robot. They and the tracker are real processes.

test/guidance holds every stop to its exact time. Here, each cause has to reach the supervisor.
"""

import signal
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("circulant_tracker_ros.msg", reason="needs ROS 2: use scripts/test")

from circulant_tracker_ros.msg import TrackStatus
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool

from circulant_tracker_ros import Box
from circulant_tracker_ros.guidance.control import FollowSettings
from circulant_tracker_ros.harness.client import node_command, running
from circulant_tracker_ros.media.cdr import SECOND, pack_image, serialize_image
from circulant_tracker_ros.media.synthetic import paste, texture
from circulant_tracker_ros.ros.messages import time_of

BOX = Box(20, 25, 32, 40)  # up and to the left, so a robot turns for as long as it follows
IMAGE = texture(160, 120) // 2 + 48
paste(IMAGE, texture(32, 40, seed=1, grain=4), BOX)
INFO = CameraInfo(width=160, height=120, k=[120.0, 0, 79.5, 0, 120, 59.5, 0, 0, 1])
DEFAULTS = FollowSettings()
# So that only the cause under test can stop a robot, however busy the machine is.
PATIENT = {"timeout": 600.0, "max_age": 600.0, "resume_time": 600.0}
STOP = 0.0, 0.0


class Robot:
    """A camera for the tracker, and the motors for the node `mover`."""

    def __init__(self, rig, mover, process, log):
        self.rig, self.mover, self.process, self._log = rig, mover, process, log
        self.commands, self._noise = [], np.random.default_rng(0)
        rig.node.create_subscription(TwistStamped, "cmd_vel", self._on_twist, 1000)
        rig.node.create_subscription(Float64MultiArray, "commands", self._on_rates, 1000)
        self.info, self.depth = rig.speak("camera_info", CameraInfo), rig.speak("depth", Image)
        rig.connect()

    def _on_twist(self, message):
        self.commands.append((message.twist.linear.x, message.twist.angular.z))

    def _on_rates(self, message):
        self.commands.append(tuple(message.data))

    def picture(self):
        return IMAGE + self._noise.integers(0, 3, IMAGE.shape, np.uint8)

    def film(self, image=None, age=0):
        self.rig.send(self.picture() if image is None else image, time.time_ns() - age * SECOND)

    def until(self, what, holds, camera=None):
        """Run the camera until the last command is as wanted."""

        def done():
            (camera or self.film)()
            self.rig.spin(1 / 30)
            return self.commands and holds(self.commands[-1])

        self.commands.clear()
        self.rig.wait(what, done)

    def drive_off(self, **settings):
        rig = self.rig
        rig.enable(False, self.mover)
        assert rig.set_parameters(self.mover, **PATIENT | settings).successful
        rig.stamp = time.time_ns()
        rig.insist(IMAGE)
        identity = rig.set_target(BOX).id
        self.until("the new target", lambda _: rig.heard["status"][-1].id == identity, self._nudge)
        rig.enable(True, self.mover)
        self.until("the robot to turn", any)

    def _nudge(self):
        self.commands.append(STOP)  # a disabled node sends none
        self.film()

    def assert_stops(self, says, camera=None):
        start = len(self._log.read_text())
        self.until(says, lambda last: last == STOP and says in self.log(start), camera)

    def log(self, start=0):
        return self._log.read_text()[start:]


@pytest.fixture
def remaps():
    return []


@pytest.fixture
def robot(request, start, namespace, remaps, tmp_path):
    mover, path = getattr(request, "param", "follower"), tmp_path / "mover.log"
    command = node_command(mover, namespace, {"stamped": True} if mover == "follower" else {})
    with path.open("wb") as log, running(command, log) as process:
        yield Robot(start(node_command("tracker", namespace, {}) + remaps), mover, process, path)
    assert "Traceback" not in path.read_text()


both = pytest.mark.parametrize("robot", ["follower", "pan_tilt"], indirect=True)


@both
def test_each_fault_of_the_target_or_the_camera_stops_it(robot):
    rig = robot.rig
    robot.drive_off()
    assert "enabled, with min_confidence 0.5, timeout 600.0" in robot.log()
    robot.assert_stops("the target is lost", lambda: robot.film(robot.picture() // 64))
    robot.drive_off()
    robot.assert_stops("the picture is frozen", lambda: robot.film(IMAGE))
    robot.until("the robot to go on", any)
    robot.assert_stops("the images are stale", lambda: robot.film(age=1000))

    second = rig.speak("image", Image)

    def two_cameras():
        robot.film()
        rig.spin(1 / 60)
        second.publish(serialize_image(robot.picture(), time.time_ns(), "optical"))

    robot.assert_stops("two cameras", two_cameras)
    rig.node.destroy_publisher(second)
    robot.until("the robot to go on", any)

    rig.clear_target()
    rig.set_target(BOX)
    rig.wait("the hold", lambda: robot.film() or rig.spin(0.03) or "enabled again" in robot.log())
    robot.until("a command", lambda last: last == STOP)
    rig.enable(True, robot.mover)
    robot.until("the robot to go on", any)

    rig.enable(False, robot.mover)
    rig.wait("a zero", lambda: robot.commands[-1] == STOP)

    def is_silent():
        robot.commands.clear()
        robot.film()
        return not rig.spin(0.5, lambda: robot.commands)

    rig.wait("silence, so that a joystick can take over", is_silent)


@both
def test_zero_when_the_tracker_dies(robot):
    robot.drive_off(timeout=2.0)
    robot.rig.process.kill()
    deadline = time.monotonic() + 30
    while robot.commands[-1] != STOP:
        assert time.monotonic() < deadline, "the robot drives on"
        robot.rig.spin(0.05)


@pytest.mark.parametrize(
    ("robot", "number"),
    [
        ("follower", signal.SIGINT),
        ("follower", signal.SIGTSTP),
        ("pan_tilt", signal.SIGTERM),
    ],
    indirect=["robot"],
)
def test_zero_on_a_signal(robot, number):
    robot.drive_off()
    robot.process.send_signal(number)
    assert robot.process.wait(30) == 0
    robot.rig.wait("a zero", lambda: robot.commands[-1] == STOP)


@both
def test_zero_on_deactivation_and_until_it_is_enabled_again_even_after_a_cleanup(robot):
    rig, enable = robot.rig, SetBool.Request(data=True)
    robot.drive_off()
    assert rig.transition("deactivate", robot.mover)
    rig.wait("a zero", lambda: robot.commands[-1] == STOP)
    refusal = rig.call(SetBool, f"{robot.mover}/enable", enable)
    assert (refusal.success, "inactive" in refusal.message) == (False, True)
    assert rig.transition("activate", robot.mover)
    for _ in range(10):
        robot.film()
        rig.spin(1 / 30)
    assert robot.commands[-1] == STOP
    robot.drive_off()

    assert rig.transition("deactivate", robot.mover)
    assert rig.transition("cleanup", robot.mover)
    rig.wait("a zero", lambda: robot.commands[-1] == STOP)
    rig.wait("no motors", lambda: not any(map(rig.node.count_publishers, ("cmd_vel", "commands"))))
    assert rig.transition("configure", robot.mover)
    assert rig.transition("activate", robot.mover)
    robot.drive_off()


@pytest.mark.parametrize("robot", ["pan_tilt"], indirect=True)
def test_the_head_pans_left_and_tilts_up_unless_inverted(robot):
    robot.drive_off()
    robot.until("both rates", lambda rates: min(rates) > 0)
    assert robot.rig.set_parameters("pan_tilt", invert_pan=True, invert_tilt=True).successful
    robot.until("both inverted", lambda rates: max(rates) < 0)


def test_depth_stops_it_for_an_obstacle_and_when_it_dies(robot):
    def camera(obstacle=None, depth=True):
        def film():
            depths = np.full((120, 160), 4000, "<u2")
            depths[70:, 70:100] = obstacle or 4000
            robot.info.publish(INFO)
            if depth:
                robot.depth.publish(pack_image(depths, "16UC1", time.time_ns()))
            robot.film()

        return film

    robot.drive_off()
    for says, fault in ("in the way", camera(500)), ("depth images have", camera(depth=False)):
        robot.until("speed", lambda command: command[0] > 0.3, camera())
        robot.until(says, lambda command, says=says: command[0] == 0 and says in robot.log(), fault)


@pytest.mark.parametrize("remaps", [["-r", "depth:=misspelt"], []], ids=["named", "refused"])
def test_it_does_not_drive_forwards_on_depth_that_has_never_been_usable(robot, remaps):
    def film():
        robot.info.publish(INFO)
        robot.depth.publish(pack_image(IMAGE, "bgr8", time.time_ns()))
        robot.film()

    rig = robot.rig
    assert rig.set_parameters("tracker", target_height=1.7).successful  # so it is 5 m away
    if not remaps:
        rig.wait("the refusal", lambda: film() or rig.spin(0.03) or "depth is 16UC1" in rig.log)
    robot.drive_off()
    robot.until("a second of commands", lambda _: len(robot.commands) > 30, film)
    assert rig.heard["status"][-1].range > 4
    assert max(forwards for forwards, _ in robot.commands) == 0
    assert "missing or unusable" in robot.log()


def test_it_starts_disabled_and_keeps_to_its_limits(start, namespace):
    path = Path(__file__).parents[2] / "config" / "follow.yaml"
    rig = start(node_command("follower", namespace, {"timeout": 600, "max_age": 0}, path))
    unchanged = DEFAULTS.specs().keys() - {"timeout", "max_age"}
    expected = {name: getattr(DEFAULTS, name) for name in unchanged}
    assert rig.get_parameters(*expected, node="follower") == expected
    for changes, cause in [({"max_speed": -1}, "from 0 to"), ({"stamped": True}, "read-only")]:
        assert cause in rig.set_parameters("follower", **changes).reason

    rig.listen("/diagnostics", DiagnosticArray)
    reports = rig.heard["/diagnostics"]
    rig.enable(True)
    rig.wait("a report", lambda: any("no base" in each.status[0].message for each in reports))
    assert rig.stop() == 0

    rig = start(node_command("follower", namespace, {"timeout": 600, "max_age": 0}))
    twists, tracker = [], rig.speak("tracker/status", TrackStatus)
    rig.node.create_subscription(Twist, "cmd_vel", twists.append, 1000)
    box = {"x": 300.0, "width": 20.0, "height": 50.0, "image_width": 320, "image_height": 240}
    status = TrackStatus(id="one", state="tracking", confidence=0.9, bearing=-0.7, range=9.0, **box)

    def send():
        rig.stamp += SECOND // 20
        status.header.stamp = time_of(rig.stamp)
        tracker.publish(status)

    def answer():
        count = len(twists)
        send()
        rig.wait("a command", lambda: len(twists) > count)
        return twists[-1].linear.x, twists[-1].angular.z

    # The follower answers a new client only once it knows our topics too.
    assert rig.set_parameters("follower", max_speed=0.5).successful
    rig.wait("the follower", tracker.get_subscription_count)
    send()
    assert not rig.spin(0.5, lambda: twists)
    rig.enable(True)
    commands = [answer() for _ in range(12)]
    assert (commands[0], commands[-1]) == ((0, 0), (0.5, -DEFAULTS.max_turn))
    steps = np.abs([np.subtract(*pair) for pair in pairwise(commands)]).max(axis=0)
    assert 20 * steps == pytest.approx((DEFAULTS.max_acceleration, DEFAULTS.max_turn_acceleration))
    status.range = 30.0  # the background
    assert answer() == (0, 0)
    status.id = "another"
    assert answer() == (0, 0)
    rig.enable(True)
    assert [answer(), answer()][1] != (0, 0)
    status.confidence = 0.4
    assert answer() == (0, 0)
