"""Starting a node as its own process and talking to it, for replays, benchmarks and tests."""

from __future__ import annotations

import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import rclpy
from ament_index_python import get_package_prefix
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image
from std_srvs.srv import SetBool, Trigger

from circulant_tracker_ros.srv import SetTarget, TargetId

from ..box import Box
from ..ros.dds import without_profile
from ..ros.wiring import quiet_publisher

PACKAGE = "circulant_tracker_ros"
_PATIENCE_SECONDS = 60.0  # a GPU backend's start on a small computer is the longest wait
_PR_SET_PDEATHSIG = 1


def node_command(
    executable: str,
    namespace: str,
    parameters: Mapping[str, Any],
    params_file: Path | None = None,
) -> list[str]:
    """The command line of one of this package's installed nodes."""
    path = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, executable)
    command = [sys.executable, str(path), "--ros-args", "-r", f"__ns:={namespace}"]
    if params_file is not None:
        command += ["--params-file", str(params_file)]
    for name, value in parameters.items():
        # JSON is YAML, and keeps text that looks like a number as text.
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return command


@contextmanager
def running(
    command: Sequence[str], log: IO[bytes] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """A process that is stopped, as by Ctrl-C, at the end of the block or if we are killed.

    Without a `log`, it writes to our terminal.
    """
    prctl = ctypes.CDLL(None).prctl
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log or subprocess.PIPE,
        env=without_profile(os.environ),  # we send the images, and /dev/shm may be small
        start_new_session=True,  # so that a terminal's Ctrl-C reaches us alone
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGINT),
    )
    relay = threading.Thread(target=_relay, args=[process.stderr], daemon=True)
    relay.start()
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(_PATIENCE_SECONDS / 4)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        relay.join(_PATIENCE_SECONDS / 4)


def _relay(stream: IO[bytes] | None) -> None:
    """Pass on a node's log, but for its advice on a silent camera.

    We are that camera: we start after the node, stop before it, and pause where a bag does.
    """
    if stream is not None:
        with stream:
            for line in stream:
                if b"no images on " not in line:
                    sys.stderr.write(line.decode(errors="replace"))


class Client:
    """A node that is spun only while it waits, for something that a process should do."""

    def __init__(self, process: subprocess.Popen[bytes], namespace: str) -> None:
        self._process = process
        self._context = Context()
        self._context.init(args=[])
        self.node = rclpy.create_node(
            "client", context=self._context, namespace=namespace, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._services: dict[str, Any] = {}
        self.camera: Any = None
        self.compressed = False

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def spin(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        """Run callbacks for so long, or until the condition holds. Says whether it does."""
        deadline = time.monotonic() + seconds
        while not until():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self._executor.spin_once(timeout_sec=min(left, 0.02))
        return True

    def wait(self, what: str, until: Callable[[], object]) -> None:
        """Run callbacks until the condition holds. Raises OSError if it never will."""
        held: object = False

        def is_over() -> object:
            nonlocal held  # a condition that also sends must not be asked again once it holds
            return (held := until()) or self._process.poll() is not None

        self.spin(_PATIENCE_SECONDS, is_over)
        if held:
            return
        if self._process.poll() is None:
            raise TimeoutError(f"waited {_PATIENCE_SECONDS:.0f} s in vain for {what}")
        raise ChildProcessError(
            f"the node ended with status {self._process.returncode} before {what}"
        )

    def call(self, kind: Any, name: str, request: Any, repeatable: bool = False) -> Any:
        """A service's response. A `repeatable` request is sent again until it is answered."""
        self._connect(kind, name)
        future = self._services[name].call_async(request)
        for _ in range(20 if repeatable else 0):
            if self.spin(1.0, future.done):
                break
            future = self._services[name].call_async(request)
        self.wait(f"an answer from {name}", future.done)
        return future.result()

    def _connect(self, kind: Any, name: str) -> None:
        if name not in self._services:
            self._services[name] = self.node.create_client(kind, name)
            self.wait(f"the service {name}", self._services[name].service_is_ready)

    def greet_tracker(self) -> None:
        """Return once the tracker knows every publisher and subscription that we have made.

        DDS tells only our side of a match, and a message sent before the other side's is lost.
        Endpoints are announced in order, so an answer to a new service client vouches for all
        those before it. This clears the target.
        """
        for client in self._services.values():
            self.node.destroy_client(client)
        self._services.clear()
        for kind, name in (
            (SetTarget, "set"),
            (SetTarget, "add"),
            (TargetId, "remove"),
            (TargetId, "select"),
        ):
            self._connect(kind, f"tracker/{name}_target")
        self.clear_target()

    def set_target(self, box: Box, service: str = "set_target", **fields: Any) -> Any:
        x, y, width, height = map(float, box)
        request = SetTarget.Request(x=x, y=y, width=width, height=height, **fields)
        return self.call(SetTarget, f"tracker/{service}", request)

    def name_target(self, verb: str, target: str) -> Any:
        """`verb` is remove or select."""
        return self.call(TargetId, f"tracker/{verb}_target", TargetId.Request(id=target))

    def clear_target(self) -> Any:
        return self.call(Trigger, "tracker/clear_target", Trigger.Request(), repeatable=True)

    def set_parameters(self, node: str = "tracker", /, **values: Any) -> Any:
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        name = f"{node}/set_parameters_atomically"
        return self.call(SetParametersAtomically, name, request, repeatable=True).result

    def enable(self, on: bool, node: str = "follower") -> None:
        self.call(SetBool, f"{node}/enable", SetBool.Request(data=on), repeatable=True)

    def transition(self, name: str, node: str = "tracker") -> bool:
        """Ask for a change of lifecycle state, such as `activate`. Says whether it was made."""
        self.lifecycle_state(node)  # an answer shows that the node knows this client
        transition = Transition(id=getattr(Transition, f"TRANSITION_{name.upper()}"))
        request = ChangeState.Request(transition=transition)
        return bool(self.call(ChangeState, f"{node}/change_state", request).success)

    def lifecycle_state(self, node: str = "tracker") -> str:
        self._connect(ChangeState, f"{node}/change_state")
        answer = self.call(GetState, f"{node}/get_state", GetState.Request(), repeatable=True)
        return str(answer.current_state.label)

    def plug(self, reliable: bool = True, compressed: bool = False, topic: str = "image") -> None:
        """Make `camera` a new publisher of images, in place of any before it."""
        if self.camera is not None:
            self.node.destroy_publisher(self.camera)
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        kind, suffix = (CompressedImage, "/compressed") if compressed else (Image, "")
        qos = QoSProfile(depth=1, reliability=policy)
        self.camera = quiet_publisher(self.node, kind, topic + suffix, qos)
        self.compressed = compressed

    def memory_mb(self, kind: str) -> float:
        """The process's `RssAnon` or `RssFile`."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition(f"{kind}:")[2].split()[0]) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        """That the process has taken, in all its threads."""
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self._process.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)
