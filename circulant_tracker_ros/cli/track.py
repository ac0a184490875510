"""`circulant-tracker track`: one target through footage, without ROS."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

import click
from tqdm import tqdm

from ..box import Box
from ..media.drawing import annotate, write_video
from ..media.outputs import new_output
from ..media.sources import Shot, Source, open_source
from ..tracking.estimate import Estimate, State
from ..tracking.tracker import Tracker, create_tracker
from .moments import Moment
from .options import BOX, tracker_options
from .window import MAX_SIDE, DisplayWindow, open_window

CSV_HEADER = "frame,stamp,x,y,width,height,confidence,state\n"
_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("source")
@click.option("--box", type=BOX, help="The target at the start. Without it, drag one.")
@click.option(
    "--start", default="0", help="The frame, or the time as in 4.5s or 1:30, to start at."
)
@click.option("--topic", help="The image topic, if a bag has several.")
@click.option("--out", type=_PATH, help="Write the boxes to this CSV file.")
@click.option("--video", type=_PATH, help="Write a video with the boxes drawn in.")
@click.option("--show", is_flag=True, help="Watch in a window. Space pauses, to pick anew.")
@tracker_options
def track(
    source: str,
    box: Box | None,
    start: str,
    topic: str | None,
    out: Path | None,
    video: Path | None,
    show: bool,
    backend: str,
    settings: dict[str, Any],
) -> None:
    """Track a target in SOURCE: a video, an image folder, a bag or a camera number.

    Without --out or --video, the CSV goes to standard output.
    """
    if out and video and out.resolve() == video.resolve():
        raise ValueError(f"--out and --video are both {out}")
    moment, tracker = Moment.of(start), create_tracker(backend, **settings)
    states: Counter[State] = Counter()
    with ExitStack() as stack:
        footage = stack.enter_context(open_source(source, topic))
        table = _open_table(stack, out) if out else None if video else sys.stdout
        film = stack.enter_context(write_video(video, footage.rate)) if video else None
        advice = "leave out --show" if box else "give the target with --box X,Y,W,H"
        window = stack.enter_context(open_window(advice)) if show or not box else None
        # None lets tqdm decide: a bar only on a terminal.
        hidden = True if table and table.isatty() else None
        bar = stack.enter_context(
            tqdm(total=footage.count, unit="frame", leave=False, disable=hidden)
        )
        try:
            for shot, estimate in _follow(tracker, footage, moment, box, window):
                if table:
                    table.write(("" if states else CSV_HEADER) + csv_row(shot, estimate))
                    if not out:
                        table.flush()  # another program may be acting on each row
                states[estimate.state] += 1
                if film:
                    film(annotate(shot.frame, *estimate))
                if window:
                    picture = annotate(shot.frame, *estimate, max_side=MAX_SIDE)
                    window.show(picture, 0 if footage.live else 1 / footage.rate)
                bar.update(shot.number + 1 - bar.n)
        except KeyboardInterrupt:
            # This is how a camera's run ends, and it cannot be run again, so its results are kept.
            if not (footage.live and states):
                raise
    skipped = f", {footage.skipped} skipped" if footage.skipped else ""
    wrote = "".join(f" Wrote {path}." for path in (out, video) if path)
    tally = f"{states[State.TRACKING]} tracking, {states[State.LOST]} lost{skipped}"
    click.echo(f"{states.total() + footage.skipped} frames: {tally}.{wrote}", err=True)


def csv_row(shot: Shot, estimate: Estimate) -> str:
    # In whole numbers, since a float would round a ROS stamp.
    seconds, nanoseconds = divmod(abs(shot.stamp), 10**9)
    stamp = f"{'-' * (shot.stamp < 0)}{seconds}.{nanoseconds:09d}"
    box = ",".join(f"{value:.2f}" for value in estimate.box)
    return f"{shot.number},{stamp},{box},{estimate.confidence:.3f},{estimate.state.value}\n"


def _open_table(stack: ExitStack, path: Path) -> TextIO:
    return stack.enter_context(stack.enter_context(new_output(path)).open("w", encoding="ascii"))


def _follow(
    tracker: Tracker, footage: Source, start: Moment, box: Box | None, window: DisplayWindow | None
) -> Iterator[tuple[Shot, Estimate]]:
    shots = iter(footage)
    first, meant = start.reach(shots)
    footage.skipped = 0  # those before the start are not missed
    if box is None:
        assert window is not None
        first, box = window.pick(first, shots, 0 if footage.live else 1 / footage.rate)
        _announce(first, box, footage)
    elif not meant:
        which = "the frame at --start" if any(start) else "the first frame"
        raise ValueError(f"{which}, which --box describes, is unreadable")
    yield first, tracker.start(first.frame, box, first.stamp / 1e9)
    for shot in shots:
        try:
            if window and window.paused and (box := window.pick_anew(shot)):
                _announce(shot, box, footage)
                estimate = tracker.start(shot.frame, box, shot.stamp / 1e9)
            else:
                estimate = tracker.update(shot.frame, shot.stamp / 1e9)
        except ValueError as error:
            footage.skip(shot.number, error)
        else:
            yield shot, estimate


def _announce(shot: Shot, box: Box, footage: Source) -> None:
    start = f" --start {shot.number}" if shot.number and not footage.live else ""
    click.echo(f"Tracking --box {box}{start}", err=True)
