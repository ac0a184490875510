"""The tracker, and the follower that drives a robot by it. `--show-args` lists every argument.

The follower starts disabled: call its `~/enable` service.
"""

from pathlib import Path

from circulant_tracker_ros.guidance.control import FollowSettings
from circulant_tracker_ros.ros.launching import driver_description


def generate_launch_description():
    tracker = Path(__file__).with_name("tracker.launch.py")
    topic = "cmd_vel", "The base's topic"
    return driver_description(tracker, "follower", FollowSettings.specs(), *topic)
