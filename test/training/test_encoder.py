import numpy as np
import pytest
from scenes import TARGET, scene

from circulant_tracker_ros import Box
from circulant_tracker_ros.backends.hybrid.encoder import CELLS, CONTEXT, SHIPPED, SIZE, Encoder
from circulant_tracker_ros.backends.hybrid.locator import Locator
from circulant_tracker_ros.backends.hybrid.settings import HybridSettings
from circulant_tracker_ros.correlation.colour import BINS
from circulant_tracker_ros.correlation.peaks import cyclic_peak
from circulant_tracker_ros.correlation.windows import window
from circulant_tracker_ros.media.frame import ArrayFrame

torch = pytest.importorskip("torch", reason="training needs torch")

from safetensors.torch import load_file, save_file  # noqa: E402

from circulant_tracker_ros.training.encoder.filters import Filters  # noqa: E402
from circulant_tracker_ros.training.encoder.network import EncoderNetwork  # noqa: E402
from circulant_tracker_ros.training.encoder.scenes import SHOTS, Scenes  # noqa: E402
from circulant_tracker_ros.training.encoder.stock import Stock  # noqa: E402
from circulant_tracker_ros.training.mobilenet import DEVIATION, MEAN, MobileNet  # noqa: E402
from circulant_tracker_ros.training.synthesis.sampling import within  # noqa: E402

FRAME = ArrayFrame(scene(TARGET))
REGION = Box.around(*TARGET.center, *[CONTEXT * TARGET.side] * 2)
HALF = TARGET.width / REGION.width, TARGET.height / REGION.height


def features(region):
    return torch.from_numpy(Encoder(SHIPPED).features(FRAME.crop(region, (SIZE, SIZE))))[None]


def response(learnt, place, shown):
    filters = Filters().learn(learnt, torch.tensor([[[*place, *HALF]]]))
    return cyclic_peak(Filters.respond(filters, torch.fft.rfft2(shown))[0, 0].numpy())


def test_training_learns_the_filter_that_tracking_starts_with():
    locator = Locator(FRAME, TARGET, HybridSettings(), Encoder(SHIPPED))
    tracked = next(locator.search(FRAME, TARGET, np.zeros(BINS, np.float32)))
    tapered = features(REGION) * torch.tensor(window("hann", (CELLS, CELLS)))
    assert response(features(REGION), (0, 0), tapered).value == pytest.approx(tracked.peak, 0.03)


@pytest.mark.parametrize("seed", range(4))
def test_a_filter_learnt_anywhere_in_a_window_peaks_on_its_target_in_another(seed):
    places = np.random.default_rng(seed).uniform(-0.5, 0.5, (2, 2)).tolist()
    learnt, shown = (
        features(REGION.moved(-x * REGION.width / 2, -y * REGION.height / 2)) for x, y in places
    )
    peak = response(learnt, places[0], shown)
    assert [peak.dx, peak.dy] == pytest.approx([CELLS / 2 * each for each in places[1]], abs=0.5)


def test_drawn_scenes_keep_each_box_on_its_thing():
    pixels = torch.zeros(SHOTS, 3, SIZE, SIZE, dtype=torch.uint8)
    pixels[..., 16:48, 80:96] = 255
    boxes = torch.tensor([0.375, -0.5, 0.125, 0.25]).expand(SHOTS, 1, 4)
    stock = Stock(Scenes(pixels, boxes, torch.ones(SHOTS, 1), torch.zeros(SHOTS)))
    torch.manual_seed(0)
    drawn = stock.draw(60)
    x, y = within(drawn.boxes[:, 0], (SIZE, SIZE))
    assert torch.equal(drawn.pixels[:, 0] > 0, (x.abs() < 1) & (y.abs() < 1))
    assert len(drawn.boxes.unique(dim=0)) == 2  # mirrored or not


def test_the_runtime_computes_what_torch_does(tmp_path):
    network, pixels = EncoderNetwork().eval(), FRAME.crop(REGION, (SIZE, SIZE))
    network.export(tmp_path / "encoder.onnx")
    with torch.no_grad():
        truth = network(torch.from_numpy(pixels).permute(2, 0, 1)[None].float())[0].numpy()
    assert Encoder(tmp_path / "encoder.onnx").features(pixels) == pytest.approx(truth, abs=1e-4)


def test_the_backbone_begins_with_its_own_convolution_and_norm_on_rgb(backbone):
    tensors, bgr = load_file(backbone), 255 * torch.rand(1, 3, 16, 16)
    norm = (tensors[f"bn1.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
    scaled = (bgr - MEAN) / DEVIATION
    filtered = torch.nn.functional.conv2d(scaled.flip(1), tensors["conv_stem.weight"], None, 2, 1)
    truth = torch.nn.functional.batch_norm(filtered, *norm)
    assert torch.allclose(MobileNet(str(backbone)).layers[0](scaled), truth, atol=1e-4)


def test_another_kind_of_backbone_is_refused_by_name(tmp_path):
    save_file({"conv1.weight": torch.ones(1)}, path := tmp_path / "resnet.safetensors")
    with pytest.raises(ValueError, match=r"resnet\.safetensors is not timm's MobileNetV3-small"):
        MobileNet(str(path))


def test_a_larger_backbone_with_the_same_names_is_refused(backbone, tmp_path):
    tensors = load_file(backbone) | {"blocks.6.0.conv.weight": torch.ones(1)}
    save_file(tensors, path := tmp_path / "large.safetensors")
    with pytest.raises(ValueError, match="is not timm's MobileNetV3-small"):
        MobileNet(str(path))
