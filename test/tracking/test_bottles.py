"""Three like bottles, each of which is lifted out of view and put back."""

from itertools import combinations

import cv2
import pytest
from scenes import follow

from circulant_tracker_ros import Box, create_multi_tracker, create_tracker
from circulant_tracker_ros.media.frame import as_frame
from circulant_tracker_ros.tracking.camera_motion import Vantage

STRIDE = 4


@pytest.fixture(scope="module")
def images(data):
    video, kept = cv2.VideoCapture(str(data / "clips/bottle-detection.mp4")), {}
    for index in range(1189):
        image = video.read()[1]
        if index % STRIDE == 0:
            kept[index] = image
    return kept


@pytest.mark.parametrize(
    ("x", "start", "gone", "back"),
    [
        (60, 120, range(224, 336), 460),
        (285, 440, range(544, 648), 800),
        (510, 880, range(964, 1036), 1160),
    ],
    ids=["left", "middle", "right"],
)
def test_no_other_bottle_is_taken_for_the_one_that_is_away(backend, images, x, start, gone, back):
    tracker, box = create_tracker(backend), Box(x, 105, 60, 205)
    tracker.start(images[start], box)
    for index in range(start + STRIDE, back + 1, STRIDE):
        estimate = tracker.update(images[index])
        assert estimate.state == "lost" or (index not in gone and abs(estimate.box.x - x) < 90)
    assert estimate.state == "tracking"
    assert estimate.box.distance(box) < 0.25


@pytest.mark.parametrize("check_time", [0.3, 0.37, 0.45])
def test_a_bottle_that_was_found_too_large_in_a_hand_is_found_once_it_stands(images, check_time):
    tracker, box = create_tracker("csk", check_time=check_time), Box(510, 105, 60, 205)
    tracker.start(images[880], box)
    last = follow(tracker, [images[index] for index in range(884, 1161, STRIDE)])[-1]
    assert last.state == "tracking"
    assert last.box.iou(box) > 0.6


@pytest.mark.parametrize("shift", [(2.4, 3), (-2.4, -3), (1.8, -4), (-1.8, 4)])
def test_a_known_bottle_does_not_become_the_target_when_the_exposure_changes(
    backend, images, shift
):
    tracker = create_tracker(backend)
    tracker.start(images[440], Box(285, 105, 60, 205).moved(*shift))
    for index in range(444, 720, STRIDE):
        estimate = tracker.update(images[index])
        assert estimate.state == "lost" or abs(estimate.box.x - 285) < 90


def test_two_bottles_that_are_lifted_together_are_no_move_of_the_camera(images):
    shift = Vantage(as_frame(images[508])).shift(as_frame(images[524]))
    assert shift == pytest.approx((0, 0), abs=3)


def test_no_two_tracks_ever_share_or_swap_a_bottle(images):
    trackers, places = create_multi_tracker(), (60, 285, 510)
    for x in places:
        trackers.add(images[120], Box(x, 105, 60, 205), 120 / 30)
    for index in range(120 + STRIDE, 1189, STRIDE):
        estimates = trackers.update(images[index], index / 30).values()
        boxes = [each.box for each in estimates if each.state == "tracking"]
        assert not any(one.iou(other) > 0.1 for one, other in combinations(boxes, 2))
        for each, x in zip(estimates, places, strict=True):
            assert each.state == "lost" or abs(each.box.x - x) < 130
    assert [each.box.x for each in estimates] == pytest.approx(places, abs=30)
