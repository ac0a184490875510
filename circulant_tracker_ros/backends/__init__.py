"""The appearance models. A new one is a file here and a line in `BACKENDS`."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ..settings import Settings
from .cfnet import CFNetSettings, create_cfnet
from .csk import create_csk
from .hybrid import Hybrid, HybridSettings
from .interface import Backend
from .kcf import Kcf, KcfSettings
from .kernel_filter import KernelSettings


class Entry(NamedTuple):
    settings: type[Settings]
    create: Callable[[Any], Backend]
    loop: Mapping[str, Any] = MappingProxyType({})  # its own defaults for the loop's settings


BACKENDS = {
    # The cheaper a backend's frames, the more a check adds to them.
    "csk": Entry(KernelSettings, create_csk, {"check_time": 0.4}),
    "kcf": Entry(KcfSettings, Kcf, {"check_time": 0.35}),
    "hybrid": Entry(
        HybridSettings, Hybrid, {"pursue": True, "search_time": 0.07, "rest_time": 0.15}
    ),
    "cfnet": Entry(CFNetSettings, create_cfnet, {"pursue": True}),
}
DEFAULT_BACKEND = "hybrid"
