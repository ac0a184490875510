"""`circulant-tracker train-open-refiner`."""

from __future__ import annotations

from pathlib import Path

import click

from ..extras import needs
from ..media.outputs import new_output
from .inventing import inventing_options


@click.command()
@inventing_options(steps=10500, things=100000)
@click.option("--batch", default=512, show_default=True, type=click.IntRange(2))
def train_open_refiner(
    folders: tuple[Path, ...],
    cutouts: tuple[Path, ...],
    out: Path,
    steps: int,
    things: int,
    device: str,
    seed: int,
    batch: int,
) -> None:
    """Train the network that corrects the box in `hybrid`, on invented people and things.

    FOLDERS hold unlabelled photographs or videos, which give backgrounds and textures.
    """
    with needs("train-open-refiner", "train"):
        import onnx  # noqa: F401 - the export needs it, and that comes after all the training
        import torch

    from ..backends.cfnet.devices import choose_device
    from ..training.refiner.fit import fit_invented
    from ..training.refiner.network import RefinerNetwork
    from ..training.synthesis.material import read_material

    torch.manual_seed(seed)
    with new_output(out) as draft, choose_device(device):
        network = RefinerNetwork()
        fit_invented(network, read_material(folders, cutouts), things, batch, steps)
        network.export(draft)
