"""The training loop."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from ...backends.cfnet.architecture import Architecture
from ...backends.cfnet.network import Network
from ...evaluation.sequences import Sequence
from ..synthesis.material import Sources, read_material
from .invented import Invented
from .objective import Objective
from .optimisers import optimisers_for
from .processes import Process
from .recipe import Recipe, Schedule
from .run import Check, Run
from .stem import load_stem
from .tracks import TrackCrops
from .views import Views
from .warps import Warps

VALIDATION_BATCHES = 32
WARM_UP = 0.02  # of the steps
# Batch norm is frozen after this share of the steps. Misfits are a batch of their own, and the
# network would learn to tell them by that batch's statistics, which tracking does not have.
SETTLING = 0.05


class _Batches(Dataset[list[Tensor]]):
    """A step's examples follow from its number, so a resumed run is the same run."""

    def __init__(self, views: Views, size: int, seed: tuple[int, ...]) -> None:
        self._views, self._size, self._seed = views, size, seed

    def __getitem__(self, step: int) -> list[Tensor]:
        random = np.random.default_rng((*self._seed, step))
        examples = [self._views.draw(random) for _ in range(self._size)]
        return [torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True)]


def train(
    folder: Path,
    training: list[Sequence],
    validation: list[Sequence],
    sources: Sources,
    architecture: Architecture,
    schedule: Schedule,
    process: Process,
    workers: int = 0,
) -> Run:
    """Train a network in this folder, or resume doing so. Every process must see the folder."""
    names = ([sequence.name for sequence in part] for part in (training, validation))
    counts = dict(Counter(photo.parent.name for photo in sources.masked))
    folders = [each.name for each in (*sources.pictures, *sources.cutouts)]
    run = Run(folder, Recipe(architecture, schedule, next(names), next(names), counts, folders))
    with process.device:
        material = read_material(sources._replace(masked=())) if sources.pictures else None
    torch.manual_seed(schedule.seed)
    network = Network(architecture, download=True)
    if schedule.stem:
        load_stem(network, schedule.stem)
    leads = process.rank == 0
    if leads:
        run.claim()
    process.wait()
    tracks = _cut(training, run.crops / "training", architecture, process) if training else []
    held_out = _cut(validation, run.crops / "validation", architecture, process)
    torch.manual_seed(schedule.seed)
    with process.device:
        invented = material and Invented(material, schedule.things, Warps(architecture))
    views = Views(architecture, tracks, sources.masked, invented)
    batches = _Batches(views, schedule.batch, (schedule.seed, process.rank))
    checks = _Batches(Views(architecture, held_out, augment=False), 4, ())

    objective = Objective(network, schedule.bfloat16)
    objective.to(process.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = optimisers_for(objective, schedule.weight_decay)
    done = run.resume(objective, optimisers)
    shared = process.share(objective)
    if leads and not done:
        run.save(0, objective, optimisers)

    steps = range(done + 1, schedule.steps + 1)
    loader = DataLoader(batches, batch_size=None, sampler=steps, num_workers=workers)
    bar = tqdm(loader, "training", schedule.steps, initial=done, disable=None if leads else True)
    losses = []
    for batch, step in zip(bar, steps, strict=True):
        objective.network.embedding.train(step <= math.ceil(SETTLING * schedule.steps))
        loss, _ = shared(*(tensor.to(process.device) for tensor in batch))
        objective.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = schedule.rate * _rate_share(step, schedule.steps)
            optimiser.step()
        losses.append(loss.detach())
        if step % schedule.check_every and step < schedule.steps:
            continue
        mean_loss = process.mean(torch.stack(losses).mean())
        losses.clear()
        if not math.isfinite(mean_loss):
            raise ValueError(f"the loss is not finite by step {step}: lower the rate")
        if leads:
            scores = _validate(objective, (checks[i] for i in range(VALIDATION_BATCHES)), process)
            run.history.append(check := Check(step, mean_loss, *scores))
            run.save(step, objective, optimisers)
            bar.write(
                f"step {step}: loss {check.training_loss:.3f}; in validation "
                f"{check.validation_loss:.3f}, with {check.validation_found:.1%} of targets found"
            )
    process.wait()
    return run


def _cut(
    sequences: list[Sequence], folder: Path, architecture: Architecture, process: Process
) -> list[TrackCrops]:
    tracks = [track for each in sequences if len((track := TrackCrops(each, folder)).frames) > 1]
    if not tracks:
        raise ValueError(f"no sequence for {folder.name} has boxes in two frames")
    share = tracks[process.rank :: process.peers]
    for track in tqdm(share, f"{folder.name} crops", disable=True if process.rank else None):
        track.cut(architecture)
    process.wait()
    return tracks


def _rate_share(step: int, steps: int) -> float:
    """A short rise, then a straight fall to nothing."""
    return min(step / (WARM_UP * steps), 1 - (step - 1) / steps)


def _validate(
    objective: Objective, batches: Iterable[list[Tensor]], process: Process
) -> list[float]:
    objective.eval()
    with torch.no_grad():
        scores = [
            torch.stack(objective(*(tensor.to(process.device) for tensor in batch)))
            for batch in batches
        ]
    objective.train()
    return torch.stack(scores).mean(0).tolist()
