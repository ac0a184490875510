"""CFNet's settings, which can be read without torch."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from ...networks.embedder import embedder_setting
from ...settings import Settings, setting

FROM_WEIGHTS = -1.0


@dataclass(frozen=True)
class MotionSettings(Settings):
    """The settings that a weights file carries. The defaults are the paper's, for conv2."""

    scale_step: float = setting(1.0575, "Ratio between the sizes that are tried", 1.0, 1.2)
    aspect_step: float = setting(1.0, "Stretch of the shapes that are tried; 1: none", 1.0, 1.2)
    scale_penalty: float = setting(0.978, "Factor on the score of a change of size", 0.8, 1.0)
    scale_rate: float = setting(0.52, "Share of a change of size that is taken", 0.0, 1.0)
    window_weight: float = setting(0.2625, "Preference for a small move", 0.0, 0.9)
    learning_rate: float = setting(0.005, "Share of the model that each frame replaces", 0.0, 1.0)


def _override(name: str) -> float:
    spec = MotionSettings.specs()[name]
    return setting(FROM_WEIGHTS, f"{spec.description}; -1: as in the weights", -1.0, spec.high)


@dataclass(frozen=True)
class CFNetSettings(Settings):
    weights: str = setting("", "A file from train or import-weights; empty for the shipped ones")
    embedder: str = embedder_setting()
    device: str = setting("auto", "Where the network runs", choices=("auto", "cpu", "cuda"))
    precision: str = setting(
        "auto",
        "Of the convolutions; auto is float16 on CUDA and float32 on the CPU",
        choices=("auto", "float32", "float16", "bfloat16"),
    )
    loop: str = setting(
        "fast", "Paper: every size, and a new template, on every frame", choices=("fast", "paper")
    )
    scale_step: float = _override("scale_step")
    aspect_step: float = _override("aspect_step")
    scale_penalty: float = _override("scale_penalty")
    scale_rate: float = _override("scale_rate")
    window_weight: float = _override("window_weight")
    learning_rate: float = _override("learning_rate")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.motion(MotionSettings())

    def motion(self, stored: MotionSettings) -> MotionSettings:
        """The weights' settings, but for those that are given here."""
        given = MotionSettings.own(dataclasses.asdict(self))
        return dataclasses.replace(
            stored, **{name: value for name, value in given.items() if value != FROM_WEIGHTS}
        )
