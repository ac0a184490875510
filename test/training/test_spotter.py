import numpy as np
import pytest
from scenes import TARGET, scene

from circulant_tracker_ros import Box
from circulant_tracker_ros.backends.hybrid.spotter import (
    CELLS,
    KEY,
    SIZE,
    TEMPLATE,
    Spotter,
    view_of,
)
from circulant_tracker_ros.media.frame import ArrayFrame

torch = pytest.importorskip("torch", reason="training needs torch")

from safetensors.torch import load_file, save_file  # noqa: E402

from circulant_tracker_ros.training.descent import PRETRAINED, descend  # noqa: E402
from circulant_tracker_ros.training.mobilenet import DEVIATION, MEAN, MobileNet  # noqa: E402
from circulant_tracker_ros.training.spotter.fit import read_views  # noqa: E402
from circulant_tracker_ros.training.spotter.network import SpotterNetwork  # noqa: E402


@pytest.mark.parametrize("seed", range(8))
def test_training_reads_a_template_as_tracking_does(seed):
    random = np.random.default_rng(seed)
    keys = random.normal(size=(KEY, CELLS, CELLS)).astype(np.float32)
    x, y, width, height = *random.uniform(-1, 1, 2).tolist(), *random.uniform(0.1, 0.6, 2).tolist()
    trained = read_views(torch.from_numpy(keys)[None], torch.tensor([[[x, y, width, height]]]))
    tracked = view_of(keys, Box.around(x, y, 2 * width, 2 * height), Box(-1, -1, 2, 2))
    assert tracked == pytest.approx(trained[0, 0].numpy(), abs=1e-4)


def test_the_runtime_computes_what_torch_does(backbone, tmp_path):
    network = SpotterNetwork(MobileNet(str(backbone))).eval()
    network.export(tmp_path / "spotter.onnx")
    window = ArrayFrame(scene(TARGET)).crop(TARGET.scaled(4), (SIZE, SIZE))
    template = torch.nn.functional.normalize(torch.randn(TEMPLATE), dim=2)
    with torch.no_grad():
        _, keys = network(torch.from_numpy(window).permute(2, 0, 1)[None].float(), template)
    seen = Spotter(tmp_path / "spotter.onnx").look(window, template.numpy())
    assert seen.keys == pytest.approx(keys[0].numpy(), abs=1e-4)


def test_the_backbone_begins_with_its_own_convolution_and_norm_on_rgb(backbone):
    tensors, bgr = load_file(backbone), 255 * torch.rand(1, 3, 16, 16)
    norm = (tensors[f"bn1.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
    scaled = (bgr - MEAN) / DEVIATION
    filtered = torch.nn.functional.conv2d(scaled.flip(1), tensors["conv_stem.weight"], None, 2, 1)
    truth = torch.nn.functional.batch_norm(filtered, *norm)
    assert torch.allclose(MobileNet(str(backbone)).fine[0](scaled), truth, atol=1e-4)


def test_another_kind_of_backbone_is_refused_by_name(tmp_path):
    save_file({"conv1.weight": torch.ones(1)}, path := tmp_path / "resnet.safetensors")
    with pytest.raises(ValueError, match=r"resnet\.safetensors is not timm's MobileNetV3-small"):
        MobileNet(str(path))


def test_a_larger_backbone_with_the_same_names_is_refused(backbone, tmp_path):
    tensors = load_file(backbone) | {"blocks.6.0.conv.weight": torch.ones(1)}
    save_file(tensors, path := tmp_path / "large.safetensors")
    with pytest.raises(ValueError, match="is not timm's MobileNetV3-small"):
        MobileNet(str(path))


def test_pretrained_weights_move_slowly():
    layers = torch.nn.ModuleList(torch.nn.Linear(1, 1, bias=False) for _ in range(2))
    for layer in layers:
        torch.nn.init.zeros_(layer.weight)
    descend(layers, lambda: sum(each.weight.sum() for each in layers), 5, pretrained=layers[1])
    assert (layers[1].weight / layers[0].weight).item() == pytest.approx(PRETRAINED, rel=0.01)
