"""Several targets in one camera's frames."""

from collections import Counter
from itertools import combinations

import cv2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import STRANGER, TARGET, Cast, Thing, on, scene, states, walk

from circulant_tracker_ros import Box, create_multi_tracker, create_tracker
from circulant_tracker_ros.backends.hybrid.spotter import Lookout
from circulant_tracker_ros.tracking.redetection import Redetector
from circulant_tracker_ros.tracking.track import Track

LEFT, RIGHT = Box(60, 90, 40, 48), Box(380, 96, 40, 48)


def test_one_target_is_tracked_as_a_tracker_would(backend):
    trackers, tracker = create_multi_tracker(backend), create_tracker(backend)
    first = trackers.add(scene(TARGET), TARGET)
    tracker.start(scene(TARGET), TARGET)
    for image in [*map(scene, walk(8)), scene(), scene()]:
        assert trackers.update(image) == {first: tracker.update(image)}


def test_targets_come_and_go_by_id(backend):
    trackers, other = create_multi_tracker(backend), Box(20, 20, 40, 48)
    assert trackers.update(scene(TARGET)) == {}
    first = trackers.add(scene(TARGET, other), TARGET)
    for box in walk(6):
        trackers.update(scene(box, other))
    second = trackers.add(scene(box, other), other)
    for step in range(6):
        estimates = trackers.update(scene(box, other.moved(2 * step, 0)))
    assert on(estimates[first], box)
    assert on(estimates[second], other.moved(10, 0))
    trackers.remove(first)
    assert list(trackers.update(scene(box, other))) == [second]
    assert trackers.add(scene(box), box) not in (first, second)
    with pytest.raises(ValueError, match=f"no target {first}; the ids are {second}, "):
        trackers.remove(first)


def test_the_33rd_target_and_bad_input_are_refused_and_change_nothing():
    boxes = [Box(40 * (index % 8) + 5, 60 * (index // 8) + 5, 30, 40) for index in range(32)]
    trackers, undisturbed, image = create_multi_tracker("csk"), create_multi_tracker("csk"), scene()
    for box in boxes:
        with pytest.raises(ValueError, match="outside"):
            trackers.add(image, box.moved(999, 0))
        assert trackers.add(image, box) == undisturbed.add(image, box)
    with pytest.raises(ValueError, match="32 targets, which is the limit"):
        trackers.add(image, TARGET)
    for detections in (
        "1,2,3,4",
        5,
        [1, 2, 3, 4],
        [(1, 2, 0, 4)],
        [(5, 5, 1e-200, 1e-200)],
        [(1e200, 0, 9, 9)],
        [TARGET] * 1001,
    ):
        with pytest.raises(ValueError, match=r"box|detection"):
            trackers.update(image, detections=detections)
    assert trackers.update(image) == undisturbed.update(image)


@pytest.mark.parametrize("most", [0, 33, 1.5, "2"])
def test_max_targets_is_checked(most):
    with pytest.raises(ValueError, match="max_targets"):
        create_multi_tracker("csk", max_targets=most)


def test_a_lost_target_does_not_take_a_twin_that_is_tracked():
    cast = Cast(Thing(LEFT), Thing(RIGHT))
    cast.hold(1, Thing(LEFT), Thing(RIGHT))
    for step in range(120):  # the twin walks to where the target was
        twin = Thing(RIGHT.toward(LEFT, min(step / 80, 1)))
        gone, kept = cast.show(twin).values()
        assert on(kept, twin.box)
        assert gone.state == "lost"


def test_a_new_box_wins_the_thing_that_it_is_on():
    cast = Cast(Thing(LEFT))
    new = cast.trackers.add(cast.picture([Thing(LEFT)]), LEFT.moved(2, 1), cast.time)
    for estimates in [cast.trackers.estimates, *cast.hold(1, Thing(LEFT))]:
        assert [key for key, each in estimates.items() if each.state == "tracking"] == [new]


@settings(max_examples=12)
@given(st.floats(-30, 30), st.floats(60, 200), st.booleans())
def test_no_two_ever_hold_one_thing(offset, speed, twins):
    def script(seconds):
        other = Thing(RIGHT.moved(-speed * seconds, offset))
        return Thing(LEFT.moved(speed * seconds, 0)), other if twins else other._replace(
            sprite=STRANGER
        )

    cast = Cast(*script(0))
    for estimates, _ in cast.play(300 / speed, script):
        boxes = [each.box for each in estimates.values() if each.state == "tracking"]
        assert all(one.iou(other) <= 0.5 for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("change", ["vanishes", "leaps"])
def test_a_further_target_rests_only_while_it_carries_on(change):
    def script(seconds):
        return Thing(LEFT), Thing(RIGHT.moved(-30 * seconds, 0), STRANGER)

    for frames in range(40, 43):  # at each point of a rest
        cast = Cast(*script(0))
        played = cast.play(frames / 30, script)
        assert all(each[2].box.iou(things[1].box) > 0.9 for each, things in played)
        assert sum(box.x < 100 for box in cast.backend.learnt) == frames
        assert sum(box.x > 100 for box in cast.backend.learnt) < frames * 0.6
        leapt = Thing(played[-1][1][1].box.moved(12, 12), STRANGER)
        estimate = cast.show(Thing(LEFT), *[leapt] * (change == "leaps"))[2]
        assert estimate.box == leapt.box if change == "leaps" else estimate.state == "lost"


@pytest.mark.parametrize(("hz", "runs"), [(60, 4), (30, 4), (15, 4), (7, 6), (5, 12)])
def test_a_rest_is_at_most_two_frames_and_never_long(hz, runs):
    things = Thing(LEFT), Thing(RIGHT, STRANGER)
    cast = Cast(*things, hz=hz, rest_time=0.15)
    cast.hold(1, *things)
    cast.backend.learnt.clear()
    cast.hold(12 / hz, *things)
    assert Counter(round(box.x) for box in cast.backend.learnt) == {LEFT.x: 12, RIGHT.x: runs}


def test_after_a_rest_the_backend_looks_where_the_target_last_matched(monkeypatch):
    def script(seconds):  # it turns round on every fourth frame
        steps = abs(round(30 * seconds) % 8 - 4)
        return Thing(LEFT), Thing(RIGHT.moved(-2 * steps, 0), STRANGER)

    cast, misses = Cast(*script(0)), []
    locate = cast.backend.locate

    def noted(frame, guesses, crowded=None):
        if crowded is not None and guesses[0].x > 100:
            misses.append(abs(guesses[0].x - cast.backend.things[1].box.x))
        return locate(frame, guesses)

    monkeypatch.setattr(cast.backend, "locate", noted)
    cast.play(2, script)
    assert 15 < len(misses) < 30
    assert max(misses) < 2 * 2  # two frames' motion


@pytest.mark.parametrize("frames", [9, 10, 11])  # at each point of a rest
def test_a_resting_target_follows_a_change_of_resolution(frames):
    boxes = Box(20, 90, 40, 48), Box(250, 150, 40, 48)
    image, trackers = scene(*boxes), create_multi_tracker("kcf")
    for box in boxes:
        trackers.add(image, box)
    for _ in range(frames):
        trackers.update(image)
    estimates = trackers.update(cv2.resize(image, None, fx=2, fy=2))
    assert all(map(on, estimates.values(), (box.stretched(2, 2) for box in boxes)))


def test_only_a_further_target_beside_another_goes_without_the_spotter(monkeypatch):
    boxes = Box(20, 90, 40, 48), Box(90, 90, 40, 48), Box(270, 170, 40, 48)
    image, trackers = scene(*boxes), create_multi_tracker(spotter_peak=1, rest_time=0)
    for box in boxes:
        trackers.add(image, box)
    trackers.update(image)
    looks, look = Counter(), Lookout.look
    monkeypatch.setattr(Lookout, "look", lambda *a: looks.update([a[0]]) or look(*a))
    for _ in range(30):
        estimates = trackers.update(image)
    assert all(map(on, estimates.values(), boxes))
    assert sorted(looks.values()) == [1, 30, 30]  # once, for its template


@pytest.mark.parametrize(("count", "at_once"), [(1, 1), (2, 2), (3, 3), (4, 2), (7, 3)])
def test_further_lost_targets_are_searched_for_in_turns(monkeypatch, count, at_once):
    things = [Thing(Box(10 + 68 * index, 90, 40, 48)) for index in range(count)]
    cast, swept = Cast(*things), []
    cast.hold(1, *things)
    cast.hold(0.3)
    sweep = Redetector.sweep
    monkeypatch.setattr(Redetector, "sweep", lambda *a: swept.append(a[0]) or sweep(*a))
    for _ in range(30):
        before = len(swept)
        cast.show()
        assert len(swept) - before <= at_once
    assert list(Counter(swept).values()) == [30] + [10] * (count - 1)
    estimates = cast.hold(0.5, things[0])[-1]
    assert on(estimates[1], things[0].box)
    estimates = cast.hold(1, things[0], things[-1])[-1]
    assert on(estimates[count], things[-1].box)


@pytest.mark.parametrize("tracked", [True, False])
def test_a_further_target_is_checked_more_often_beside_anything_but_a_peer(monkeypatch, tracked):
    far, here = Thing(Box(400, 20, 40, 48), STRANGER[::-1]), Thing(LEFT)
    beside = Thing(LEFT.moved(44, 0), STRANGER)
    peer = beside if tracked else Thing(LEFT.moved(-90, 0), STRANGER[:, ::-1])
    cast, things = Cast(far, here, peer), [far, here, beside, *([] if tracked else [peer])]
    cast.hold(1, *things)
    checked, conclude = Counter(), Track.conclude
    monkeypatch.setattr(Track, "conclude", lambda *a: checked.update([a[0]]) or conclude(*a))
    cast.hold(3, *things)
    checks = checked[cast.group.targets[2].loop.track]
    assert checks == pytest.approx(10 if tracked else 30, rel=0.2)


def test_a_further_target_is_checked_more_often_while_it_overlaps_a_peer(monkeypatch):
    things = Thing(RIGHT, STRANGER[::-1]), Thing(LEFT.moved(18, 0), STRANGER), Thing(LEFT)
    cast = Cast(*things)
    cast.hold(1, *things)
    checked, conclude = Counter(), Track.conclude
    monkeypatch.setattr(Track, "conclude", lambda *a: checked.update([a[0]]) or conclude(*a))
    assert on(cast.hold(3, *things)[-1][3], LEFT)
    assert checked[cast.group.targets[3].loop.track] == pytest.approx(30, rel=0.2)


def test_a_further_target_rests_beside_a_peer():
    things = Thing(RIGHT, STRANGER[::-1]), Thing(LEFT), Thing(LEFT.moved(44, 0), STRANGER)
    cast = Cast(*things)
    cast.hold(1, *things)
    cast.backend.learnt.clear()
    estimates = cast.hold(1, *things)[-1]
    assert all(on(each, thing.box) for each, thing in zip(estimates.values(), things, strict=True))
    assert sorted(Counter(round(box.x) for box in cast.backend.learnt).values()) == [10, 10, 30]


def test_a_further_lost_target_waits_its_turn_even_with_a_lead(monkeypatch):
    here, there = Thing(LEFT), Thing(RIGHT, STRANGER)
    cast, doubtful = Cast(here, there), there._replace(odds=-0.5)
    cast.hold(1, here, there)
    cast.hold(0.3, here, doubtful)
    checked, conclude = Counter(), Track.conclude
    monkeypatch.setattr(Track, "conclude", lambda *a: checked.update([a[0]]) or conclude(*a))
    assert states([each[2] for each in cast.hold(1, here, doubtful)]) == ["lost"]
    track = cast.group.targets[2].loop.track
    assert (track.belief.following, checked[track]) == (True, 10)
    assert on(cast.hold(0.5, here, there)[-1][2], there.box)


def test_two_that_cross_keep_their_ids():
    def script(seconds):
        return Thing(LEFT.moved(90 * seconds, 0)), Thing(RIGHT.moved(-90 * seconds, 0), STRANGER)

    played = Cast(*script(0)).play(3.3, script)
    estimates, things = played[-1]
    assert all(on(each, thing.box) for each, thing in zip(estimates.values(), things, strict=True))
    assert states([each[2] for each, _ in played]) == ["tracking"]  # the one in front
