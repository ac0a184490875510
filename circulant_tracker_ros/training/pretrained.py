"""Reading the tensors of a pretrained network."""

from __future__ import annotations

from torch import Tensor

from ..extras import needs
from ..settings import user_path


def pretrained_tensors(name: str, role: str) -> dict[str, Tensor]:
    """From a .safetensors file, or from the model of this name on Hugging Face."""
    with needs(f"--{role}", "train"):
        from huggingface_hub import hf_hub_download
        from safetensors import SafetensorError
        from safetensors.torch import load_file

    is_file = name.lower().endswith(".safetensors")
    try:
        return load_file(user_path(name) if is_file else hf_hub_download(name, "model.safetensors"))
    except (OSError, SafetensorError) as error:
        raise ValueError(f"cannot read the {role} {name}: {error}") from None
