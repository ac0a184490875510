import numpy as np
import pytest
from click.testing import CliRunner
from scenes import TARGET, scene

from circulant_tracker_ros import Box, create_tracker
from circulant_tracker_ros.backends.hybrid import view
from circulant_tracker_ros.cli.main import main
from circulant_tracker_ros.correlation import colour

torch = pytest.importorskip("torch", reason="training needs torch")

from circulant_tracker_ros.training.refiner import inputs  # noqa: E402


def test_hybrid_runs_what_the_command_trains(photos, tmp_path):
    out = tmp_path / "refiner.onnx"
    arguments = "train-open-refiner", photos, "--things", 16, "--batch", 8, "--steps", 3
    result = CliRunner().invoke(main, [*map(str, arguments), "--out", str(out)])
    assert result.exit_code == 0, result.output
    tracker = create_tracker(refiner=str(out), recover=False)
    tracker.start(scene(TARGET), TARGET)
    assert tracker.update(scene(TARGET.moved(4, 2))).box.iou(TARGET.moved(4, 2)) > 0.6


def test_training_shows_the_network_what_tracking_does():
    crop, box = scene(TARGET)[80:144, 128:192], Box(12, 8, 32, 40)
    boxes = torch.tensor([[*box.center, box.width / 2, box.height / 2]]) / 32
    boxes[:, :2] -= 1
    truth = view.View(crop)
    bgr = torch.from_numpy(crop).permute(2, 0, 1)[None].float()
    pixels, bins = inputs.viewed(bgr, inputs.chroma_levels())
    # OpenCV rounds the brightness before it takes the chroma, so a few pixels differ by a level.
    assert np.abs(pixels[0].numpy() - truth.pixels()).mean() < 0.02
    assert np.mean(bins[0].numpy() == truth.bins) > 0.9
    bins = torch.from_numpy(truth.bins.astype(np.int64))[None]
    chance = inputs.target_chance(inputs.histograms(bins, boxes), bins)[0, 0].numpy()
    expected = colour.target_chance(colour.histograms(truth.bins, box)).take(truth.bins)
    assert chance == pytest.approx(expected, abs=1e-5)
    assert inputs.cell_places(boxes)[0].numpy() == pytest.approx(view.cell_places(box), abs=1e-5)
