"""A training run's folder: its checkpoint, its latest weights and its loss plot."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import NamedTuple

import torch
from matplotlib.figure import Figure
from torch.optim import Optimizer

from ...backends.cfnet.weights import Weights
from ..folder import claim, replacing
from .objective import Objective
from .recipe import Recipe


class Check(NamedTuple):
    """How a run stood at one step."""

    step: int
    training_loss: float
    validation_loss: float
    validation_found: float  # the share of pairs whose highest response is on the target


class Run:
    """Whenever it is killed, each file here is whole, and at most one check old."""

    def __init__(self, folder: Path, recipe: Recipe) -> None:
        self.folder, self.crops, self.weights = folder, folder / "crops", folder / "weights.npz"
        self.history: list[Check] = []
        self._recipe = dataclasses.asdict(recipe)
        self._checkpoint = folder / "checkpoint.pt"

    def claim(self) -> None:
        """Take an empty folder, or one in which this recipe was begun."""
        claim(self.folder, self._recipe)

    def resume(self, objective: Objective, optimisers: list[Optimizer]) -> int:
        """Load the checkpoint if there is one, and say how many steps are done."""
        if not self._checkpoint.exists():
            return 0
        state = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        objective.load_state_dict(state["objective"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        self.history = [Check(**check) for check in state["history"]]
        return int(state["step"])

    def save(self, step: int, objective: Objective, optimisers: list[Optimizer]) -> None:
        history = [check._asdict() for check in self.history]
        record = self._recipe | {"step": step, "history": history}
        del record["architecture"]  # the file has a place of its own for that
        with replacing(self.weights) as draft:
            Weights(objective.network, training=record).save(draft)
        with replacing(self.folder / "loss.png") as draft:
            _plot(self.history).savefig(draft)
        # Last, so that a run whose checkpoint is final has its final weights too.
        with replacing(self._checkpoint) as draft:
            state = {
                "objective": objective.state_dict(),
                "optimisers": [optimiser.state_dict() for optimiser in optimisers],
                "step": step,
                "history": history,
            }
            torch.save(state, draft)


def _plot(history: list[Check]) -> Figure:
    figure = Figure(figsize=(6, 4), tight_layout=True)
    axes = figure.subplots()
    steps = [check.step for check in history]
    axes.plot(steps, [check.training_loss for check in history], ".-", label="training, augmented")
    axes.plot(steps, [check.validation_loss for check in history], ".-", label="validation")
    axes.set(xlabel="step", ylabel="loss")
    axes.legend()
    return figure
