"""All that `hybrid` learns, as the stages of one run. A stage that has left its file is done."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..backends.calibrations import store_calibration
from ..evaluation.sequences import Sequence
from .calibration import adapted_calibration
from .embedder.fit import train_embedder
from .folder import claim, replacing
from .mobilenet import MobileNet
from .plan import Plan
from .refiner.fit import train_refiner
from .spotter.fit import train_spotter
from .synthesis.material import Material, Sources, read_material


def train_hybrid(
    folder: Path, sequences: list[Sequence], sources: Sources, plan: Plan, jobs: int
) -> dict[str, str]:
    """Train on torch's default device, or resume. Gives the settings that name the networks."""
    recipe = {name: list(map(str, paths)) for name, paths in sources._asdict().items()}
    recipe["footage"] = [sequence.name for sequence in sequences]
    material = read_material(sources, sequences if plan.footage_share else ())
    if plan.afresh and not (folder / "spotter.onnx").exists():
        MobileNet(plan.backbone)  # a wrong one is refused before the folder records it
    claim(folder, {"plan": dataclasses.asdict(plan), **recipe})
    plain, refiner = folder / "uncalibrated.onnx", folder / "refiner.onnx"
    anew: dict[str, Callable[[Material, Plan, Path], Any]] = {}
    if plan.afresh:
        anew = {"spotter": train_spotter, "embedder": train_embedder}
    settings = {name: str(folder / f"{name}.onnx") for name in anew}
    for name, train in (anew | {plain.stem: partial(train_refiner, sequences)}).items():
        if not (path := folder / f"{name}.onnx").exists():
            with replacing(path) as draft:
                train(material, plan, path.with_suffix(".pt")).export(draft)
    if not refiner.exists():
        trained = settings | {"refiner": str(plain)}
        calibration = adapted_calibration("hybrid", trained, sequences, jobs)
        with replacing(refiner) as draft:
            store_calibration("hybrid", trained, calibration._asdict(), draft)
    return {"refiner": str(refiner)} | settings
