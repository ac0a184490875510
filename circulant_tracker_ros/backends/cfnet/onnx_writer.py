"""Writing a torch module as ONNX, for CFNet's export and for every network that is trained."""

from __future__ import annotations

import copy
import inspect
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

OPSET = 13  # which ONNX Runtime 1.12 reads, and TensorRT 8 of JetPack 4.6 and 5


def write_onnx(
    module: nn.Module,
    path: Path,
    inputs: Mapping[str, tuple[int, ...]],
    outputs: Sequence[str],
    free_axes: dict[str, dict[int, str]] | None = None,
) -> None:
    """Trace a copy on the CPU. `inputs` has the shape of each of the module's arguments."""
    # The tracing exporter is the one that every torch from 2.1 has, and it needs no onnxscript.
    has_choice = "dynamo" in inspect.signature(torch.onnx.export).parameters
    tracing: dict[str, Any] = {"dynamo": False} if has_choice else {}
    plain = copy.deepcopy(module).cpu().eval()
    with warnings.catch_warnings(), torch.device("cpu"):
        warnings.simplefilter("ignore")
        torch.onnx.export(
            plain.to(memory_format=torch.contiguous_format),
            tuple(torch.zeros(shape) for shape in inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=free_axes,
            opset_version=OPSET,
            **tracing,
        )
