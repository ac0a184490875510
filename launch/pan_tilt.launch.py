"""The tracker, and the node that turns a pan-tilt head by it. `--show-args` lists every argument.

The head starts disabled: call its `~/enable` service.
"""

from pathlib import Path

from circulant_tracker_ros.guidance.pan_tilt import PanTiltSettings
from circulant_tracker_ros.ros.launching import driver_description


def generate_launch_description():
    tracker = Path(__file__).with_name("tracker.launch.py")
    topic = "commands", "The velocity controller's topic"
    return driver_description(tracker, "pan_tilt", PanTiltSettings.specs(), *topic)
