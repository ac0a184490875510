"""Fixtures that run the installed node as its own process, over real DDS."""

import os
import tempfile
import uuid
from contextlib import ExitStack

import pytest


@pytest.fixture(scope="session")
def ros():
    """Skip without ROS. With it, keep DDS on this machine, in a domain of its own."""
    reason = "needs ROS 2 with this package built: run it through scripts/test"
    pytest.importorskip("rclpy", reason=reason)
    pytest.importorskip("circulant_tracker_ros.msg", reason=reason)
    from circulant_tracker_ros.ros.dds import isolate

    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as logs:
        os.environ["ROS_LOG_DIR"] = logs
        # Humble always checks the types of a message's fields; later releases do so on request.
        os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
        if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):  # or each node compiles NumPy anew
            os.environ["PYTHONPYCACHEPREFIX"] = logs
        isolate()
        yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def namespace():
    return f"/test_{uuid.uuid4().hex[:8]}"


@pytest.fixture
def start(ros, namespace, tmp_path):
    """A function that starts the node with some parameters, or a command that starts it."""
    from ros_rig import Rig

    from circulant_tracker_ros.harness.client import node_command

    with ExitStack() as stack:

        def start(command=None, params_file=None, **parameters):
            command = command or node_command("tracker", namespace, parameters, params_file)
            return stack.enter_context(Rig.open(command, namespace, tmp_path))

        yield start


@pytest.fixture
def rig(start):
    """The node with its defaults, and a reliable camera."""
    return start().connect()
