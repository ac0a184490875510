"""`circulant-tracker train-embedder`."""

from __future__ import annotations

from pathlib import Path

import click

from ..extras import needs
from ..media.outputs import new_output
from .inventing import inventing_options


@click.command()
@inventing_options(steps=15500, things=120000)
@click.option(
    "--scenes", default=32, show_default=True, type=click.IntRange(1), help="Of 64 crops, a step."
)
def train_embedder(
    folders: tuple[Path, ...],
    cutouts: tuple[Path, ...],
    out: Path,
    steps: int,
    things: int,
    device: str,
    seed: int,
    scenes: int,
) -> None:
    """Train the identity embedder on invented people and things.

    FOLDERS hold unlabelled photographs or videos, which give backgrounds and textures.
    """
    with needs("train-embedder", "train"):
        import onnx  # noqa: F401 - the export needs it, and that comes after all the training
        import torch

    from ..backends.cfnet.devices import choose_device
    from ..training.embedder.fit import fit
    from ..training.embedder.network import EmbedderNetwork
    from ..training.synthesis.material import read_material

    torch.manual_seed(seed)
    with new_output(out) as draft, choose_device(device):
        network = EmbedderNetwork()
        fit(network, read_material(folders, cutouts), things, scenes, steps)
        network.export(draft)
