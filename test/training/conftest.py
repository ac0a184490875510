import cv2
import numpy as np
import pytest

from circulant_tracker_ros.media.synthetic import footage, texture


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """A folder of three short annotated sequences."""
    root = tmp_path_factory.mktemp("clips")
    for seed, name in enumerate(("a", "b", "c")):
        (root / name / "img").mkdir(parents=True)
        rows = []
        for index, (image, box) in enumerate(footage(8, (160, 120), (24, 30), seed=seed)):
            cv2.imwrite(str(root / name / f"img/{index}.png"), image)
            rows.append("NaN,NaN,NaN,NaN" if index == 3 else str(box.moved(1, 1)))
        (root / name / "groundtruth_rect.txt").write_text("\n".join(rows))
    return root


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A folder with one photograph of a white disc on a dark ground, and its mask."""
    root = tmp_path_factory.mktemp("photos")
    mask = cv2.circle(np.zeros((200, 240), np.uint8), (100, 90), 20, 1, -1)
    cv2.imwrite(str(root / "disc.jpg"), np.maximum(texture(240, 200) // 4, 255 * mask[..., None]))
    cv2.imwrite(str(root / "disc.png"), mask)
    return root


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """Random tensors under the names of timm's MobileNetV3, in four stages of one narrow block."""
    torch = pytest.importorskip("torch", reason="training needs torch")
    from safetensors.torch import save_file

    random, tensors = torch.Generator().manual_seed(0), {}

    def add(layer, norm, *shape):
        tensors[f"{layer}.weight"] = (
            torch.randn(shape, generator=random) / np.prod(shape[1:]) ** 0.5
        )
        parts = ("weight", "bias", "running_mean", "running_var") if norm else ("bias",)
        for part in parts:
            tensors[f"{norm or layer}.{part}"] = 0.5 + torch.rand(shape[0], generator=random)

    add("conv_stem", "bn1", 8, 3, 3, 3)
    add("blocks.0.0.conv_dw", "blocks.0.0.bn1", 8, 1, 3, 3)
    add("blocks.0.0.conv_pw", "blocks.0.0.bn2", 8, 8, 1, 1)
    for block in ("blocks.1.0", "blocks.2.0", "blocks.3.0"):
        add(f"{block}.conv_pw", f"{block}.bn1", 16, 8, 1, 1)
        add(f"{block}.conv_dw", f"{block}.bn2", 16, 1, 5, 5)
        add(f"{block}.se.conv_reduce", None, 4, 16, 1, 1)
        add(f"{block}.se.conv_expand", None, 16, 4, 1, 1)
        add(f"{block}.conv_pwl", f"{block}.bn3", 8, 16, 1, 1)
    save_file(tensors, path := tmp_path_factory.mktemp("backbone") / "small.safetensors")
    return path
