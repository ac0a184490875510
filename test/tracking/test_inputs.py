"""What users hand a tracker, for every backend."""

import gc
import math
import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import TARGET, follow, on, scene, settled, walk

from circulant_tracker_ros import Box, State, create_tracker
from circulant_tracker_ros.tracking.settings import TrackSettings
from circulant_tracker_ros.tracking.tracker import create_parts, tracker_specs

PATH = walk(12)
IMAGES = [scene(box) for box in PATH]


def track(backend, box=TARGET, tracker=None):
    tracker = tracker or create_tracker(backend)
    return [tracker.start(IMAGES[0], box), *follow(tracker, IMAGES[1:])]


def test_a_moving_target_is_followed_closely_and_surely(backend):
    for estimate, truth in zip(track(backend), PATH, strict=True):
        assert estimate.state is State.TRACKING
        assert estimate.box.iou(truth) > 0.8
        assert 0.7 < estimate.confidence <= 1
        assert {type(value) for value in (*estimate.box, estimate.confidence)} == {float}


@pytest.mark.parametrize(
    ("box", "message"),
    [
        ((10, 10, 0, 20), "width is 0"),
        ((10, 10, 20, -5), "height is -5"),
        ((math.nan, 10, 20, 20), "x is nan"),
        ((10, 10, math.inf, 20), "width is inf"),
        ((400, 10, 20, 20), "400,10,20,20 lies outside the 320x240"),
        ((-20, 10, 20, 20), "outside"),
        ((0.4, 0.3, 0.2, 0.2), "give pixels"),
    ],
)
def test_a_bad_box_is_refused_and_the_track_goes_on(backend, box, message):
    tracker = create_tracker(backend)
    tracker.start(IMAGES[0], TARGET)
    with pytest.raises(ValueError, match=message):
        tracker.start(IMAGES[5], box)
    with pytest.raises(ValueError, match="got NoneType"):
        tracker.update(None)
    assert follow(tracker, IMAGES[1:]) == track(backend)[1:]


@pytest.mark.parametrize(
    "box",
    [
        (-15, 50, 40, 48),
        (280, 192, 40, 48),
        (100, 60, 3, 90),
        (60, 100, 200, 3),
        (150, 100, 4, 4),
        (0, 0, 320, 240),
    ],
)
def test_an_awkward_box_is_tracked(backend, box):
    tracker, image = create_tracker(backend), scene(box)
    tracker.start(image, box)
    last = follow(tracker, [image] * 10)[-1]
    assert last.state == "tracking"
    assert last.box.iou(Box(*box)) > 0.4


@pytest.mark.parametrize("box", [(-1e6, -1e6, 3e6, 3e6), (310, 230, 100, 100)])
def test_a_box_far_past_the_image_is_cut_to_it(backend, box):
    first = create_tracker(backend).start(IMAGES[0], box)
    assert first.box == Box(*box).clipped(Box(0, 0, 320, 240))


@pytest.mark.parametrize("kind", [list, np.array, np.float32, np.int16])
def test_the_type_of_the_box_makes_no_difference(backend, kind):
    assert track(backend, kind(TARGET)) == track(backend)


def test_update_before_start_says_so(backend):
    with pytest.raises(ValueError, match="call start"):
        create_tracker(backend).update(IMAGES[0])


def test_a_used_tracker_starts_as_a_fresh_one(backend):
    used = settled(backend, Box(30, 30, 70, 25))
    follow(used, [scene()] * 3)
    assert track(backend, tracker=used) == track(backend)


def test_two_trackers_share_nothing_and_leave_the_images_alone(backend):
    before = [image.copy() for image in IMAGES]
    one, other = create_tracker(backend), create_tracker(backend)
    estimates = [one.start(IMAGES[0], TARGET)]
    other.start(IMAGES[0], (20, 20, 40, 48))
    for image in IMAGES[1:]:
        other.update(image)
        estimates.append(one.update(image))
    assert estimates == track(backend)
    assert np.array_equal(before, IMAGES)


def test_a_reused_image_buffer_makes_no_difference(backend):
    tracker, buffer = create_tracker(backend), IMAGES[0].copy()
    estimates = [tracker.start(buffer, TARGET)]
    for image in IMAGES[1:]:
        buffer[:] = image
        estimates.append(tracker.update(buffer))
    assert estimates == track(backend)


@pytest.mark.parametrize("factor", [0.5, 2])
def test_the_box_follows_a_change_of_resolution(backend, factor):
    image = cv2.resize(scene(TARGET), None, fx=factor, fy=factor)
    for estimate in follow(settled(backend), [image] * 3):
        assert on(estimate, TARGET.stretched(factor, factor))


def test_a_new_resolution_with_another_view_gives_no_sure_wrong_box(backend):
    elsewhere = Box(400, 60, 40, 48)
    for estimate in follow(settled(backend), [scene(elsewhere, size=(640, 360))] * 10):
        assert estimate.state == "lost" or on(estimate, elsewhere)


@pytest.mark.parametrize("rate", [0.9, 1.1])
@pytest.mark.parametrize("recover", [True, False])
def test_the_size_stays_between_a_few_pixels_and_the_image(backend, rate, recover):
    images = (scene(TARGET.scaled(rate**index)) for index in range(45))
    for estimate in follow(settled(backend, recover=recover), images):
        assert 3 <= estimate.box.width <= 320
        assert 3 <= estimate.box.height <= 240


def test_memory_is_small_and_flat_over_frames_and_restarts(backend):
    def held():
        for _ in range(4):
            track(backend, tracker=tracker)
            follow(tracker, [scene()] * 3)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    create_tracker(backend)  # imports are not the tracker's memory
    tracemalloc.start()
    try:
        tracker = create_tracker(backend)
        early, late = held(), held()
    finally:
        tracemalloc.stop()
    assert late < min(early + 50_000, 20e6)


EVENTS = st.one_of(
    st.builds(Box, st.floats(-60, 330), st.floats(-60, 250), st.floats(1, 500), st.floats(1, 500)),
    st.sampled_from(
        [*IMAGES[::4], scene(), 0 * scene(), scene(size=(64, 48)), scene()[:1, :1], scene()[..., 0]]
    ),
)


@settings(max_examples=15)
@given(st.lists(EVENTS, max_size=12), st.booleans())
def test_any_run_of_events_gives_sane_estimates(backend, events, recover):
    tracker = create_tracker(backend, recover=recover)
    tracker.start(IMAGES[0], TARGET)
    for event in events:
        if isinstance(event, Box):
            tracker.suggest(event)
            if min(event.clipped(Box(0, 0, 320, 240))[2:]) >= 1:
                tracker.start(IMAGES[0], event)
            continue
        box, confidence, state = tracker.update(event)
        assert all(map(math.isfinite, box))
        assert box.shared_area(Box(0, 0, *event.shape[1::-1])) > 0
        assert 0 <= confidence <= 1
        assert recover or state == "tracking"
        assert state == "tracking" or confidence <= 0.5


def test_a_file_in_an_unknown_users_home_is_refused_by_name(backend):
    for name in {"confidence_calibration", "embedder", "refiner", "spotter", "weights"} & {
        *tracker_specs(backend)
    }:
        with pytest.raises(ValueError, match="~no-such-user"):
            create_tracker(backend, **{name: "~no-such-user/file"})


def test_the_loop_has_the_defaults_that_the_backend_lists(backend):
    listed = {name: spec.default for name, spec in tracker_specs(backend).items()}
    assert create_parts(backend, {})[2] == TrackSettings(**TrackSettings.own(listed))
    assert create_parts(backend, {"check_time": 0.1})[2].check_time == 0.1
