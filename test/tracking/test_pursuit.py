"""A lost target's box is moved by a copy of the backend, and a search with no lead checks less."""

import cv2
import numpy as np
import pytest
from scenes import SPRITE, STRANGER, TARGET, Cast, Stage, Thing, on, scene, settled, states, walk

from circulant_tracker_ros import Box
from circulant_tracker_ros.tracking.redetection import Redetector
from circulant_tracker_ros.tracking.track import Track

HERE, FAR = Thing(TARGET), Thing(Box(400, 160, 40, 48))
CHANGED = Thing(TARGET, STRANGER, odds=-3)


def pursuing(**settings):
    stage = Stage(pursue=True, **settings)
    stage.hold(1.5, HERE)
    stage.hold(0.5, CHANGED._replace(peak=0.5))
    return stage


def counted(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(0) or method(*given))
    return calls


def test_only_the_copy_learns_and_its_box_is_not_reported():
    stage = pursuing()
    [copy] = stage.backend.forks
    stage.backend.learnt.clear()
    run = stage.play(1, lambda t: [CHANGED._replace(box=TARGET.moved(40 * t, 0).scaled(1 + t / 2))])
    assert states(estimate for estimate, _ in run) == ["lost"]
    assert run[-1][0].box == pytest.approx(run[-1][1][0].box)
    assert copy.learnt[-30:] == [estimate.box for estimate, _ in run]
    assert not stage.backend.learnt


@pytest.mark.parametrize("search_time", [0, 0.07])
def test_the_target_is_found_elsewhere_and_the_next_loss_has_a_new_copy(search_time):
    stage = pursuing(search_time=search_time)
    assert on(stage.hold(1.5, CHANGED, FAR)[-1], FAR.box)
    assert FAR.box not in stage.backend.forks[0].learnt
    stage.hold(0.5, CHANGED._replace(box=FAR.box, peak=0.5))
    assert stage.backend.forks[1].learnt[-1] == FAR.box


@pytest.mark.parametrize("end", [Stage.show, lambda stage: stage.tracker.lose()])
def test_a_pursuit_that_has_ended_is_not_taken_up_again(end):
    stage = pursuing()
    end(stage)
    [copy] = stage.backend.forks
    copy.learnt.clear()
    stage.hold(1, CHANGED)
    assert (stage.backend.forks, copy.learnt) == ([copy], [])


def test_there_is_no_pursuit_while_a_detector_looks():
    cast = Cast(HERE, pursue=True)
    for thing in 45 * [HERE] + 30 * [CHANGED]:
        estimates = cast.show(thing, detections=[TARGET] if thing is HERE else [])
    assert estimates[1].state == "lost"
    assert not cast.backend.forks


@pytest.mark.parametrize("things", [[], [CHANGED]], ids=["nothing", "pursuit"])
@pytest.mark.parametrize(("hz", "checks"), [(30, 10), (10, 30)])
def test_a_search_checks_less_often_but_scans_as_many_tiles(monkeypatch, things, hz, checks):
    stage = pursuing(search_time=0.07, hz=hz)
    stage.hold(1, *things)
    concluded = counted(monkeypatch, Track, "conclude")
    swept = counted(monkeypatch, Redetector, "sweep")
    stage.hold(30 / hz, *things)
    assert (len(concluded), len(swept)) == (checks, 30)


@pytest.mark.parametrize("things", [[], [CHANGED]], ids=["nothing", "pursuit"])
def test_the_frames_between_checks_count_towards_search_frames(things):
    stage = pursuing(search_time=0.07, search_frames=40)
    stage.hold(20 / 30, *things)
    assert stage.tracker.searching
    stage.hold(20 / 30, *things)
    assert not stage.tracker.searching


@pytest.mark.parametrize("phase", range(3))
def test_a_suggestion_does_not_wait_for_the_next_check(phase):
    stage = pursuing(search_time=0.07)
    stage.hold(1 + phase / 30)
    stage.tracker.suggest(FAR.box)
    assert stage.show(FAR).box == pytest.approx(FAR.box)


def test_the_default_keeps_its_box_on_a_target_that_becomes_unrecognisable():
    tracker, other = settled("hybrid"), np.rot90(STRANGER[..., ::-1]).copy()
    for step, box in enumerate(walk(80, step=(1.5, 1))):
        share = min(step / 30, 1)
        last = tracker.update(
            scene(box, sprite=cv2.addWeighted(SPRITE, 1 - share, other, share, 0))
        )
    assert last.state == "lost"
    assert last.box.iou(box) > 0.8
