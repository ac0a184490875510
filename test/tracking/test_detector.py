"""A detector in the loop, given a scripted backend."""

import pytest
from scenes import STRANGER, TARGET, Cast, Thing, on, scene, states, walk

from circulant_tracker_ros import Box
from circulant_tracker_ros.media.frame import as_frame
from circulant_tracker_ros.tracking.detections import Detection, DetectorFrame, StampedFrame

HERE, FAR = Thing(TARGET), Thing(Box(400, 160, 40, 48))
BESIDE = Thing(Box(220, 90, 40, 48), STRANGER)


def watched(cast, seconds, things, seen, every=1):
    """The first target's estimates, with a detector that sees these things on some frames."""
    boxes = [each.box for each in seen]
    frames = range(round(seconds * cast.hz))
    return [cast.show(*things, detections=None if n % every else boxes)[1] for n in frames]


@pytest.mark.parametrize(("hz", "every"), [(30, 1), (30, 5), (7, 1), (30, 75)])
def test_a_target_that_the_detector_keeps_missing_is_lost_until_it_sees_it(hz, every):
    cast = Cast(HERE, hz=hz)
    period = every / hz
    missed = watched(cast, 1 + 5 * period, [HERE, BESIDE], [BESIDE], every)
    assert states(missed) == ["tracking", "lost"]
    assert on(missed[every], TARGET)
    assert on(watched(cast, period, [HERE, BESIDE], [HERE, BESIDE], every)[0], TARGET)


def test_a_neighbours_detection_that_overlaps_the_box_counts_as_a_miss():
    behind = Thing(TARGET.moved(20, 0), STRANGER)

    def last(seen):
        cast = Cast(HERE)
        watched(cast, 0.5, [HERE], [HERE])
        return watched(cast, 0.2, [behind, HERE], seen)[-1]

    assert last([behind]) == last([])
    assert last([]).confidence < last([HERE]).confidence


def test_a_refused_neighbours_detection_does_not_make_up_for_the_misses():
    behind = Thing(TARGET.moved(20, 0), STRANGER)
    cast = Cast(HERE)
    watched(cast, 0.5, [HERE], [HERE])
    missed = watched(cast, 2, [behind, HERE], [behind])
    assert states(missed) == ["tracking", "lost"]
    assert all(on(each, TARGET) for each in missed if each.state == "tracking")
    assert on(watched(cast, 0.2, [behind, HERE], [behind, HERE])[-1], TARGET)


def test_a_miss_now_and_then_does_no_harm():
    cast = Cast(HERE, hz=5)
    for seen in [[HERE], [], [], [HERE], [], [HERE]]:
        [estimate] = watched(cast, 0.2, [HERE], seen)
        assert on(estimate, TARGET)


def test_a_detector_that_has_stopped_no_longer_counts():
    cast = Cast(HERE)
    assert watched(cast, 1, [HERE], [])[-1].state == "lost"
    assert on(cast.hold(2.5, HERE)[-1][1], TARGET)


@pytest.mark.parametrize("setting", [{"miss_time": 0}, {"recover": False}])
def test_misses_can_be_switched_off(setting):
    assert states(watched(Cast(HERE, **setting), 2, [HERE], [])) == ["tracking"]


def test_between_detections_the_box_does_not_hop_to_a_neighbour_with_a_higher_peak(monkeypatch):
    slim = Thing(Box(150, 80, 20, 64))
    neighbour = Thing(slim.box.moved(21, 0), odds=3, peak=2)
    cast = Cast(slim)
    watched(cast, 1, [slim], [slim], every=5)
    peaks = cast.backend._peaks
    monkeypatch.setattr(
        cast.backend, "_peaks", lambda guess: iter(sorted(peaks(guess), key=lambda c: -c.peak))
    )
    for estimates in cast.hold(4 / 30, slim, neighbour):
        assert estimates[1].box == slim.box


def test_a_detection_corrects_the_box():
    taller = Thing(TARGET._replace(height=58))
    [estimate] = watched(Cast(HERE), 1 / 30, [HERE], [taller])
    assert estimate.box == pytest.approx(TARGET._replace(height=55))


@pytest.mark.parametrize(("first", "factor"), [(1.0, 0.72), (0.6, 1.0)], ids=["alike", "loose"])
def test_a_box_that_swells_around_its_detection_is_corrected_unless_it_began_so(first, factor):
    cast = Cast(HERE)
    watched(cast, 0.2, [HERE], [Thing(TARGET.scaled(first))])
    [estimate] = watched(cast, 1 / 30, [HERE], [Thing(TARGET.scaled(0.6))])
    assert estimate.box == pytest.approx(TARGET.scaled(factor))


def test_a_part_stays_a_part_and_is_found_again_by_the_whole():
    def whole(thing):
        return Thing(thing.box._replace(y=thing.box.y - 20, height=140))

    cast = Cast(HERE)
    assert all(each.box == TARGET for each in watched(cast, 1, [HERE], [whole(HERE)]))
    watched(cast, 1, [], [])
    assert on(watched(cast, 1 / 30, [FAR], [whole(FAR)])[0], FAR.box)


def test_detections_are_searched_first_and_not_taken_on_trust():
    cast = Cast(HERE)
    watched(cast, 1, [HERE], [HERE])
    watched(cast, 1, [], [])
    stranger = Thing(TARGET, STRANGER)
    assert states(watched(cast, 2, [stranger], [stranger])) == ["lost"]
    assert on(watched(cast, 1 / 30, [stranger, FAR], [stranger, FAR])[0], FAR.box)


def test_a_detected_twin_is_not_the_target_later():
    twin = Thing(Box(260, 90, 40, 48))
    cast = Cast(HERE, survey_time=600)
    watched(cast, 1, [HERE, twin], [HERE, twin])
    assert states(watched(cast, 3, [twin], [twin])[3:]) == ["lost"]


def test_only_with_max_targets_above_one_do_detections_start_tracks():
    things = HERE, BESIDE, FAR
    boxes = [each.box for each in things]
    for most, count in (1, 0), (2, 2), (32, 3):
        cast = Cast(max_targets=most)
        for _ in range(10):
            estimates = cast.show(*things, detections=boxes + boxes)
            assert [each.box for each in estimates.values()] == boxes[:count]
        assert list(estimates) == list(range(1, count + 1))


@pytest.mark.parametrize("known", [[HERE], []], ids=["a target", "a newcomer"])
@pytest.mark.parametrize(
    ("speeds", "kind", "earliest", "latest"),
    [
        pytest.param((20, 0), "", 0.6, 0.8, id="until that has passed"),
        pytest.param((0, 0), "", 1.5, 1.7, id="or stays"),
        pytest.param((20, 20), "", 1.5, 1.7, id="or goes along"),
        pytest.param((20, 0), "cup", 0, 0.1, id="unless it is of another class"),
    ],
)
def test_a_thing_behind_another_waits_for_its_track(known, speeds, kind, earliest, latest):
    boxes = TARGET, Box(TARGET.x + 5, TARGET.y - 8, 20, 24)
    cast, frames = Cast(*known, max_targets=2), 0
    while len(cast.group.targets) < 2 and frames < 90:
        frames += 1
        front, behind = (b.moved(s * frames / 30, 0) for b, s in zip(boxes, speeds, strict=True))
        seen = [Detection(front), Detection(behind, kind)][: 2 if frames % 10 else 1]
        picture = cast.picture([Thing(behind, STRANGER), Thing(front)])
        cast.group.update(picture, cast.time + frames / 30, DetectorFrame(seen, ("", "cup")))
    assert earliest < frames / 30 < latest
    assert all(map(on, cast.trackers.estimates.values(), (front, behind)))


def test_a_seeded_track_that_has_given_up_ends_and_a_users_stays():
    cast = Cast(HERE, max_targets=2, search_frames=10)
    assert list(cast.show(HERE, BESIDE, detections=[TARGET, BESIDE.box])) == [1, 2]
    assert list(cast.hold(1)[-1]) == [1]


def test_a_track_that_began_on_a_sliver_grows_to_the_whole():
    sliver, cast = Thing(TARGET._replace(width=14)), Cast(max_targets=2)
    cast.show(sliver, detections=[sliver.box])
    assert cast.show(sliver, detections=[TARGET])[1].box.iou(TARGET) > 0.7


def test_a_target_that_returns_unrecognised_gets_its_id_back():
    cast = Cast(HERE, max_targets=4)
    watched(cast, 1, [HERE], [HERE])
    watched(cast, 1, [], [])
    veiled = FAR._replace(sprite=STRANGER)
    assert on(cast.show(veiled, detections=[FAR.box])[2], FAR.box)
    watched(cast, 0.3, [FAR], [FAR])
    assert list(cast.trackers.estimates) == [1]
    assert on(cast.trackers.estimates[1], FAR.box)


def test_a_returning_target_ends_no_track_of_another_class():
    cast, bicycle = Cast(HERE, max_targets=4), Thing(FAR.box.moved(0, 25), STRANGER)

    def show(frames, *seen):
        things = [thing for thing, _ in seen]
        found = DetectorFrame([Detection(thing.box, kind) for thing, kind in seen], ("", "bicycle"))
        for _ in range(frames):
            cast.group.update(cast.picture(things), None, found)

    show(30, (HERE, ""))
    show(30)
    show(5, (bicycle, "bicycle"))
    lost, young = cast.group.targets.values()
    assert not young.may_be(lost)
    young.kind = ""
    assert young.may_be(lost)


def test_a_late_box_that_was_lost_on_the_way_takes_nothing():
    cast, gone = Cast(HERE), Thing(TARGET.moved(45, 0), STRANGER)
    later = [StampedFrame(as_frame(cast.picture([HERE])), 100 + n / 30) for n in range(1, 4)]
    cast.group.add(scene(TARGET), gone.box, 100, later)
    assert on(cast.show(HERE)[1], TARGET)


def test_undated_boxes_are_matched_where_the_camera_has_no_stamps():
    boxes = walk(80, Box(10, 60, 40, 48), (4, 0))
    cast = Cast(Thing(boxes[0]))
    for step, box in enumerate(boxes):
        report = DetectorFrame([Detection(boxes[max(step - 15, 0)])], ("",), 0.0, dated=False)
        cast.group.update(cast.picture([Thing(box)]), 0.0, report)
        assert on(cast.trackers.estimates[1], box)


def test_a_long_lost_seeded_track_makes_room():
    cast, newcomer = Cast(HERE, max_targets=2), Thing(FAR.box, STRANGER[::-1, :, ::-1].copy())
    cast.show(HERE, BESIDE, detections=[TARGET, BESIDE.box])
    ids = [list(cast.show(HERE, newcomer, detections=[TARGET, FAR.box])) for _ in range(45)]
    assert (ids[15], ids[-1]) == ([1, 2], [1, 3])


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("delay", [1, 12])
def test_late_boxes_bear_a_fast_target_out_and_start_no_second_track_on_it(delay, dated):
    def script(step):
        return Thing(Box(10 + 4 * step, 60, 40, 48)), Thing(
            Box(430 - 3 * step, 150, 40, 48), STRANGER
        )

    cast, frames = Cast(script(0)[0], max_targets=4), []
    for step in range(90):
        frames.append(StampedFrame(as_frame(cast.picture(script(step))), 100 + step / 30))
        report = None
        if step > delay and step % 3 == 0:
            seen = [Detection(each.box) for each in script(step - delay)]
            since = frames[-1 - delay : -1] if dated else frames[-2:-1]
            report = DetectorFrame(seen[: 1 + dated], ("",), since[0].stamp, dated, since)
        cast.group.update(*frames[-1], report)
        assert cast.trackers.estimates[1].box.iou(script(step)[0].box) > 0.99
        assert cast.trackers.estimates[1].state == "tracking"
    assert len(cast.trackers.estimates) == 1 + dated


@pytest.mark.parametrize(("seen", "state"), [(0, "tracking"), (2, "tracking"), (5, "lost")])
def test_a_track_of_no_known_class_is_missed_only_once_the_detector_has_seen_it(seen, state):
    cast = Cast(HERE)
    cast.group.targets[1].kind = None
    for step in range(40):
        report = DetectorFrame([Detection(TARGET, "dog")] * (step < seen), ("dog",))
        cast.group.update(cast.picture([HERE]), None, report)
    assert cast.trackers.estimates[1].state == state
