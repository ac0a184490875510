"""What the tracking layer relies on, from every backend."""

import math
from itertools import islice

import pytest
from scenes import TARGET, scene, walk

from circulant_tracker_ros import Box
from circulant_tracker_ros.backends import BACKENDS
from circulant_tracker_ros.media.frame import as_frame

MOVED, TWIN = TARGET.moved(4, -3).scaled(1.06), Box(30, 150, 40, 48)
FRAME = as_frame(scene(MOVED, TWIN))
GUESSES = [TARGET, TWIN.moved(-5, 2).scaled(0.9), Box(250, 20, 60, 72), Box(-15, -15, 40, 48)]


@pytest.fixture(params=list(BACKENDS))
def started(request):
    """Makes backends that have just learnt the target."""
    if request.param == "cfnet":
        pytest.importorskip("torch", reason="cfnet needs torch")

    def make():
        entry = BACKENDS[request.param]
        backend = entry.create(entry.settings())
        backend.start(as_frame(scene(TARGET)), TARGET)
        return backend

    return make


def numbers(candidate):
    return [*candidate.box, candidate.peak, *(value for _, value in sorted(candidate.cues.items()))]


def best(backend, frame, guess):
    return next(backend.locate(frame, [guess])[0])


def run(backend, meddle=lambda frame: None):
    """The refined candidates along a walk. `meddle` is called before every other call."""
    last, results = None, []
    for frame in (as_frame(scene(box)) for box in walk(10)):
        meddle(frame)
        found = best(backend, frame, last.box if last else TARGET)
        meddle(frame)
        last = backend.refine(frame, found, last)
        meddle(frame)
        backend.learn(frame, last)
        results.append(last)
    return results


def test_a_batch_gives_what_single_windows_give(started):
    backend = started()
    for guess, peaks in zip(GUESSES, backend.locate(FRAME, GUESSES), strict=True):
        [alone] = backend.locate(FRAME, [guess])
        for one, other in zip(islice(peaks, 2), islice(alone, 2), strict=True):
            assert numbers(one) == pytest.approx(numbers(other), abs=1e-2)
    assert backend.locate(FRAME, []) == []


def test_a_windows_first_peak_is_the_target(started):
    first, *rest = islice(started().locate(FRAME, [TARGET])[0], 3)
    assert first.box.distance(MOVED) < 0.06
    assert all(other.peak < first.peak for other in rest)


def test_locate_and_refine_change_nothing(started):
    def meddle(frame):
        backend.refine(frame, best(backend, frame, GUESSES[2]), None)

    backend = started()
    assert list(map(numbers, run(backend, meddle))) == list(map(numbers, run(started())))


def test_a_model_for_another_target_leaves_this_one_alone(started):
    def meddle(frame):
        other.learn(frame, other.refine(frame, best(other, frame, TWIN), None))

    backend = started()
    (other := backend.another()).start(FRAME, GUESSES[2])
    assert list(map(numbers, run(backend, meddle))) == list(map(numbers, run(started())))


def test_a_fork_knows_the_target_and_learns_apart(started):
    backend, expected = started(), list(map(numbers, run(started())))
    assert list(map(numbers, run(backend.fork()))) == expected
    assert list(map(numbers, run(backend))) == expected


def test_candidates_can_be_drawn_and_refined_in_any_order_and_twice(started):
    def refined(order):
        windows = backend.locate(FRAME, GUESSES)
        found = {index: next(windows[index]) for index in order}
        return {index: numbers(backend.refine(FRAME, found[index], None)) for index in 2 * order}

    backend = started()
    assert refined([0, 1, 2, 3]) == refined([3, 1, 0, 2])


def test_refine_gives_the_same_after_any_number_of_frames(started):
    backend, results = started(), []
    for _ in range(4):
        results.append(numbers(backend.refine(FRAME, best(backend, FRAME, TARGET), None)))
    assert results == results[:1] * 4


def test_every_refined_candidate_has_exactly_the_declared_cues(started):
    backend, candidates = started(), []
    for frame in FRAME, as_frame(0 * scene()):
        for peaks in backend.locate(frame, GUESSES):
            candidates += [backend.refine(frame, each, None) for each in islice(peaks, 2)]
    for candidate in candidates + run(backend):
        assert sorted(candidate.cues) == sorted(backend.cues)
        assert all(map(math.isfinite, numbers(candidate)))
