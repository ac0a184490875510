"""`circulant-tracker bench`: accuracy and speed on annotated footage, beside OpenCV's trackers."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path

import click
from tqdm import tqdm

from ..backends import BACKENDS
from ..evaluation import tables
from ..evaluation.contenders import Contender, contender
from ..evaluation.peers import PEERS
from ..evaluation.protocols import PROTOCOLS
from ..evaluation.runner import compare
from ..evaluation.sequences import find_sequences
from ..evaluation.summary import Summary, summarize, summarize_cases
from ..evaluation.vanishing import vanishing
from ..evaluation.workers import cores
from ..media.outputs import new_output
from .folders import FOLDER
from .options import starts_option

clock_option = click.option(
    "--clock",
    type=click.Choice(["cpu", "wall"]),
    default="cpu",
    show_default=True,
    help="The thread's CPU time, which a busy machine disturbs less, or wall time, for a GPU.",
)
CLOCKS = {"cpu": time.thread_time, "wall": time.perf_counter}


@click.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER, metavar="FOLDER...")
@click.option(
    "--tracker",
    "names",
    multiple=True,
    metavar="NAME[:SETTING=VALUE,...]",
    help=f"Repeatable: {', '.join([*BACKENDS, *PEERS])}.  [default: all that can run here]",
)
@click.option("--models", type=FOLDER, help="Folder with the networks of cv-vit and cv-nano.")
@click.option(
    "--protocol",
    type=click.Choice([*PROTOCOLS, "vanishing"]),
    default=PROTOCOLS[0],
    show_default=True,
)
@click.option("--stride", type=click.IntRange(1), default=1, metavar="N", help="Every Nth frame.")
@starts_option
@click.option(
    "--after", type=click.IntRange(0), metavar="N", help="End a track N frames after its last box."
)
@click.option(
    "--detections", is_flag=True, help="Feed in the boxes of detections.txt, beside the footage."
)
@click.option(
    "--detect-every", type=click.IntRange(1), metavar="N", help="The same, on every Nth frame only."
)
@click.option("--only", multiple=True, metavar="GLOB,...", help="Sequences to run; or @FILE.")
@click.option("--exclude", multiple=True, metavar="GLOB,...", help="Sequences to leave out.")
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: all cores]"
)
@clock_option
@click.option("--sequences", "by_sequence", is_flag=True, help="Also print each sequence's scores.")
@click.option("--report", type=click.Path(path_type=Path), help="New folder for JSON and plots.")
def bench(
    folders: tuple[Path, ...],
    names: tuple[str, ...],
    models: Path | None,
    protocol: str,
    stride: int,
    starts: int,
    after: int | None,
    detections: bool,
    detect_every: int | None,
    only: tuple[str, ...],
    exclude: tuple[str, ...],
    jobs: int | None,
    clock: str,
    by_sequence: bool,
    report: Path | None,
) -> None:
    """Score and time trackers on annotated footage.

    FOLDER holds sequences in the layout of OTB, UAV123, VOT, GOT-10k, LaSOT, MOT or ImageNet VID,
    or videos with a groundtruth_rect.txt beside each.
    """
    if report and not find_spec("matplotlib"):
        raise click.ClickException("--report needs matplotlib: pip install matplotlib")
    every, staged = detect_every or int(detections), protocol == "vanishing"
    if every and staged:
        raise ValueError("the vanishing protocol makes scenes of its own, which have no detections")
    sequences = find_sequences(
        *folders, only=only, exclude=exclude, after=after, detect_every=every
    )
    if staged:
        sequences = vanishing(sequences)
    named = [contender(name, models) for name in names] or _available(models)
    trackers = list({tracker.label: tracker for tracker in named}.values())
    jobs = min(jobs or cores(), len(sequences))
    with new_output(report) if report else nullcontext() as draft:
        total = sum(len(sequence.boxes) for sequence in sequences)
        with tqdm(total=total, unit="frame", disable=None, leave=False) as bar:
            results = compare(
                trackers,
                sequences,
                "one-pass" if staged else protocol,
                stride,
                jobs,
                CLOCKS[clock],
                lambda sequence: bar.update(len(sequence.boxes)),
                starts,
            )
        summaries = summarize(results)
        if staged:
            for label, cases in summarize_cases(results).items():
                summaries[label]["cases"] = cases
        how = f"{protocol}, stride {stride}" + f", {starts} starts" * (starts > 1)
        how += f", ended {after} frames after the last box" * (after is not None)
        how += f", detections on 1 frame in {every}" * (every > 0)
        click.echo(f"{len(sequences)} sequences, {how}, {clock} time")
        for table in _tables(summaries, by_sequence):
            click.echo("\n" + table)
        if draft:
            from ..evaluation.report import write_report

            method = {"protocol": protocol, "stride": stride, "clock": clock, "jobs": jobs}
            method |= {"starts": starts, "after": after, "detect_every": every}
            write_report(draft, method, summaries)


def _tables(summaries: dict[str, Summary], by_sequence: bool) -> Iterator[str]:
    """The details come first, so that the result is what stays on the screen."""
    first = next(iter(summaries.values()))
    if by_sequence:
        for label, summary in summaries.items():
            yield tables.time_table(label, summary["sequences"])
            yield tables.score_table(label, summary["sequences"])
    if len(first["sequences"]) > 1:
        yield tables.interval_table(summaries)
    yield tables.time_table("tracker", summaries)
    yield tables.score_table("tracker", summaries)
    if "cases" in first:
        yield tables.case_table(summaries)


def _available(models: Path | None) -> list[Contender]:
    trackers = []
    for name in (*BACKENDS, *PEERS):
        try:
            trackers.append(contender(name, models))
        except (ValueError, ImportError) as error:
            click.echo(f"Left out: {error}", err=True)
    return trackers
