"""The safety state machine, on a clock that the test moves. Both laws must obey it."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sightings import AHEAD, Bench

from circulant_tracker_ros import Box
from circulant_tracker_ros.guidance.control import Follow, FollowSettings
from circulant_tracker_ros.guidance.pan_tilt import Aim, PanTiltSettings
from circulant_tracker_ros.guidance.safety import LOOKING, SILENT, STOP, Supervisor
from circulant_tracker_ros.guidance.sighting import CameraView

ASIDE = AHEAD._replace(box=Box(0.2, 0.2, 0.1, 0.5))  # so that either robot keeps turning
LOST = ASIDE._replace(state="lost")
IDLE = ASIDE._replace(state="idle", target="")


@pytest.fixture(params=[(FollowSettings, Follow), (PanTiltSettings, Aim)], ids=["base", "head"])
def moving(request):
    def moving(first=ASIDE, **settings):
        bench = Bench(request.param[0](**settings), request.param[1])
        assert bench.hold(1, first)[-1].rates != STOP
        return bench

    return moving


def stopped(orders):
    return {order.rates for order in orders} == {STOP}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"state": "lost"}, "lost"),
        ({"confidence": 0.49}, "doubtful"),
        ({"confidence": math.nan}, "doubtful"),
        ({"age": 0.6}, "stale"),
        ({"age": -100.0}, "another clock"),
        ({"age": 90.0}, "another clock"),
        ({"box": Box(math.nan, 0, 0.1, 0.1)}, "no box"),
        ({"box": Box(0, 0, 0, 0.5)}, "no box"),
        ({"box": Box(0, 0, 0.2, math.inf)}, "no box"),
    ],
)
def test_a_cause_stops_it_on_that_image_and_it_goes_on_afterwards(moving, change, cause):
    bench = moving()
    orders = bench.hold(1, ASIDE._replace(**change))
    assert stopped(orders)
    assert cause in orders[0].activity
    assert bench.hold(0.2, ASIDE)[-1].rates != STOP


def test_it_sends_nothing_while_disabled(moving):
    bench = moving()
    assert bench.supervisor.disable().rates == STOP
    assert set(bench.hold(1, ASIDE)) == {None}
    assert bench.supervisor.watch(bench.now + 99) is None


@pytest.mark.parametrize("repeats", [False, True], ids=["silent", "one stamp"])
def test_the_watchdog_stops_it_after_the_timeout(moving, repeats):
    bench = moving()
    supervisor, now = bench.supervisor, bench.now
    if repeats:
        assert supervisor.see(ASIDE._replace(stamp=now - ASIDE.age), now + 0.15) is None
    assert supervisor.watch(now + 0.199) is None
    assert supervisor.watch(now + 0.201)[:2] == (STOP, SILENT)


@pytest.mark.parametrize("hz", [7, 30])
def test_a_frozen_picture_stops_it_until_the_picture_changes(moving, hz):
    bench = moving()
    bench.hz = hz
    orders = bench.hold(3, ASIDE, CameraView(repeated=True))
    assert stopped(orders[int(0.3 * hz) - 1 :])
    assert "frozen" in orders[-1].activity
    assert bench.hold(0.3, ASIDE)[-1].rates != STOP


def test_a_camera_that_sends_each_picture_twice_is_not_frozen(moving):
    bench = moving()
    assert STOP not in [bench.show(ASIDE, CameraView(repeated=odd % 2)).rates for odd in range(60)]


def test_two_cameras_stop_it(moving):
    order = moving().show(ASIDE, CameraView(mixed=True))
    assert order.rates == STOP
    assert "two cameras" in order.activity


@pytest.mark.parametrize(("seconds", "resumes"), [(1, True), (9.9, True), (10.3, False)])
@pytest.mark.parametrize("silent", [False, True], ids=["lost", "silent"])
def test_it_resumes_only_after_a_short_loss(moving, seconds, resumes, silent):
    bench = moving()
    if silent:
        bench.now += seconds
        bench.supervisor.watch(bench.now)
    else:
        bench.hold(seconds, LOST)
    assert stopped(bench.hold(1, ASIDE)) != resumes


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([(11, LOST)], "could not follow for over 10 s"),
        ([(0.1, IDLE)], "cleared"),
        ([], "changed"),  # as when a detector seeds a new target right after clear_target
    ],
)
def test_it_then_stays_stopped_until_it_is_enabled_again(moving, script, cause):
    bench, other = moving(), ASIDE._replace(target="another")
    for seconds, sighting in script:
        bench.hold(seconds, sighting)
    orders = bench.hold(20, other)
    assert stopped(orders)
    assert "until it is enabled again" in orders[-1].activity
    assert cause in orders[-1].activity
    assert bench.supervisor.watch(bench.now + 1) == orders[-1]
    bench.supervisor.enable(bench.now)
    assert bench.hold(0.2, other)[-1].rates != STOP


def test_the_first_target_needs_no_second_call_however_late(moving):
    bench = moving()
    bench.supervisor.disable()
    bench.supervisor.enable(bench.now)
    assert stopped(bench.hold(60, IDLE))
    assert bench.hold(0.2, ASIDE._replace(target="first"))[-1].rates != STOP


def test_nor_does_a_new_target_if_the_old_one_was_already_lost(moving):
    bench = moving()
    bench.hold(11, LOST)
    bench.supervisor.enable(bench.now)
    bench.hold(20, LOST)
    assert bench.hold(0.2, ASIDE._replace(target="another"))[-1].rates != STOP


def test_a_view_that_has_stopped_coming_stops_it(moving):
    bench = moving()
    for now in (bench.now + step / 30 for step in range(1, 9)):
        order = bench.supervisor.see(ASIDE._replace(stamp=now - ASIDE.age), now)
    assert order[:2] == (STOP, "stopped: the tracker's topic view has stopped")


def turns(bench, orders):
    """Each order's turn, and its other rate."""
    turn = isinstance(bench.supervisor.settings, FollowSettings)
    return [order.rates[turn] for order in orders], {order.rates[not turn] for order in orders}


@pytest.mark.parametrize(("x", "side"), [(-0.02, 1), (0.91, -1)])
@pytest.mark.parametrize(("angle", "seconds"), [(1.2, 3.0), (0.5, 3.0), (6.0, 1.0)])
def test_it_turns_on_the_spot_after_a_target_that_left_by_a_side(moving, x, side, angle, seconds):
    leaving = AHEAD._replace(box=Box(x, 0.2, 0.1, 0.5))
    bench = moving(leaving, look_angle=angle, look_time=seconds)
    orders = bench.hold(5, LOST)
    rates, other = turns(bench, orders)
    assert orders[0].activity == LOOKING
    assert other == {0}
    assert min(side * rate for rate in rates) == 0
    assert side * sum(rates) / bench.hz == pytest.approx(min(angle, seconds), abs=0.06)
    assert side * sum(rates) / bench.hz <= angle
    assert stopped(orders[round(seconds * bench.hz) + 1 :])


def test_that_turn_can_be_switched_off_and_any_fault_ends_it(moving):
    leaving = AHEAD._replace(box=Box(0, 0.2, 0.1, 0.5))
    assert stopped(moving(leaving, look_angle=0).hold(1, LOST))
    bench = moving(leaving)
    assert bench.show(LOST).activity == LOOKING
    assert stopped([bench.show(LOST._replace(age=5)), *bench.hold(1, LOST)])


@pytest.mark.parametrize("age", [0.6, 1.0, 1.1])
def test_stamps_that_are_early_by_a_constant_are_named_and_may_not_fall_behind(moving, age):
    bench = moving(early := ASIDE._replace(age=age))
    assert f"{age:.1f} s old" in bench.show(early).activity
    assert "stale" in bench.show(early._replace(age=age + 0.26)).activity


@pytest.mark.parametrize(("age", "settings"), [(1.3, {}), (0.6, {"max_stamp_offset": 0})])
def test_older_stamps_are_stale_from_the_start(age, settings):
    assert stopped(Bench(FollowSettings(**settings), Follow).hold(1, ASIDE._replace(age=age)))


odd = st.floats(-3, 3) | st.sampled_from([math.nan, math.inf, 1e300])
sightings = st.builds(
    ASIDE._replace,
    state=st.sampled_from(["tracking"] * 4 + ["lost"]),
    box=st.builds(Box, odd, odd, st.floats(1e-4, 3), st.floats(1e-4, 3)),
    bearing=odd,
    elevation=odd,
    distance=odd | st.floats(0, 1e3),
)


@pytest.mark.parametrize(
    ("settings", "law", "low", "high", "changes"),
    [
        (FollowSettings(), Follow, (-0.2, -1.5), (1.0, 1.5), (1.5, 6.0)),
        (PanTiltSettings(), Aim, (-1.5, -1.0), (1.5, 1.0), (8.0, 8.0)),
    ],
    ids=["base", "head"],
)
@given(st.lists(st.tuples(sightings, st.floats(0.2, 100)), min_size=10), st.floats(-0.1, 1))
def test_no_sightings_take_it_past_its_limits(settings, law, low, high, changes, steps, age):
    bench, before = Bench(settings, law), STOP
    for sighting, bench.hz in steps:
        rates = bench.show(sighting._replace(age=age)).rates
        for axis, rate in enumerate(rates):
            assert low[axis] <= rate <= high[axis]
            assert rate == 0 or abs(rate - before[axis]) <= changes[axis] / bench.hz + 1e-9
        before = rates


def test_it_knows_when_it_follows_without_ever_having_had_a_view():
    supervisor = Supervisor(FollowSettings(), Follow)
    supervisor.enable(0.0)
    assert not supervisor.viewless
    supervisor.see(AHEAD, 0.1)
    assert supervisor.viewless
    supervisor.show(CameraView())
    assert not supervisor.viewless
