"""`circulant-tracker train-refiner`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ..evaluation.sequences import find_sequences
from ..extras import needs
from ..media.outputs import new_output
from ..training.plan import Plan
from .folders import FOLDER, photographs
from .options import device_option, plain_options


@click.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@click.option("--out", required=True, type=Path, help="The ONNX file to write.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Sequences to leave out.")
@click.option("--photos", type=FOLDER, help="Photographs NAME.jpg, each with a mask NAME.png.")
@device_option
@plain_options(Plan)
def train_refiner(
    folders: tuple[Path, ...],
    out: Path,
    exclude: tuple[str, ...],
    photos: Path | None,
    device: str,
    **values: Any,
) -> None:
    """Train hybrid's refiner alone on the footage in FOLDERS: no checkpoints, no calibration."""
    plan = Plan(**values)
    with needs("train-refiner", "train"):
        from ..backends.cfnet.devices import choose_device
        from ..training.refiner import fit
        from ..training.synthesis.material import Sources, read_material

    sources = Sources(masked=tuple(photographs(photos)) if photos else ())
    with new_output(out) as draft, choose_device(device):
        sequences = find_sequences(*folders, exclude=exclude)
        fit.train_refiner(sequences, read_material(sources, sequences), plan).export(draft)
