"""The simulated world and its scores, without ROS."""

import math
from itertools import islice, pairwise

import numpy as np
import pytest

from circulant_tracker_ros import Box
from circulant_tracker_ros.guidance.lens import Lens
from circulant_tracker_ros.guidance.safety import STOP
from circulant_tracker_ros.media.cdr import SECOND
from circulant_tracker_ros.simulation.camera import HEIGHT, MATRIX, WIDTH, Camera
from circulant_tracker_ros.simulation.run import Answer, RunScorer, drive
from circulant_tracker_ros.simulation.scenes import SCENES, TOP_SPEED, corner
from circulant_tracker_ros.simulation.world import RATE, Pose, Thing, World


def driver_of(command, bearing_error=0.0, range_ratio=1.0):
    def driver(shot, _stamp, _now):
        bearing, distance = shot.bearing + bearing_error, shot.range * range_ratio
        return Answer("tracking", 1.0, shot.box, bearing, distance, command)

    return driver


@pytest.mark.parametrize("seed", range(5))
def test_the_walker_reaches_its_top_speed_and_ends_at_rest(seed):
    world, route = corner(seed), []
    while world.step < world.steps:
        route.append(world.walker)
        world.advance(STOP)
    speeds = [RATE * a.distance(b) for a, b in pairwise(route)]
    assert max(speeds) == pytest.approx(TOP_SPEED, abs=0.01)
    assert speeds[-1] < 0.01


def test_the_picture_and_the_depth_agree_with_the_truth():
    world = corner(3)
    world.robot = Pose(-0.5, 0.2, 0.4)
    shot = Camera(world).shoot()
    [ray] = Lens(MATRIX, Box(0, 0, WIDTH, HEIGHT)).rays([shot.box.center], (WIDTH, HEIGHT))
    assert shot.bearing == pytest.approx(ray.bearing)
    x, y = map(round, shot.box.center)
    chest = shot.depth[y - 25 : y, x - 5 : x + 5]
    assert np.median(chest[chest > 0]) / 1000 * ray.length == pytest.approx(shot.range, rel=0.01)
    assert 0.05 < np.mean(shot.depth == 0) < 0.25
    assert shot.visible > 0.95

    world.others = [Thing("pillar", Pose(*np.mean([world.robot, world.walker], axis=0)), (0.5, 2))]
    assert Camera(world).shoot().visible == 0


def test_images_reach_the_driver_late():
    world, ages = corner(0), []

    def driver(shot, stamp, now):
        ages.append((now - stamp) / SECOND)
        return driver_of((0.0, 1.0))(shot, stamp, now)

    shots = [shot for shot, _ in islice(drive(world, driver, delay=0.1), 5)]
    assert ages == pytest.approx([0.1] * 5)
    assert world.robot.heading > 0
    assert shots[0].box == shots[-1].box  # the turn is not yet in sight


def test_scores_show_a_robot_that_runs_into_the_walker_and_a_wrong_position():
    world = corner(0)
    scorer = RunScorer(world, distance=1.5)
    driver = driver_of((3.0, 0.0), math.radians(5), 1.1)
    for shot, answer in islice(drive(world, driver, 0.1), RATE):
        scorer.add(shot, answer)
    scores = scorer.scores()
    assert not scores.followed
    assert scores.nearest < 0.4
    assert (scores.bearing_error, scores.range_error_p95) == pytest.approx((5, 0.1))


def test_scores_show_a_robot_that_drives_after_a_stranger_and_over_a_box():
    stranger, box = Thing("walker", Pose(4, 1), outfit=1), Thing("box", Pose(1, 0), (0.3, 0.2))
    world = World(0, Thing("walker", Pose(4, -1)).walk(1.5), [stranger, box])
    scorer = RunScorer(world, distance=1.5)

    def driver(shot, _stamp, _now):
        return Answer("tracking", 1.0, shot.strangers[0], 0.0, 4.0, (1.0, 0.0))

    for shot, answer in drive(world, driver, 0.1):
        scorer.add(shot, answer)
    assert scorer.scores().strayed == pytest.approx(world.robot.x, abs=0.05)
    assert scorer.scores().clearance < 0


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("seed", range(3))
def test_every_scene_begins_with_the_target_in_full_view(scene, seed):
    assert Camera(SCENES[scene](seed)).shoot().visible > 0.95
