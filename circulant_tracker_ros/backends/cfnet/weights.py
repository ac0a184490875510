"""The weights file: a NumPy .npz of plain arrays, and a JSON header among them.

Nothing in it is pickled. A change that an earlier release could not read raises `VERSION`, and
files of every earlier version must still load. So the header spells out the whole architecture,
and leaves nothing to a default.
"""

from __future__ import annotations

import dataclasses
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...settings import user_path
from ..calibrations import KEY, as_calibration
from .architecture import Architecture
from .network import Network
from .settings import MotionSettings

FORMAT = "circulant_tracker_ros.cfnet"
VERSION = 2
_IN_VERSION_1: dict[str, Any] = {"kernel": 11}  # which did not state it
SHIPPED = Path(__file__).with_name("conv2.npz")


@dataclass(frozen=True)
class Weights:
    network: Network
    tracking: MotionSettings = field(default_factory=MotionSettings)
    training: dict[str, Any] = field(default_factory=dict)  # a record for people; never acted on
    calibration: Mapping[str, Any] = field(default_factory=dict)  # empty: none was fitted

    def save(self, path: Path) -> None:
        architecture = dataclasses.asdict(self.network.architecture)
        added = {name: architecture.pop(name) for name in _IN_VERSION_1}
        is_old = added == _IN_VERSION_1  # so that every release can read it
        header = {
            "format": FORMAT,
            "version": 1 if is_old else VERSION,
            "architecture": architecture if is_old else architecture | added,
            "tracking": dataclasses.asdict(self.tracking),
            "training": self.training,
        }
        if self.calibration:
            header[KEY] = dict(self.calibration)
        text = json.dumps(header)  # if this fails, the file is still as it was
        arrays: dict[str, Any] = {
            name: np.array(tensor.cpu().numpy(), order="C")
            for name, tensor in self.network.state_dict().items()
        }
        with path.open("wb") as file:  # given a name, NumPy would add a suffix to it
            np.savez(file, header=text, **arrays)


def load_weights(path: Path | str = "") -> Weights:
    """The weights in a file, or the shipped ones. A ValueError says why they cannot be used."""
    path = user_path(path or SHIPPED)
    if path.suffix.lower() == ".mat":
        raise ValueError(
            f"{path} is a MATLAB file: convert it with circulant-tracker import-weights"
        )
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return _read(dict(archive))
    except OSError as error:
        raise ValueError(f"cannot read the weights {path}: {error.strerror}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise ValueError(f"{path} is cut short, damaged, or not a weights file") from None
    except (ValueError, TypeError, KeyError, RuntimeError) as error:
        raise ValueError(f"cannot use the weights {path}: {error}") from None


def _read(arrays: dict[str, Any]) -> Weights:
    header = json.loads(str(arrays.pop("header", "{}")))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError("they were not written by circulant-tracker")
    if header["version"] > VERSION:
        raise ValueError(
            f"their format is version {header['version']}, and this release reads up to {VERSION}"
        )
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"{name} holds values that are not finite")
    with torch.random.fork_rng(devices=[]):  # loading must not move the caller's random numbers
        network = Network(Architecture(**(_IN_VERSION_1 | header["architecture"])))
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    motion = MotionSettings(**MotionSettings.own(header["tracking"]))
    return Weights(network.eval(), motion, header["training"], as_calibration(header.get(KEY, {})))
