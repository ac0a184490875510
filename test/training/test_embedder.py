import numpy as np
import pytest
from scenes import TARGET, scene

from circulant_tracker_ros.media.frame import ArrayFrame
from circulant_tracker_ros.networks.embedder import CONTEXT, HEIGHT, SHIPPED, WIDTH, Embedder

torch = pytest.importorskip("torch", reason="training needs torch")

from circulant_tracker_ros.training.descent import descend, orthogonalised  # noqa: E402
from circulant_tracker_ros.training.embedder.fit import TEMPERATURE, contrastive_loss  # noqa: E402
from circulant_tracker_ros.training.embedder.network import EmbedderNetwork  # noqa: E402


def test_the_network_has_the_layers_of_the_shipped_one(tmp_path):
    onnx = pytest.importorskip("onnx", reason="the export needs onnx")

    def kernels(path):
        return sorted(
            list(each.dims) for each in onnx.load(path).graph.initializer if each.dims[1:]
        )

    EmbedderNetwork().export(tmp_path / "embedder.onnx")
    assert kernels(tmp_path / "embedder.onnx") == kernels(SHIPPED)


def test_the_runtime_computes_what_torch_does(tmp_path):
    torch.manual_seed(0)
    network, frame = EmbedderNetwork(), ArrayFrame(scene(TARGET))
    network(255 * torch.rand(8, 3, HEIGHT, WIDTH))  # gives the batch norms something to fold
    network.export(tmp_path / "embedder.onnx")
    crop = torch.from_numpy(frame.crop(TARGET.scaled(CONTEXT), (WIDTH, HEIGHT)))
    with torch.no_grad():
        truth = network.eval()(crop.permute(2, 0, 1)[None].float())[0].numpy()
    seen = Embedder(tmp_path / "embedder.onnx").describe(frame, [TARGET])[0]
    assert seen == pytest.approx(truth / np.linalg.norm(truth), abs=1e-4)


def test_the_loss_of_two_pairs_is_a_cross_entropy():
    torch.manual_seed(0)
    vectors = torch.nn.functional.normalize(torch.randn(4, 8), dim=1)
    logits = (vectors @ vectors.T / TEMPERATURE).fill_diagonal_(-torch.inf)
    truth = torch.nn.functional.cross_entropy(logits, torch.tensor([1, 0, 3, 2]))
    assert torch.allclose(contrastive_loss(vectors, torch.tensor([7, 7, 9, 9])), truth)


def test_orthogonalising_keeps_the_singular_vectors_and_evens_the_values():
    torch.manual_seed(0)
    matrix = torch.randn(8, 40) * torch.logspace(0, -1, 8)[:, None]
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    assert (left.T @ orthogonalised(matrix) @ right.T - torch.eye(8)).abs().max() < 0.35


def test_descent_recovers_a_convolution():
    torch.manual_seed(0)
    truth, network = (torch.nn.Conv2d(8, 8, 3) for _ in range(2))

    def loss():
        pictures = torch.randn(8, 8, 8, 8)
        return (network(pictures) - truth(pictures).detach()).square().mean()

    before = loss().item()
    descend(network, loss, 200)
    assert loss().item() < before / 100
