"""The default backend: a correlation filter and a network find the target; another outlines it."""

from .backend import Hybrid
from .settings import HybridSettings

__all__ = ["Hybrid", "HybridSettings"]
