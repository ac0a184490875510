"""A calibration has to suit its backend, and a user's file has to be one."""

import json

import pytest
from scenes import TARGET, ScriptedBackend, Stage, Thing, follow, on, scene

from circulant_tracker_ros import create_tracker
from circulant_tracker_ros.tracking.calibration import Calibration

SETTING = "confidence_calibration"
GOOD = {"presence": {"bias": 4.0}, "fit": {"bias": 0.0}}


def from_file(path):
    return create_tracker("csk", **{SETTING: str(path)})


def test_a_cue_that_the_backend_lacks_is_refused_by_name():
    with pytest.raises(ValueError, match="spare"):
        Stage(backend=ScriptedBackend(("odds",)), calibration=Calibration({"spare": 1.0}, {}))


def test_the_order_of_the_cues_makes_no_difference():
    def confidences(*cues):
        weights = {cue: {"odds": 0.7, "spare": 0.2}[cue] for cue in sorted(cues)}
        stage = Stage(backend=ScriptedBackend(cues), calibration=Calibration(weights, weights))
        return [estimate.confidence for estimate in stage.hold(1, Thing(TARGET))]

    assert confidences("odds", "spare") == pytest.approx(confidences("spare", "odds"))
    assert confidences("odds", "spare")[-1] < confidences("odds")[-1]


def test_a_file_replaces_the_backends_own_calibration(tmp_path):
    (path := tmp_path / "fitted.json").write_text(json.dumps({"csk": GOOD}))
    tracker = from_file(path)
    tracker.start(scene(TARGET), TARGET)
    last = follow(tracker, [scene(TARGET)] * 15)[-1]
    assert on(last, TARGET)
    assert last.confidence == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (b"\xff\xfe\x00", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        ([1, 2], "no entry for csk"),
        ({"kcf": GOOD}, "no entry for csk"),
        ({"csk": 3}, "presence"),
        ({"csk": {"presence": {}}}, "fit"),
        ({"csk": GOOD | {"fit": [1.0, 2.0]}}, "fit"),
        ({"csk": GOOD | {"fit": {"bias": "1"}}}, "finite"),
        ({"csk": GOOD | {"fit": {"bias": float("nan")}}}, "finite"),
        ({"csk": GOOD | {"fit": {"bias": 10**400}}}, "finite"),
        ({"csk": GOOD | {"fit": {"sharpness": 1.0}}}, "sharpness"),
    ],
    ids=lambda value: f"{value!s:.24}",
)
def test_a_bad_file_is_refused_when_the_tracker_is_created(tmp_path, content, message):
    path = tmp_path / "weights.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(ValueError, match=message):
        from_file(path)


@pytest.mark.parametrize("name", ["missing.json", ""], ids=["missing", "folder"])
def test_a_file_that_cannot_be_read_is_named(tmp_path, name):
    with pytest.raises(ValueError, match=f"cannot read .*{tmp_path.name}"):
        from_file(tmp_path / name)
