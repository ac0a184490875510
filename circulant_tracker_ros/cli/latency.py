"""`circulant-tracker latency`: what the node adds to the cost of moving an image through ROS."""

from __future__ import annotations

from itertools import product
from typing import Any

import click

from .needs_ros import needs_ros
from .options import tracker_options

_SIZES = (640, 480), (1920, 1080)
_Sizes = tuple[tuple[int, int], ...]


@click.command()
@click.option(
    "--size",
    "sizes",
    type=(click.IntRange(160, 4096), click.IntRange(120, 4096)),
    multiple=True,
    default=_SIZES,
    metavar="WIDTH HEIGHT",
    help="An image size; may be repeated.  [default: 640 480 and 1920 1080]",
)
@click.option("--frames", type=click.IntRange(min=1), default=300, show_default=True)
@click.option("--rate", type=click.FloatRange(1, 1000), default=30.0, show_default=True, help="Hz.")
@click.option("--crowd", is_flag=True, help="Instead: the CPU time of one target and of eight.")
@tracker_options
def latency(
    sizes: _Sizes,
    frames: int,
    rate: float,
    crowd: bool,
    backend: str,
    settings: dict[str, Any],
) -> None:
    """Time the node from publishing an image to receiving its detection, beside an empty node.

    Both get the same generated bgr8 frames over your DDS; Fast DDS has the shipped profile.
    """
    with needs_ros("latency"):
        from ..ros import dds

        dds.isolate()

    report = _report_crowd if crowd else _report_delays
    report(sizes, frames, rate, {**settings, "backend": backend})


def _report_delays(sizes: _Sizes, frames: int, rate: float, parameters: dict[str, Any]) -> None:
    with needs_ros("latency"):
        from ..harness.latency import measure

    click.echo("image      node     answered  median ms  p99 ms  resident MB  private MB")
    row = "{:<11}{:<8}{:>9.1%}{:>11.2f}{:>8.2f}{:>13.0f}{:>12.0f}"
    for size in sizes:
        for name, timing in measure(size, frames, rate, parameters).items():
            click.echo(row.format(f"{size[0]}x{size[1]}", name, *timing))


def _report_crowd(sizes: _Sizes, frames: int, rate: float, parameters: dict[str, Any]) -> None:
    with needs_ros("latency"):
        from ..harness.crowd import measure

    click.echo("image      encoding  tracked  CPU ms  private MB  vs one")
    row = "{:<11}{:<10}{:>7}{:>8.2f}{:>12.0f}{:>7.2f}x"
    for size, encoding in product(sizes, ("bgr8", "jpeg")):
        loads = measure(size, encoding == "jpeg", frames, rate, parameters)
        for load in loads:
            ratio = load.cpu_ms / loads[0].cpu_ms
            click.echo(row.format(f"{size[0]}x{size[1]}", encoding, *load, ratio))
