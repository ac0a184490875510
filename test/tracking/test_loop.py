"""What the loop decides, given a scripted backend."""

import math

import numpy as np
import pytest
from scenes import (
    AS_SCRIPTED,
    NOTHING,
    SPRITE,
    STRANGER,
    TARGET,
    ScriptedBackend,
    Stage,
    Thing,
    on,
    states,
)

from circulant_tracker_ros import Box
from circulant_tracker_ros.media.frame import as_frame
from circulant_tracker_ros.media.synthetic import texture

HERE = Thing(TARGET)
FAR = Thing(Box(400, 160, 40, 48))
BARS = {"follow_bar": -2.0, "learn_bar": 0.0, "report_bar": 2.0, "sure_bar": 3.5}


def settled(*things, **options):
    stage = Stage(*things, **options)
    stage.hold(1.5, *(things or [HERE]))
    return stage


@pytest.mark.parametrize(
    ("odds", "learnt", "state"),
    [(3, True, "tracking"), (1, True, "lost"), (-1, False, "lost")],
)
def test_following_learning_and_reporting_have_their_own_bars(odds, learnt, state):
    stage = settled(check_time=0, break_time=60, **BARS)
    stage.hold(0.2, HERE._replace(odds=odds))
    stage.backend.learnt.clear()
    for estimate, [thing] in stage.play(0.2, lambda t: [Thing(TARGET.moved(30 * t, 0), odds=odds)]):
        assert estimate.state == state
        assert estimate.box == pytest.approx(thing.box)
        assert state == "tracking" or estimate.confidence <= 0.5
    assert not stage.tracker.searching
    assert bool(stage.backend.learnt) == learnt


def test_below_the_bar_to_follow_the_search_begins():
    stage = settled(check_time=0, break_time=60, **BARS)
    assert stage.hold(0.2, HERE._replace(odds=-3))[-1].state == "lost"
    assert stage.tracker.searching


def test_a_bar_to_learn_can_lie_above_the_bar_to_report():
    stage = settled(check_time=0, **BARS | {"report_bar": 0.0, "learn_bar": 2.0})
    stage.backend.learnt.clear()
    assert states(stage.hold(0.3, HERE._replace(odds=1))) == ["tracking"]
    assert not stage.backend.learnt


@pytest.mark.parametrize(
    "things",
    [[], [Thing(TARGET, STRANGER)], [HERE._replace(odds=-3, peak=0.3)]],
    ids=["nothing", "a stranger", "a poor match"],
)
def test_nothing_is_learnt_while_the_target_is_gone(things):
    stage = settled()
    stage.backend.learnt.clear()
    assert states(stage.hold(0.5) + stage.hold(2, *things)) == ["lost"]
    assert not stage.backend.learnt


def test_nothing_is_learnt_between_a_declared_loss_and_the_proof():
    stage = settled()
    stage.tracker.lose()
    stage.backend.learnt.clear()
    assert stage.show(HERE).state == "lost"
    assert not stage.backend.learnt


@pytest.mark.parametrize("sprite", [STRANGER, HERE.sprite], ids=["stranger", "twin"])
@pytest.mark.parametrize("speed", [30, 60])
def test_nothing_is_learnt_while_a_distractor_overlaps(sprite, speed):
    stage, learnt_at = settled(HERE, Thing(TARGET.moved(60, 12), sprite)), []
    for frame in range(120 * 30 // speed):
        other = Thing(TARGET.moved(60 - speed * frame / 30, 12), sprite)
        stage.backend.learnt.clear()
        last = stage.show(other, HERE)
        learnt_at += [other.box.iou(TARGET) for _ in stage.backend.learnt]
    assert max(learnt_at) < 0.4
    assert on(last, TARGET)


@pytest.mark.parametrize("hz", [2, 7, 30])
@pytest.mark.parametrize("thing", [HERE, FAR], ids=["near", "far"])
def test_one_frame_never_ends_a_search(hz, thing):
    stage = settled(hz=hz)
    stage.hold(1)
    for _ in range(6):
        stage.tracker.suggest(thing.box)
        assert states([stage.show(thing), stage.show()]) == ["lost"]
    assert on(stage.hold(3, thing)[-1], thing.box)


@pytest.mark.parametrize("seconds", [1, 600])
@pytest.mark.parametrize("box", [TARGET, FAR.box], ids=["near", "far"])
def test_after_a_break_a_stranger_with_a_perfect_peak_is_refused(seconds, box):
    stage = settled()
    stage.hz = 30 / seconds
    stage.hold(seconds)
    stage.hz = 30
    for _ in range(90):
        stage.tracker.suggest(box)
        assert stage.show(Thing(box, STRANGER)).state == "lost"
    back = Box(260, 30, 40, 48)
    assert on(stage.hold(1, Thing(box, STRANGER), Thing(back))[-1], back)


@pytest.mark.parametrize("seconds", [1, 600])
def test_a_stranger_is_refused_after_a_gap_in_the_stamps(seconds):
    stage = settled()
    stage.time += seconds
    assert states(stage.hold(2, Thing(TARGET, STRANGER))) == ["lost"]


@pytest.mark.parametrize("hz", [7, 30])
@pytest.mark.parametrize("side", [-1, 1])
def test_twins_that_meet_wait_and_part_give_lost_and_not_the_wrong_one(hz, side):
    """The pictures are the same whichever goes left, so to report either is a guess."""
    stage = settled(HERE, Thing(TARGET.moved(60, 0)), hz=hz)
    stage.play(1.5, lambda t: [HERE, Thing(TARGET.moved(max(60 - 40 * t, 0), 0))])
    stage.hold(1, HERE, HERE)
    parting = stage.play(2, lambda t: [Thing(TARGET.moved(s * 40 * t, 0)) for s in (side, -side)])
    apart = [estimate for estimate, (one, other) in parting if not one.box.iou(other.box)]
    assert states(apart) == ["lost"]


@pytest.mark.parametrize("hz", [7, 30])
@pytest.mark.parametrize("offset", [0, 15])
@pytest.mark.parametrize("speed", [30, 60])
def test_twins_that_cross_at_a_steady_speed_keep_their_identities(hz, offset, speed):
    def pair(seconds):
        x = speed * seconds - 100
        return Thing(Box(220 + x, 90, 40, 48)), Thing(Box(220 - x, 90 + offset, 40, 48))

    run = Stage(*pair(0), hz=hz).play(200 / speed, pair)
    for estimate, (target, twin) in run:
        assert estimate.state == "lost" or on(estimate, target.box) or twin.box.iou(target.box)
    hidden_seconds = 0 if offset else 40 / speed
    assert on(estimate, target.box) or (hidden_seconds > 1 and estimate.state == "lost")


def test_a_twin_that_has_left_does_not_wander_onto_the_target_along_peaks_on_background():
    twin = TARGET.moved(55, 0)
    stage = settled(HERE, Thing(twin))
    stage.hold(0.5, Thing(twin))
    stage.play(6, lambda t: [Thing(twin.moved(-min(14 * t, 55), 0), None, NOTHING, 0.4)])
    assert on(stage.hold(1.5, HERE)[-1], TARGET)


def test_a_twin_that_is_plainly_there_does_not_hide_a_target_that_barely_passes():
    twin, back = Thing(TARGET.moved(55, 0), odds=12), Thing(Box(30, 160, 40, 48), odds=2.5)
    stage = settled(HERE, twin)
    refused = stage.hold(1, twin)[-1]
    assert (refused.state, refused.box) == ("lost", twin.box)
    assert on(stage.hold(2, twin, back)[-1], back.box)


@pytest.mark.parametrize(("unlike", "state"), [(0, "lost"), (0.3, "tracking"), (0.6, "tracking")])
def test_a_clear_match_returns_in_the_place_of_anything_but_a_twin(unlike, state):
    sprite = (1 - unlike) * SPRITE + unlike * texture(64, 64, seed=3, grain=7)
    other = Thing(TARGET.moved(55, 0), sprite.astype(np.uint8))
    stage = settled(HERE, other)
    stage.play(3, lambda t: [Thing(TARGET.moved(-60 * t, 0)), other])
    assert stage.hold(1.5, Thing(other.box))[-1].state == state


class Swelling(ScriptedBackend):
    """Its refinement takes in a neighbour that touches the box."""

    def refine(self, frame, candidate, last):
        edges = np.array([t.box.edges for t in self.things if t.box.iou(candidate.box.scaled(1.1))])
        box = (
            Box.between(*edges[:, :2].min(axis=0), *edges[:, 2:].max(axis=0))
            if len(edges)
            else None
        )
        return super().refine(frame, candidate, last)._replace(box=box or candidate.box)


def test_a_box_does_not_swell_onto_a_distractor_that_comes_alongside():
    def script(seconds):
        return [Thing(TARGET.moved(max(70 - 30 * seconds, 40), 0), STRANGER), HERE]

    stage = settled(*reversed(script(0)), backend=Swelling())
    for estimate, _ in stage.play(1.3, script):
        assert estimate.box.width < 1.3 * TARGET.width


@pytest.mark.parametrize("beside", [[], [Thing(TARGET.moved(75, 0), STRANGER)]])
def test_the_box_keeps_up_with_a_target_that_comes_nearer(beside):
    stage = settled(HERE, *beside)
    for estimate, things in stage.play(2, lambda t: [*beside, Thing(TARGET.scaled(1.4**t))]):
        assert estimate.state == "tracking"
        assert estimate.box.side == pytest.approx(things[-1].box.side, rel=0.1)


def test_a_scene_takes_the_same_seconds_at_7_hz_and_at_30_hz():
    def script(seconds):
        return [] if 2 < seconds < 3 else [Thing(TARGET.moved(50 * seconds, 0))]

    def lost_span(hz):
        estimates = [estimate for estimate, _ in Stage(hz=hz).play(5, script)]
        assert states(estimates) == ["tracking", "lost", "tracking"]
        lost = [(index + 1) / hz for index, each in enumerate(estimates) if each.state == "lost"]
        return lost[0], lost[-1]

    assert lost_span(7) == pytest.approx(lost_span(30), abs=2 / 7)


def test_doubt_turns_to_a_search_in_the_same_seconds_at_7_hz_and_at_30_hz():
    def seconds_of_doubt(hz):
        stage = settled(hz=hz, check_time=0, break_time=3, **BARS)
        start = stage.time
        while not stage.tracker.searching and stage.time < start + 10:
            stage.show(HERE._replace(odds=-1))
        return stage.time - start

    assert 0.5 < seconds_of_doubt(30) < 5
    assert seconds_of_doubt(7) == pytest.approx(seconds_of_doubt(30), abs=2 / 7)


@pytest.mark.parametrize("hz", [1, 7, 30, 200])
@pytest.mark.parametrize(("absence", "state"), [(12, "tracking"), (23, "lost")])
def test_search_frames_counts_frames_at_any_rate(hz, absence, state):
    stage = settled(hz=hz, search_frames=20)
    stage.hold(absence / hz)
    assert stage.hold(40 / hz, HERE)[-1].state == state


def test_a_search_without_a_limit_goes_on():
    stage = settled(search_frames=0)
    stage.hold(3)
    assert on(stage.hold(1, FAR)[-1], FAR.box)


@pytest.mark.parametrize("limit", [0, 1, 2, 3, 20])
@pytest.mark.parametrize("hz", [7, 30, 200])
def test_one_right_suggestion_is_enough_after_giving_up(limit, hz):
    stage = settled(hz=hz, search_frames=limit)
    stage.hold(30 / hz)
    stage.tracker.suggest(FAR.box.moved(4, -3))
    assert on(stage.hold(30 / hz, FAR)[-1], FAR.box)


def test_a_wrong_suggestion_does_not_renew_a_search_that_has_given_up():
    stage = settled(search_frames=20)
    stage.hold(1)
    stage.tracker.suggest(FAR.box)
    assert states(stage.hold(0.5) + stage.hold(1, HERE)) == ["lost"]


def test_a_wrong_suggestion_in_every_frame_does_not_stop_the_search():
    stage, stranger = settled(), Thing(Box(30, 170, 40, 48), STRANGER)
    stage.hold(1)
    for _ in range(60):
        stage.tracker.suggest(stranger.box)
        last = stage.show(stranger, FAR)
    assert on(last, FAR.box)


def test_a_search_that_has_given_up_is_not_searching():
    stage = settled(search_frames=5)
    stage.hold(1)
    assert not stage.tracker.searching


def test_a_suggestion_is_examined_after_a_declared_loss():
    stage = settled()
    stage.tracker.lose()
    stage.tracker.suggest(FAR.box)
    estimates = stage.hold(0.2, FAR)
    assert estimates[0].state == "lost"
    assert on(estimates[-1], FAR.box)


def test_a_suggestion_is_ignored_while_tracking():
    stage = settled()
    stage.tracker.suggest(FAR.box)
    assert all(on(estimate, TARGET) for estimate in stage.hold(0.5, HERE, FAR))


def test_without_recovery_every_frame_is_learnt_and_reported():
    stage = settled(recover=False)
    stage.backend.learnt.clear()
    stage.tracker.lose()
    stage.tracker.suggest(FAR.box)
    estimates = stage.hold(1, FAR)
    assert states(estimates) == ["tracking"]
    assert estimates[-1].confidence < 0.01
    assert stage.backend.learnt == [TARGET] * 30
    assert not stage.tracker.searching


@pytest.mark.parametrize(
    "stamp",
    [math.nan, math.inf, "12.4", True, [1.0], 10**400],
    ids=["nan", "inf", "text", "bool", "list", "huge"],
)
def test_a_bad_stamp_is_refused_and_leaves_the_track_as_it_was(stamp):
    def script(seconds):
        return [Thing(TARGET.moved(40 * seconds, 0))] if seconds < 0.5 else []

    stage, undisturbed = settled(), settled()
    image = stage.picture([FAR])[:200]
    with pytest.raises(ValueError, match="stamp"):
        stage.tracker.update(image, stamp=stamp)
    with pytest.raises(ValueError, match="stamp"):
        stage.tracker.start(image, TARGET, stamp=stamp)
    assert [e for e, _ in stage.play(1, script)] == [e for e, _ in undisturbed.play(1, script)]


@pytest.mark.parametrize("stamps", [[None, 0, 0, 0], [5, 4, 3, None], [1e18, -1e308, 1e308, 1e-9]])
def test_odd_stamps_do_not_end_the_track(stamps):
    stage = settled()
    for stamp in stamps:
        estimate = stage.tracker.update(stage.picture([HERE]), stamp=stamp)
        assert estimate.box == pytest.approx(TARGET)
        assert 0 <= estimate.confidence <= 1
    assert on(stage.hold(0.3, HERE)[-1], TARGET)


@pytest.mark.parametrize(("broken", "learnt"), [(False, True), (True, False)])
def test_a_poorly_framed_view_from_just_before_a_break_is_not_learnt(broken, learnt):
    stage = settled(calibration=AS_SCRIPTED._replace(fit={"bias": 2.0}))
    changed = Thing(TARGET, HERE.sprite // 8 * 7 + STRANGER // 8)
    identity = stage.tracker._loop.track.identity
    view = identity.view(as_frame(stage.picture([changed])), TARGET)
    before = identity.compare(view).distance
    stage.hold(0.6, changed)
    stage.hold(2, *([] if broken else [HERE]))
    assert (identity.compare(view).distance < before / 2) == learnt
