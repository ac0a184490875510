"""`circulant-tracker train-hybrid`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

import click

from ..evaluation.sequences import find_sequences
from ..evaluation.workers import cores
from ..extras import needs
from ..training.calibration import AFTER
from ..training.plan import Plan
from .folders import FOLDER
from .options import device_option, plain_options


@click.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The run's folder. It gets the networks and their checkpoints.",
)
@click.option("--exclude", metavar="GLOB", multiple=True, help="Sequences to leave out.")
@click.option("--pictures", multiple=True, type=FOLDER, help="Unlabelled photographs or videos.")
@click.option("--cutouts", multiple=True, type=FOLDER, help="PNG files with transparency.")
@device_option
@plain_options(Plan)
def train_hybrid(
    folders: tuple[Path, ...],
    out: Path,
    exclude: tuple[str, ...],
    pictures: tuple[Path, ...],
    cutouts: tuple[Path, ...],
    device: str,
    **values: Any,
) -> None:
    """Train and calibrate the default backend on the annotated footage in FOLDERS.

    The same command resumes a run that was stopped.
    """
    plan = Plan(**values)
    if not (plan.footage_share or pictures):
        raise ValueError("with --footage-share 0, the backgrounds have to come from --pictures")
    with needs("train-hybrid", "train"):
        from ..backends.cfnet.devices import choose_device
        from ..training import hybrid
        from ..training.synthesis.material import Sources

    sequences = find_sequences(*folders, exclude=exclude, after=AFTER)
    with choose_device(device):
        settings = hybrid.train_hybrid(out, sequences, Sources(pictures, cutouts), plan, cores())
    words = (word for name, path in settings.items() for word in (f"--{name}", path))
    click.echo(f"Track with: {shlex.join(words)}")
