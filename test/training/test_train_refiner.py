import numpy as np
import pytest
from click.testing import CliRunner
from scenes import TARGET, scene

from circulant_tracker_ros import create_tracker
from circulant_tracker_ros.cli.main import main

torch = pytest.importorskip("torch", reason="training needs torch")

from circulant_tracker_ros.backends.hybrid import view  # noqa: E402
from circulant_tracker_ros.backends.hybrid.refiner import Refiner  # noqa: E402
from circulant_tracker_ros.training.refiner import examples  # noqa: E402
from circulant_tracker_ros.training.refiner.network import RefinerNetwork  # noqa: E402


def test_hybrid_runs_what_the_command_trains(clips, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "POOL", 60)
    out = tmp_path / "refiner.onnx"
    arguments = ["train-refiner", clips, "--photos", photos, "--steps", 4, "--out", out]
    assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0
    boxes = []
    for tracker in create_tracker(refiner=str(out), recover=False), create_tracker(recover=False):
        tracker.start(scene(TARGET), TARGET)
        boxes.append([tracker.update(scene(TARGET.moved(4, 2))).box for _ in range(3)][-1])
    assert boxes[0] != boxes[1]
    assert boxes[0].iou(TARGET.moved(4, 2)) > 0.6


def test_opencv_computes_what_torch_does(tmp_path):
    torch.manual_seed(0)
    network = RefinerNetwork().eval()
    torch.nn.init.normal_(network.offsets.weight)
    network.export(tmp_path / "refiner.onnx")
    refiner = Refiner(tmp_path / "refiner.onnx")
    first, later = (view.View(scene(TARGET)[80:144, x : x + 64]) for x in (128, 120))
    chance = np.random.default_rng(0).random((64, 64), np.float32)
    template = refiner.template(first, chance)
    with torch.no_grad():
        keys = network.embed(torch.from_numpy(first.pixels())[None])[1]
        cells = network.remember(keys, torch.from_numpy(view.cell_places(view.MIDDLE))[None])
        inputs = torch.from_numpy(later.pixels())[None], torch.from_numpy(chance)[None, None]
        votes, verdict, _ = network(*inputs, view.SHARPNESS * cells[..., : view.KEY].mT, cells)
    opinion = refiner.judge(later, chance, template, view.Box(0, 0, 1, 1))
    assert opinion.quality == pytest.approx(verdict[0, 0].item(), abs=1e-4)
    left_top = (votes[0].sum(dim=1).numpy() - template.bias)[:2]
    assert opinion.box[:2] == pytest.approx(left_top, abs=1e-4)
