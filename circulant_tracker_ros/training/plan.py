"""How `hybrid`'s networks are trained."""

from dataclasses import dataclass

from ..settings import Settings, setting


@dataclass(frozen=True)
class Plan(Settings):
    """The defaults adapt the shipped refiner on a CPU."""

    afresh: bool = setting(False, "Train anew; train-hybrid then adds a spotter and an embedder")
    steps: int = setting(3000, "Training steps", 1, 10**9)
    batch: int = setting(32, "Pairs of crops in a step", 2, 4096)
    things: int = setting(1500, "People and things to invent; the memory follows it", 16, 10**6)
    footage_share: float = setting(0.3, "Of the examples; the rest are invented", 0, 1)
    backbone: str = setting(
        "timm/mobilenetv3_small_100.lamb_in1k",
        "Hugging Face model, or .safetensors, that train-hybrid's new spotter starts from",
    )
    bfloat16: bool = setting(False, "Faster on a CPU that has it; CUDA always uses it")
    seed: int = setting(0, "Of the weights and the examples", 0, 2**31)
