import csv
import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from circulant_tracker_ros import Box, Estimate, State, create_tracker
from circulant_tracker_ros.evaluation import runner
from circulant_tracker_ros.evaluation.contenders import Contender, contender, parse_tracker
from circulant_tracker_ros.evaluation.runner import compare, evaluate
from circulant_tracker_ros.evaluation.sequences import Sequence, find_sequences
from circulant_tracker_ros.evaluation.summary import summarize
from circulant_tracker_ros.media.synthetic import footage


def generated(frames, name="generated"):
    images, boxes = zip(*footage(frames, (160, 120), (30, 30)), strict=True)
    return Sequence(name, np.array(boxes), np.zeros(frames, bool), partial(iter, images))


def test_batches_and_company_do_not_change_a_track(monkeypatch):
    monkeypatch.setattr(runner, "BATCH_FRAMES", 4)
    sequence = generated(21)
    first, *images = list(sequence.frames())[::2]
    tracker = create_tracker("csk")
    alone = [tracker.start(first, sequence.boxes[0], 0.0).box]
    alone += [tracker.update(image, step / 15).box for step, image in enumerate(images, 1)]
    results = compare([contender("csk:kernel=linear"), contender("csk")], [sequence], stride=2)
    (result,) = results["csk"]
    np.testing.assert_array_equal(result.boxes, alone)
    assert result.frames.tolist() == list(range(0, 21, 2))
    assert result.scores.auc > 0.8
    assert np.flatnonzero(np.isnan(result.seconds)).tolist() == [0, 1, 4, 8]


def test_processes_give_the_same_results_in_the_same_order():
    sequences = [generated(22, "short"), generated(24, "long")]
    here, there = (evaluate("csk", sequences, "temporal", jobs=jobs) for jobs in (0, 2))
    assert [result.sequence for result in there] == ["short", "long"]
    assert len(there[0].frames) == 22 + 21 + 20
    for one, other in zip(here, there, strict=True):
        np.testing.assert_allclose(one.boxes, other.boxes, atol=1e-3)


def test_times_and_calibration_of_scripted_trackers():
    now = [0.0]

    class Scripted:
        """Stays put, and reports every other frame as lost."""

        def __init__(self, seconds):
            self.seconds, self.lost = seconds, False

        def start(self, image, box, stamp):
            self.box = Box(*box)

        def update(self, image, stamp):
            self.lost = not self.lost
            now[0] += 0.5 if self.lost else self.seconds
            if self.lost:
                return Estimate(self.box.moved(99, 0), 0.2, State.LOST)
            return Estimate(self.box, 1.0, State.TRACKING)

    trackers = [Contender(n, partial(Scripted, s)) for n, s in (("ours", 1e-3), ("cv-kcf", 8e-3))]
    ours = summarize(compare(trackers, [generated(5)], clock=lambda: now[0]))["ours"]
    assert (ours["ms"], ours["p99_ms"], ours["lost_ms"]) == pytest.approx((1, 1, 500))
    assert ours["speed_ratio"] == pytest.approx({"cv-kcf": 8})
    assert ours["calibration"][0] == {"confidence": 0.2, "on_target": 0, "frames": 2}
    assert ours["confident"] == 0.5
    assert math.isnan(ours["absence_reported"])


def test_a_tracker_is_told_the_footages_time_whatever_the_stride():
    stamps = []

    class Listener:
        def start(self, image, box, stamp):
            stamps.append(stamp)

        def update(self, image, stamp):
            stamps.append(stamp)
            return Estimate(Box(0, 0, 1, 1), 0.0, State.LOST)

    sequence = replace(generated(9), rate=4.0)
    sequence.boxes[0] = np.nan
    evaluate(Contender("listener", Listener), [sequence], stride=3)
    assert stamps == [0.25, 1.0, 1.75]


@pytest.mark.parametrize(("wrong", "strayed"), [(9, 0), (10, 0.5)])
def test_each_start_strays_by_itself(wrong, strayed):
    sequence = generated(wrong + 1)

    class Stray:
        """From a box too far left it is wrong in every frame, and else in all but the first."""

        def start(self, image, box, stamp):
            self.reports = box.x < sequence.boxes[0, 0]

        def update(self, image, stamp):
            state, self.reports = State.TRACKING if self.reports else State.LOST, True
            return Estimate(Box(0, 0, 1, 1), 1.0, state)

    (result,) = evaluate(Contender("stray", Stray), [sequence], starts=4)
    assert len(result.frames) == 4 * (wrong + 1)
    assert result.scores.strayed == strayed


def test_a_tracker_is_named_with_settings():
    assert parse_tracker("CSK: recover=False, kernel=linear,learning-rate=.1,") == (
        "csk",
        {"recover": False, "kernel": "linear", "learning_rate": 0.1},
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cks", "one of csk.*cv-nano"),
        ("csk:linear", "name=value"),
        ("csk:kernal=linear", "no setting 'kernal'"),
        ("csk:recover=maybe", "true or false"),
        ("csk:cells=many", "finite number"),
        ("cv-kcf:cells=3", "takes no settings"),
        ("cv-nano", "cv-nano needs"),
    ],
)
def test_a_wrong_tracker_is_refused_before_the_run(text, cause):
    with pytest.raises(ValueError, match=cause):
        contender(text)


def test_a_peer_scores_as_it_did_elsewhere(data):
    try:
        peer = contender("cv-mosse")
    except ValueError as error:
        pytest.skip(str(error))
    (result,) = evaluate(peer, find_sequences(data / "absence", only=["06_car"]))
    with (data / "opencv.tsv").open() as file:
        rows = csv.reader(file, delimiter="\t")
        row = next(row for row in rows if row[1:3] == ["cv-mosse", "06_car"])
    assert result.scores[:5] == pytest.approx([float(cell) for cell in row[3:]], abs=0.02)


def test_a_peer_without_a_score_has_no_confidence():
    try:
        peer = contender("cv-kcf")
    except ValueError as error:
        pytest.skip(str(error))
    (result,) = evaluate(peer, [generated(4)])
    assert result.scores.auc > 0.5
    assert np.isnan(result.confidence).all()
