"""The default backend's settings.

No name is another backend's: a dump of the node's parameters holds those too, with their values.
"""

from dataclasses import dataclass

from ...networks.embedder import embedder_setting
from ...settings import Settings, setting


@dataclass(frozen=True)
class HybridSettings(Settings):
    refiner: str = setting("", "ONNX file from train-hybrid; empty for the shipped network")
    spotter: str = setting("", "ONNX file from train-hybrid --afresh; empty for the shipped one")
    embedder: str = embedder_setting()
    filter_area: float = setting(4.3, "Side of the filter's window, in target sides", 3, 8)
    filter_inertia: float = setting(9.0, "How hard the filter holds on to its last form", 0, 1000)
    colour_weight: float = setting(0.9, "Of the colours, against the filter's peak", 0, 10)
    colour_rate: float = setting(0.04, "Weight of each new view in the colour model", 0, 1)
    spotter_peak: float = setting(0.1, "Filter's peak below which the spotter is asked", 0, 1)
    spotter_weight: float = setting(0.1, "What a sure spotter adds to the filter's response", 0, 1)
    # In sides of the refiner's crop.
    centre_doubt: float = setting(0.05, "Expected error that halves the refiner's shift", 0.001, 1)
    size_doubt: float = setting(0.045, "Expected error that halves its change of size", 0.001, 1)
