"""`circulant-tracker calibrate`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from ..backends.calibrations import store_calibration
from ..evaluation.contenders import parse_tracker
from ..evaluation.sequences import find_sequences
from ..evaluation.workers import cores
from ..media.outputs import new_output
from ..tracking.tracker import create_parts
from ..training.calibration import AFTER, refitted_calibration
from .options import starts_option

WEIGHTS = {".onnx": "hybrid", ".npz": "cfnet"}


@click.command()
@click.argument("folders", nargs=-1, required=True, type=Path)
@click.option("--tracker", "trackers", multiple=True, required=True, help="A backend, as in bench.")
@click.option("--exclude", multiple=True, help="Sequences to leave out: globs, or @FILE.")
@click.option("--out", required=True, type=Path, help="The .onnx, .npz or JSON file to write.")
@click.option("--rounds", default=1, show_default=True, type=click.IntRange(1))
@starts_option
@click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: all cores]")
def calibrate(
    folders: tuple[Path, ...],
    trackers: tuple[str, ...],
    exclude: tuple[str, ...],
    out: Path,
    rounds: int,
    starts: int,
    jobs: int | None,
) -> None:
    """Fit the confidence of backends to the annotated footage in FOLDERS.

    An .onnx or .npz file is a copy of hybrid's or cfnet's weights with the calibration in it. Any
    other is JSON, for the setting confidence_calibration. Each round tracks with the calibration of
    the last one, and all rounds' candidates are fitted.
    """
    named, owner = list(map(parse_tracker, trackers)), WEIGHTS.get(out.suffix.lower())
    if owner and [name for name, _ in named] != [owner]:
        raise ValueError(f"{out} would hold {owner}'s weights: name that one tracker, or a .json")
    for name, settings in named:
        create_parts(name, settings)  # a wrong setting is refused before a long run
    with new_output(out) as draft:
        jobs = jobs or cores()
        sequences = find_sequences(*folders, exclude=exclude, after=AFTER)
        fitted = {
            name: refitted_calibration(name, settings, sequences, jobs, rounds, starts)._asdict()
            for name, settings in named
        }
        if owner:
            store_calibration(owner, named[0][1], fitted[owner], draft)
        else:
            draft.write_text(json.dumps(fitted, indent=1) + "\n")
