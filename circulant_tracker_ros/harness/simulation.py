"""The real nodes as a simulation's driver, over DDS and in lock step."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Twist
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Float64MultiArray

from circulant_tracker_ros.msg import TrackStatus

from ..guidance.safety import Rates
from ..media.cdr import SECOND, pack_image
from ..ros.messages import box_of, time_of
from ..simulation.camera import HEIGHT, MATRIX, WIDTH, Camera, RenderedShot
from ..simulation.run import Answer
from ..simulation.scenes import corner
from ..simulation.world import RATE, World
from .client import Client, node_command, running

_STEP = SECOND // RATE
_CLICK_ERROR = 0.06  # of the box's side


class RosDriver:
    """`mover` is the node that moves the robot. The target is set on the first shot of each run."""

    def __init__(self, client: Client, mover: str, depth: bool) -> None:
        self._client, self._mover = client, mover
        self._start = self._now = 0  # by the nodes' clock, which goes on from run to run
        self._statuses: list[Any] = []
        self._commands: list[Rates] = []
        node = client.node
        node.create_subscription(TrackStatus, "tracker/status", self._statuses.append, 10)
        node.create_subscription(Twist, "cmd_vel", self._on_twist, 10)
        node.create_subscription(Float64MultiArray, "commands", self._on_rates, 10)
        self._clock = node.create_publisher(Clock, "clock", 1)
        self._click = node.create_publisher(Point, "tracker/click", 2)
        client.plug()
        self._depth = node.create_publisher(Image, "depth", 1) if depth else None
        self._info = node.create_publisher(CameraInfo, "camera_info", 1)
        self._warm_up()

    def answer(self, world: World, shot: RenderedShot, stamp: int, now: int) -> Answer:
        if stamp == 0:
            self._start = self._now + _STEP
            self._client.clear_target()
        status = self._show(shot, self._start + stamp, self._start + now)
        command = self._commands[-1]
        if stamp == 0:
            self._pick(world, shot)
            self._client.enable(True, self._mover)
        box = box_of(status)
        return Answer(status.state, status.confidence, box, status.bearing, status.range, command)

    def _pick(self, world: World, shot: RenderedShot) -> None:
        if not world.clicks:
            self._client.set_target(shot.box)
            return
        errors = np.random.default_rng(world.seed).normal(0, _CLICK_ERROR * shot.box.side, (2, 2))
        for x, y in (np.reshape(shot.box.edges, (2, 2)) + errors).tolist():
            self._click.publish(Point(x=x, y=y))
        self._client.spin(0.2)  # a click has no answer, and the next image must not overtake it

    def _on_twist(self, twist: Any) -> None:
        self._commands.append((twist.linear.x, twist.angular.z))

    def _on_rates(self, array: Any) -> None:
        self._commands.append((array.data[0], array.data[1]))

    def _show(self, shot: RenderedShot, stamp: int, now: int, patience: float | None = None) -> Any:
        """Gives the status, once the command has come too, or after `patience` seconds."""
        self._now = now
        self._statuses.clear()
        self._commands.clear()
        self._clock.publish(Clock(clock=time_of(now)))
        if self._depth is not None:
            self._depth.publish(pack_image(shot.depth, "16UC1", stamp))
        self._client.camera.publish(pack_image(shot.colour, "bgr8", stamp))
        self._client.wait("a status", lambda: self._statuses)
        if patience:
            self._client.spin(patience)
        else:
            self._client.wait("a command", lambda: self._commands)
        return self._statuses[0]

    def _warm_up(self) -> None:
        """Show one picture until every topic has carried something, however long DDS takes."""
        client, shot = self._client, Camera(corner(0)).shoot()
        client.greet_tracker()
        client.wait("the tracker's subscription", client.camera.get_subscription_count)
        client.enable(True, self._mover)
        client.set_target(shot.box)

        def is_ready() -> bool:
            self._info.publish(CameraInfo(width=WIDTH, height=HEIGHT, k=MATRIX))
            status = self._show(shot, self._now + _STEP, self._now + _STEP, patience=0.2)
            located = status.bearing if self._depth is None else status.range
            return bool(self._commands) and not math.isnan(located)

        client.wait("the nodes to find each other", is_ready)


@contextmanager
def start_driver(head: bool, depth: bool, tracker: Mapping[str, Any]) -> Iterator[RosDriver]:
    """Start the installed nodes, the tracker with these parameters, and a driver for them."""
    mover = "pan_tilt" if head else "follower"
    namespace = f"/simulation_of_{mover}"
    # The world waits for the nodes, so the mover's watch on the real clock has no meaning.
    settings = {"use_sim_time": True, "timeout": 600}
    extra = ["--log-level", "error", "-r", "/clock:=clock"]
    with (
        running(node_command("tracker", namespace, tracker) + extra) as process,
        running(node_command(mover, namespace, settings) + extra),
        closing(Client(process, namespace)) as client,
    ):
        yield RosDriver(client, mover, depth)
