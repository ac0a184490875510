"""`circulant-tracker latency`: what the node adds to the cost of moving an image through ROS."""

from __future__ import annotations

from typing import Any

import click

from .needs_ros import needs_ros
from .options import tracker_options

_SIZES = (640, 480), (1920, 1080)
_HEADER = "image      node     answered  median ms  p99 ms  resident MB  private MB"
_ROW = "{:<11}{:<8}{:>9.1%}{:>11.2f}{:>8.2f}{:>13.0f}{:>12.0f}"
_CROWD_HEADER = "image      encoding  tracked  CPU ms  private MB  vs one"
_CROWD_ROW = "{:<11}{:<10}{:>7}{:>8.2f}{:>12.0f}{:>7.2f}x"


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
    sizes: tuple[tuple[int, int], ...],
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
        from ..harness import crowd as crowds
        from ..harness.latency import measure

    parameters = {**settings, "backend": backend}
    click.echo(_CROWD_HEADER if crowd else _HEADER)
    for size in sizes:
        image = f"{size[0]}x{size[1]}"
        if crowd:
            for encoding in "bgr8", "jpeg":
                loads = crowds.measure(size, encoding == "jpeg", frames, rate, parameters)
                for load in loads:
                    ratio = load.cpu_ms / loads[0].cpu_ms
                    click.echo(_CROWD_ROW.format(image, encoding, *load, ratio))
        else:
            for name, timing in measure(size, frames, rate, parameters).items():
                click.echo(_ROW.format(image, name, *timing))
