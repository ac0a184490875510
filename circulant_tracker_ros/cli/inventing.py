"""The options of the commands that train on invented things."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import click

from .folders import FOLDER

Command = Callable[..., None]


def inventing_options(steps: int, things: int) -> Callable[[Command], Command]:
    """With these defaults."""
    options = (
        click.argument("folders", nargs=-1, required=True, type=FOLDER),
        click.option("--cutouts", multiple=True, type=FOLDER, help="PNG files with transparency."),
        click.option("--out", required=True, type=Path, help="The ONNX file to write."),
        click.option("--steps", default=steps, show_default=True, type=click.IntRange(1)),
        click.option(
            "--things",
            default=things,
            show_default=True,
            type=click.IntRange(16),
            help="How many people and things to invent. The memory that is needed follows it.",
        ),
        click.option("--device", default="auto", type=click.Choice(("auto", "cpu", "cuda"))),
        click.option("--seed", default=0, show_default=True, type=click.IntRange(0)),
    )

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
