"""What one target and a crowd of them cost the node."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count, islice
from typing import Any, NamedTuple

from ..media.cdr import SECOND, serialize_image
from ..media.synthetic import CROWD_GRID, side_by_side, to_and_fro
from .replay import start_player

_CLIP_FRAMES = 20  # played to and fro
_WARM_UP_FRAMES = 100  # which also fill the buffer of past frames


class Load(NamedTuple):
    tracked: int  # in the last frame
    cpu_ms: float  # a frame
    private_mb: float


def measure(
    size: tuple[int, int], compressed: bool, frames: int, rate: float, parameters: Mapping[str, Any]
) -> list[Load]:
    """With one target, and then with all. Each image waits for the answer to the one before."""
    boxes, pictures = side_by_side(_CLIP_FRAMES, size, CROWD_GRID)
    stamps, loads = count(SECOND, round(SECOND / rate)), []
    with start_player("/crowd", compressed, parameters, None) as player:
        client = player.client
        for tracked in boxes[:1], boxes:
            clip = to_and_fro(pictures)
            images = (serialize_image(each, next(stamps), compressed=compressed) for each in clip)
            client.clear_target()
            player.play(next(images))
            for box in tracked:
                player.set_target(box, service="add_target")
            for image in islice(images, _WARM_UP_FRAMES):
                player.play(image)
            began = client.cpu_seconds()
            for image in islice(images, frames):
                reply = player.play(image)
            cpu_ms = 1e3 * (client.cpu_seconds() - began) / frames
            loads.append(Load(reply.tracked, cpu_ms, client.memory_mb("RssAnon")))
    return loads
