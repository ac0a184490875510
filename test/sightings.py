"""Scripted sightings for the supervisor, and a robot on a line that its orders move."""

import math
from collections import deque

from circulant_tracker_ros import Box
from circulant_tracker_ros.guidance.control import Follow, FollowSettings
from circulant_tracker_ros.guidance.safety import Supervisor
from circulant_tracker_ros.guidance.sighting import CameraView, Sighting

AHEAD = Sighting("tracking", "one", 0.9, stamp=0, age=0.1, box=Box(0.4, 0.25, 0.2, 0.5), shape=0.75)
PLAIN = CameraView()


class Bench:
    """An enabled supervisor, and its clock."""

    def __init__(self, settings, law):
        self.supervisor, self.now, self.hz = Supervisor(settings, law), 100.0, 30
        self.supervisor.enable(self.now)
        self.stamps = True

    def show(self, sighting, view=PLAIN):
        self.now += 1 / self.hz
        self.supervisor.show(view)
        stamp, age = (self.now - sighting.age, sighting.age) if self.stamps else (0.0, 0.0)
        return self.supervisor.see(sighting._replace(stamp=stamp, age=age), self.now)

    def hold(self, seconds, sighting, view=PLAIN):
        return [self.show(sighting, view) for _ in range(round(seconds * self.hz))]


def person(distance, source, width=0.5, bottom=0.0, top=1.7):
    """What a level camera, 0.8 m up, reports of a box from `bottom` to `top` metres on a person."""
    scale = 0.5 / distance
    box = Box(0.5 - width * scale / 2, 0.5 - (top - 0.8) * scale / 0.75, width * scale, 0)
    box = box._replace(height=(top - bottom) * scale / 0.75)
    reported = {"depth": distance, "height": distance * 1.7 / (top - bottom), "size": math.nan}
    view = CameraView(range_from_height=source == "height", feet=(0.8 - bottom) / distance)
    return AHEAD._replace(box=box, distance=reported[source]), view


def approach(
    see, distance=3.0, seconds=15, walk=0.0, delay=0.1, facing=1, every=1, bench=None, **settings
):
    """Drive at a target. `see` takes the time and the distance. Gives the distances and orders.

    The camera has 30 Hz over `every`.
    """
    bench, distances, orders = bench or Bench(FollowSettings(**settings), Follow), [], []
    bench.hz = 30 / every
    past, speed = deque([distance] * (round(delay * 30) + 1), round(delay * 30) + 1), 0.0
    for step in range(seconds * 30):
        if step % every == 0:
            sighting, view = see(step / 30, past[0])
            orders.append(bench.show(sighting._replace(age=delay), view))
        distance += (walk - facing * speed) / 30
        speed += 0.34 * (orders[-1].rates[0] - speed)  # a lag of 80 ms
        past.append(distance)
        distances.append(distance)
    return distances, orders
