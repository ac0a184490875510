import shlex

import pytest
from click.testing import CliRunner
from scenes import TARGET, scene

from circulant_tracker_ros import create_tracker
from circulant_tracker_ros.backends.calibrations import onnx_calibration
from circulant_tracker_ros.backends.hybrid.refiner import SHIPPED
from circulant_tracker_ros.cli.main import main

torch = pytest.importorskip("torch", reason="training needs torch")

from circulant_tracker_ros.training import descent  # noqa: E402


def train(clips, out, *options):
    arguments = "train-hybrid", clips, "--out", out, "--things", 16, "--batch", 8, "--steps", 4
    return CliRunner().invoke(main, list(map(str, (*arguments, "--device", "cpu", *options))))


@pytest.fixture(scope="module")
def adapted(clips, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "my run"
    result = train(clips, out)
    assert result.exit_code == 0, result.output
    return out, shlex.split(result.output.rpartition("Track with: ")[2])


def test_it_names_a_refiner_that_tracks_with_a_calibration_of_its_own(adapted):
    out, options = adapted
    assert options == ["--refiner", str(out / "refiner.onnx")]
    tracker = create_tracker(refiner=options[1])
    tracker.start(scene(TARGET), TARGET)
    box, confidence, _ = tracker.update(scene(TARGET.moved(4, 2)))
    assert box.iou(TARGET.moved(4, 2)) > 0.8
    assert confidence > 0.8


def test_three_clips_move_the_calibration_only_a_little(adapted):
    own, shipped = (
        onnx_calibration(path)["presence"] for path in (adapted[0] / "refiner.onnx", SHIPPED)
    )
    assert own != shipped
    assert own == pytest.approx(dict.fromkeys(own, 0) | shipped, rel=0.1, abs=0.3)


def test_a_stopped_run_resumes_to_the_same_network(clips, adapted, tmp_path, monkeypatch):
    save = descent._Descent.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(descent, "CHECK_EVERY", 2)
        patch.setattr(descent._Descent, "save", save_and_stop)
        assert train(clips, tmp_path).exit_code == 130
    resumed = train(clips, tmp_path)
    assert "2/4" in resumed.output
    assert "0/4" not in resumed.output
    assert (tmp_path / "refiner.onnx").read_bytes() == (adapted[0] / "refiner.onnx").read_bytes()


def test_a_folder_with_another_run_is_refused(clips, adapted):
    assert "differs in seed" in train(clips, adapted[0], "--seed", 1).output


def test_afresh_it_trains_a_spotter_and_an_embedder_too(clips, photos, backbone, tmp_path):
    options = "--afresh", "--footage-share", 0, "--pictures", photos, "--backbone", backbone
    result = train(clips, tmp_path, *options)
    assert result.exit_code == 0, result.output
    networks = {name: str(tmp_path / f"{name}.onnx") for name in ("refiner", "spotter", "embedder")}
    assert f"--embedder {networks['embedder']}" in result.output
    tracker = create_tracker(recover=False, **networks)
    tracker.start(scene(TARGET), TARGET)
    assert tracker.update(scene(TARGET.moved(4, 2))).box.iou(TARGET.moved(4, 2)) > 0.6


def test_missing_pictures_are_named_and_leave_the_folder_free(clips, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    out = tmp_path / "run"
    assert f"no pictures or videos in {empty}" in train(clips, out, "--pictures", empty).output
    assert "have to come from --pictures" in train(clips, out, "--footage-share", 0).output
    assert not out.exists()


def test_a_wrong_backbone_is_named_and_leaves_the_folder_free(clips, tmp_path):
    result = train(clips, tmp_path, "--afresh", "--backbone", "none.safetensors")
    assert "cannot read the backbone none.safetensors" in result.output
    assert not any(tmp_path.iterdir())
