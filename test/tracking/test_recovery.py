"""Loss and re-detection."""

import numpy as np
import pytest
from scenes import SPRITE, TARGET, background, follow, on, scene, settled, states, walk

from circulant_tracker_ros import Box, create_tracker
from circulant_tracker_ros.media.synthetic import paste, texture

DARK_NOISE = np.random.default_rng(0).integers(4, 12, (240, 320, 3), np.uint8)
FACTORS = 0.65, 0.8, 1.2, 1.5


@pytest.mark.parametrize(
    "image",
    [0 * scene(), 0 * scene() + 255, 0 * scene() + np.uint8((0, 0, 200)), DARK_NOISE, scene()],
    ids=["black", "white", "red", "covered", "gone"],
)
def test_nothing_to_see_is_lost_at_once_and_the_model_is_unharmed(backend, image):
    tracker = settled(backend)
    blind = follow(tracker, [image] * 30)
    assert states(blind) == ["lost"]
    assert max(estimate.confidence for estimate in blind) < 0.3
    back = follow(tracker, [scene(TARGET)] * 20)
    assert on(back[-1], TARGET)
    assert back[-1].confidence > 0.7


def test_a_frozen_picture_is_tracked_without_drift(backend):
    last = follow(settled(backend), [scene(TARGET)] * 150)[-1]
    assert last.state == "tracking"
    assert last.box.iou(TARGET) > 0.75


def test_without_recovery_a_loss_is_never_reported(backend):
    estimates = follow(settled(backend, recover=False), [0 * scene()] * 3)
    assert states(estimates) == ["tracking"]
    assert estimates[-1].confidence < 0.01


def test_a_target_that_leaves_by_an_edge_is_lost_and_found_without_flicker(backend):
    out = walk(55, step=(4, 0))
    estimates = follow(settled(backend), map(scene, [*out, *[out[-1]] * 10, *out[::-1]]))
    assert states(estimates) == ["tracking", "lost", "tracking"]
    assert states(estimates[48:70]) == ["lost"]
    assert on(estimates[-1], TARGET)


def test_an_occluder_does_not_take_the_track_away(backend):
    tracker, cover, estimates = settled(backend), texture(64, 64, seed=7, grain=12), []
    for x in range(60, 330, 3):
        image = scene(TARGET)
        paste(image, cover, Box(x, 80, 64, 70))
        estimates.append(tracker.update(image))
        if x <= TARGET.x and x + 64 >= TARGET.x + TARGET.width:
            assert estimates[-1].state == "lost"
    assert on(estimates[-1], TARGET)


@pytest.mark.parametrize("absence", [3, 7, 16])
@pytest.mark.parametrize("place", [(0, 0), (1216, 656), (1100, 30), (333, 500), (700, 300)])
def test_the_default_finds_a_64_px_target_anywhere_in_720p_within_10_frames(place, absence):
    size, back = (1280, 720), Box(*place, 64, 64)
    tracker = settled("hybrid", Box(200, 200, 64, 64), size=size)
    assert states(follow(tracker, [scene(size=size)] * absence)) == ["lost"]
    assert on(follow(tracker, [scene(back, size=size)] * 10)[-1], back)


@pytest.mark.parametrize("absence", [5, 6], ids=["odd", "even"])
@pytest.mark.parametrize("factor", FACTORS)
def test_a_target_that_returns_at_another_size_is_found_at_that_size(backend, factor, absence):
    tracker, back = settled(backend), Box(30, 140, 40, 48).scaled(factor)
    follow(tracker, [scene()] * absence)
    last = follow(tracker, [scene(back)] * 15)[-1]
    assert on(last, back)
    assert last.box.side == pytest.approx(back.side, rel=0.15)


@pytest.mark.parametrize(
    ("last_side", "factor", "corner", "absence"),
    [
        (50, 1.0, (1230, 670), 3),
        (50, 1.0, (0, 0), 12),
        (77, 0.65, (1100, 30), 4),
        (77, 0.65, (333, 600), 13),
        (63, 0.8, (1200, 400), 7),
        (42, 1.2, (700, 660), 2),
        (42, 1.2, (1150, 100), 9),
        (34, 1.5, (20, 640), 5),
        (34, 1.5, (1000, 500), 10),
        (120, 1.5, (900, 300), 6),
    ],
    ids=str,
)
def test_50_px_are_found_anywhere_in_720p_in_half_a_second(
    backend, last_side, factor, corner, absence
):
    size, back = (1280, 720), Box(*corner, factor * last_side, factor * last_side)
    tracker = settled(backend, Box(200, 200, last_side, last_side), size=size)
    assert states(follow(tracker, [scene(size=size)] * absence)) == ["lost"]
    assert on(follow(tracker, [scene(back, size=size)] * 15)[-1], back)


@pytest.mark.parametrize("dx", [48, 130])
def test_a_twin_that_stands_by_is_not_taken_and_the_target_still_is(backend, dx):
    twin, back = TARGET.moved(dx, 5), Box(30, 160, 40, 48)
    tracker = settled(backend, others=[twin])
    assert states(follow(tracker, [scene(twin)] * 30)) == ["lost"]
    assert on(follow(tracker, [scene(twin, back)] * 50)[-1], back)


def test_a_twin_that_walks_to_where_the_target_vanished_is_not_taken(backend):
    path = walk(45, TARGET.moved(90, 0), (-2, 0))
    tracker = settled(backend, others=path[:1])
    assert states(follow(tracker, map(scene, path))) == ["lost"]


def test_a_twin_that_passes_is_not_taken(backend):
    path = walk(60, TARGET.moved(-110, 35), (4, 0))
    estimates = follow(settled(backend, others=path[:1]), (scene(twin, TARGET) for twin in path))
    assert all(on(estimate, TARGET) for estimate in estimates)


def test_a_pan_wider_than_the_search_window_does_not_end_the_track(backend):
    world, target = background(1200, 360).copy(), Box(560, 150, 28, 32)
    paste(world, SPRITE, target)
    tracker = create_tracker(backend)
    tracker.start(world[:, 300:940], target.moved(-300, 0))
    for left in [300] * 7 + [200, 100, 210, 330, 450, 450]:
        assert on(tracker.update(world[:, left : left + 640]), target.moved(-left, 0))


def test_the_search_gives_up_when_told_to(backend):
    tracker = settled(backend, search_frames=5)
    follow(tracker, [scene()] * 6)
    estimates = follow(tracker, [scene(TARGET)] * 10)
    assert states(estimates) == ["lost"]
    assert estimates[-1].confidence == 0


def test_a_suggestion_speeds_the_search_but_is_not_trusted(backend):
    size, back = (1920, 1080), Box(1800, 1000, 40, 48)
    tracker, image = settled(backend, size=size), scene(back, size=size)
    follow(tracker, [scene(size=size)] * 2)
    for _ in range(4):
        tracker.suggest(back.moved(-300, 0))
        assert tracker.update(scene(size=size)).state == "lost"
    for _ in range(8):
        tracker.suggest(back.moved(3, -2))
        estimate = tracker.update(image)
    assert on(estimate, back)


def test_a_suggestion_works_after_giving_up_and_a_pan(backend):
    world = background(1200, 360)
    tracker, image = create_tracker(backend, search_frames=3), world[:, :640].copy()
    paste(image, SPRITE, TARGET)
    tracker.start(image, TARGET)
    follow(tracker, [image] * 10 + [world[:, :640]] * 6)
    back, image = Box(400, 200, 40, 48), world[:, 100:740].copy()
    paste(image, SPRITE, back)
    for _ in range(5):
        tracker.suggest(back)
        estimate = tracker.update(image)
    assert on(estimate, back)


def test_a_target_declared_lost_has_to_prove_itself(backend):
    tracker = settled(backend)
    tracker.lose()
    assert states(follow(tracker, [scene(TARGET)] * 4)) == ["lost", "tracking"]
