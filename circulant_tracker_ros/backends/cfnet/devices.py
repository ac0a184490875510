"""Choosing where the network runs, and how exactly."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

_SWITCHING = threading.Lock()


def choose_device(name: str) -> torch.device:
    """`cpu`, `cuda`, or for `auto`, CUDA if torch has it."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise ValueError(f"device is cuda, but torch {torch.__version__} {cause}")
    return torch.device("cuda", torch.cuda.current_device())


def describe(device: torch.device) -> str:
    return (
        f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "the CPU"
    )


@contextmanager
def true_float32() -> Iterator[None]:
    """Keep cuDNN from rounding float32 to TF32's ten bits, as it does by default.

    The switch belongs to the whole process, so it is put back. A graph keeps the kernels that it
    was recorded with.
    """
    cudnn: Any = torch.backends.cudnn
    # Torch 2.9 has a new switch, and refuses to read the old one once a caller has set that.
    owner, name, exact = (
        (cudnn.conv, "fp32_precision", "ieee")
        if hasattr(cudnn, "conv")
        else (cudnn, "allow_tf32", False)
    )
    with _SWITCHING:
        before = getattr(owner, name)
        setattr(owner, name, exact)
        try:
            yield
        finally:
            setattr(owner, name, before)
