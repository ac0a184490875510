"""`circulant-tracker calibrate`."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from ..backends.calibrations import store_calibration
from ..evaluation.contenders import parse_tracker
from ..evaluation.sequences import Sequence, find_sequences
from ..evaluation.workers import cores, run_tasks
from ..media.outputs import new_output
from ..tracking.scoring import input_names
from ..tracking.tracker import create_parts
from ..training.calibration import Samples, fit_calibration, observe, trials

AFTER = 150  # frames after a track's last box; more would only repeat them
WEIGHTS = {".onnx": "hybrid", ".npz": "cfnet"}


@click.command()
@click.argument("folders", nargs=-1, required=True, type=Path)
@click.option("--tracker", "trackers", multiple=True, required=True, help="A backend, as in bench.")
@click.option("--exclude", multiple=True, help="Sequences to leave out: globs, or @check.")
@click.option("--out", required=True, type=Path, help="The .onnx, .npz or JSON file to write.")
@click.option("--rounds", default=1, show_default=True, type=click.IntRange(1))
@click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: all cores]")
def calibrate(
    folders: tuple[Path, ...],
    trackers: tuple[str, ...],
    exclude: tuple[str, ...],
    out: Path,
    rounds: int,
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
        runs = trials(find_sequences(*folders, exclude=exclude, after=AFTER))
        jobs = min(jobs or cores(), len(runs))
        fitted = {name: _fitted(name, settings, runs, rounds, jobs) for name, settings in named}
        if owner:
            store_calibration(owner, named[0][1], fitted[owner], draft)
        else:
            draft.write_text(json.dumps(fitted, indent=1) + "\n")


def _fitted(
    name: str, settings: dict[str, Any], runs: list[Sequence], rounds: int, jobs: int
) -> dict[str, Any]:
    backend, calibration, _ = create_parts(name, settings)
    samples: list[Samples] = []
    for _ in range(rounds):
        done = run_tasks(partial(observe, name, settings, calibration), runs, jobs)
        seen = dict(tqdm(done, name, len(runs), unit=" runs", disable=None))
        samples += [own for index in sorted(seen) if (own := seen[index])]
        calibration = fit_calibration(samples, input_names(backend))
    return calibration._asdict()
