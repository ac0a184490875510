"""The embedding as an ONNX model, for runtimes such as TensorRT."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path

import onnx
import torch

from ...networks.runtime import OnnxNetwork
from .onnx_writer import write_onnx
from .weights import Weights

TOLERANCE = 1e-3  # of the largest feature


def export_embedding(weights: Weights, path: Path) -> float:
    """Write the model, run it with onnxruntime, and return its largest difference from torch."""
    embedding, architecture = weights.network.embedding.eval(), weights.network.architecture
    inputs = {"pixels": (1, 3, architecture.crop_px, architecture.crop_px)}
    free_axes = {
        "pixels": {0: "batch", 2: "rows", 3: "columns"},
        "features": {0: "batch", 2: "cell_rows", 3: "cell_columns"},
    }
    write_onnx(embedding, path, inputs, ["features"], free_axes)
    model = onnx.load(path, format="protobuf")
    settings = {"architecture": architecture, "tracking": weights.tracking}
    onnx.helper.set_model_props(
        model, {name: json.dumps(dataclasses.asdict(value)) for name, value in settings.items()}
    )
    onnx.save(model, path, format="protobuf")

    # Another batch and size than were traced, to show that they are free.
    shape = (2, 3, architecture.exemplar_px, architecture.crop_px + 8)
    pixels = 255 * torch.rand(shape, generator=torch.Generator().manual_seed(0))
    [features] = OnnxNetwork(path, "exported model").run({"pixels": pixels.numpy()}, ["features"])
    expected = embedding(pixels).detach().numpy()
    difference = float(abs(features - expected).max())
    if not difference <= TOLERANCE * abs(expected).max():
        raise ValueError(f"the exported model's features differ from torch's by {difference:.2g}")
    return difference
