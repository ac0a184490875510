import numpy as np
import pytest
from click.testing import CliRunner
from scenes import TARGET, scene

from circulant_tracker_ros import Box, create_tracker
from circulant_tracker_ros.cli.main import main
from circulant_tracker_ros.correlation import colour
from circulant_tracker_ros.evaluation.sequences import Sequence

torch = pytest.importorskip("torch", reason="training needs torch")

from circulant_tracker_ros.backends.hybrid import view  # noqa: E402
from circulant_tracker_ros.backends.hybrid.refiner import SHIPPED, Refiner  # noqa: E402
from circulant_tracker_ros.training.refiner import inputs  # noqa: E402
from circulant_tracker_ros.training.refiner.network import RefinerNetwork  # noqa: E402
from circulant_tracker_ros.training.refiner.recorded import Recorded  # noqa: E402
from circulant_tracker_ros.training.unfolding import load_folded  # noqa: E402


@pytest.mark.parametrize("start", [[], ["--afresh"]])
def test_hybrid_runs_what_the_command_trains(clips, photos, tmp_path, start):
    out = tmp_path / "refiner.onnx"
    arguments = ["train-refiner", clips, "--photos", photos, "--steps", 4, "--out", out]
    arguments += ["--things", 16, *start]
    assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0
    boxes = []
    for tracker in create_tracker(refiner=str(out), recover=False), create_tracker(recover=False):
        tracker.start(scene(TARGET), TARGET)
        boxes.append([tracker.update(scene(TARGET.moved(4, 2))).box for _ in range(3)][-1])
    assert boxes[0] != boxes[1]
    assert boxes[0].iou(TARGET.moved(4, 2)) > 0.6


def test_the_runtime_computes_what_torch_does(tmp_path):
    torch.manual_seed(0)
    network = RefinerNetwork().eval()
    torch.nn.init.normal_(network.offsets.weight)
    network.export(tmp_path / "refiner.onnx")
    refiner = Refiner(tmp_path / "refiner.onnx")
    first, later = (view.RefinerView(scene(TARGET)[80:144, x : x + 64]) for x in (128, 120))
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


def test_training_shows_the_network_what_tracking_does():
    crop, box = scene(TARGET)[80:144, 128:192], Box(12, 8, 32, 40)
    boxes = torch.tensor([[*box.center, box.width / 2, box.height / 2]]) / 32
    boxes[:, :2] -= 1
    truth = view.RefinerView(crop)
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


def test_training_takes_up_the_shipped_network_where_it_left_off(tmp_path):
    torch.manual_seed(0)
    network = RefinerNetwork()
    pixels, cells = torch.randn(16, 3, 64, 64), torch.rand(16, 1, 144, view.KEY + 4)
    batch = pixels, torch.rand(16, 1, 64, 64), cells[..., : view.KEY].mT, cells
    load_folded(network, SHIPPED, lambda: network(*batch))
    network.export(tmp_path / "again.onnx")
    first, later = (view.RefinerView(scene(TARGET)[80:144, x : x + 64]) for x in (128, 120))
    chance, opinions = np.full((64, 64), 0.5, np.float32), []
    for refiner in Refiner(SHIPPED), Refiner(tmp_path / "again.onnx"):
        opinions.append(refiner.judge(later, chance, refiner.template(first, chance), view.MIDDLE))
    assert opinions[1].box == pytest.approx(opinions[0].box, abs=0.1)
    assert opinions[1].quality == pytest.approx(opinions[0].quality, abs=0.1)


def test_a_recorded_target_lies_in_the_box_that_it_is_labelled_with_unless_it_is_absent():
    image = np.zeros((200, 200, 3), np.uint8)
    image[70:130, 90:110] = 255
    boxes = np.tile((90.0, 70, 20, 60), (3, 1))
    recorded = Recorded([Sequence("bar", boxes, np.zeros(3, bool), lambda: iter([image] * 3))])
    torch.manual_seed(0)
    box, absent = torch.tensor([[0.25, -0.25, 0.5, 0.25]] * 8), torch.arange(8) >= 4
    first, later = recorded.pairs(box, box, absent, torch.zeros(8, dtype=torch.bool))
    truth = torch.zeros(64, 64)
    truth[16:32, 24:56] = 1
    for crop in (*first, *later[:4]):
        assert (crop[0] - truth).abs().mean() < 0.01
    assert (later[4:] * truth).max() < 0.1
