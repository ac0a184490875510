"""The default backend: a correlation filter finds the target, and a small network outlines it."""

from .backend import Hybrid
from .settings import HybridSettings

__all__ = ["Hybrid", "HybridSettings"]
