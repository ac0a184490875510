"""Gradient descent for small convolutional networks, on examples that are made on the device."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from .folder import replacing

MUON_RATE, MUON_DECAY, MOMENTUM = 0.02, 0.02, 0.92
ADAM_RATE = 3e-3
PRETRAINED = 0.06  # of that rate, for weights that have learnt from real pictures
CHECK_EVERY = 250  # steps
_REHEARSALS = 3  # steps before a CUDA graph is recorded, in which torch sets up its buffers


def descend(
    network: nn.Module,
    loss: Callable[[], Tensor],
    steps: int,
    pace: float = 1.0,
    checkpoint: Path | None = None,
    pretrained: nn.Module | None = None,
) -> None:
    """Train in place, with a progress bar, from the checkpoint if that exists.

    `loss` makes a new batch at each call, and `pace` is a factor on the learning rates.
    The `pretrained` part of the network changes slowly, and does not decay.
    """
    network.train().to(memory_format=torch.channels_last)
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    descent, mean = _Descent(network, loss, pretrained), 0.0
    done = descent.load(checkpoint) if checkpoint and checkpoint.exists() else 0
    paces = (pace * _schedule(step / steps) for step in range(done, steps))
    with tqdm(descent.run(paces), "training", steps, initial=done, mininterval=1) as bar:
        for count, value in enumerate(bar, 1):
            mean += (float(value) - mean) / min(count, 200)
            if not math.isfinite(mean):
                raise ValueError(f"the loss is not finite at step {done + count}")
            bar.set_postfix_str(f"loss {mean:.3f}", refresh=False)
            if checkpoint and count % CHECK_EVERY == 0:
                descent.save(checkpoint, done + count)


def _schedule(done: float) -> float:
    """A short rise, a plateau, and a long straight fall."""
    return min(0.05 + done / 0.02, 1, (1 - done) / 0.7)


class _Descent:
    """Muon (Jordan et al. 2024) for the hidden 3 x 3 convolutions, and AdamW for the rest."""

    def __init__(
        self, network: nn.Module, loss: Callable[[], Tensor], pretrained: nn.Module | None = None
    ) -> None:
        self._loss = loss
        kept = dict.fromkeys(pretrained.parameters() if pretrained else ())
        weights = [each for each in network.parameters() if each not in kept]
        self._kernels = [each for each in weights if _is_hidden_kernel(each)]
        self._velocities = [torch.zeros_like(each) for each in self._kernels]
        self._cuda = weights[0].is_cuda
        # Rates are tensors, so that a recorded graph sees them change.
        self._pace, self._adam_rates = weights[0].new_zeros(()), weights[0].new_zeros(2)
        groups: list[dict[str, Any]] = [
            {"params": [each for each in weights if not _is_hidden_kernel(each)]},
            {"params": list(kept), "weight_decay": 0.0},
        ]
        self._adam = torch.optim.AdamW(
            groups, 0.0, (0.9, 0.98), weight_decay=0.02, capturable=self._cuda
        )
        self._network = network

    def save(self, path: Path, done: int) -> None:
        state = {
            "network": self._network.state_dict(),
            "adam": self._adam.state_dict()["state"],
            "velocities": self._velocities,
            "random": torch.get_rng_state(),
            "done": done,
        }
        with replacing(path) as draft:
            torch.save(state, draft)

    def load(self, path: Path) -> int:
        """Gives the number of steps that are done."""
        state = torch.load(path, map_location="cpu", weights_only=True)
        self._network.load_state_dict(state["network"])
        self._adam.load_state_dict(self._adam.state_dict() | {"state": state["adam"]})
        for velocity, saved in zip(self._velocities, state["velocities"], strict=True):
            velocity.copy_(saved)
        torch.set_rng_state(state["random"])
        if self._cuda:  # new examples, though not those of a run that never stopped
            torch.cuda.manual_seed(state["done"])
        return int(state["done"])

    def run(self, paces: Iterable[float]) -> Iterator[Tensor]:
        """Give each step's loss."""
        self._set_pace(0)
        step = self._recorded() if self._cuda else self._step
        for pace in paces:
            self._set_pace(pace)
            yield step()

    def _set_pace(self, pace: float) -> None:
        self._pace.fill_(pace)
        for index, share in enumerate((1, PRETRAINED)):
            rate = pace * share * ADAM_RATE
            held = self._adam_rates[index].fill_(rate)
            self._adam.param_groups[index]["lr"] = held if self._cuda else rate

    def _recorded(self) -> Callable[[], Tensor]:
        """A step is thousands of small kernels, which take longer to launch than to run."""
        stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            for _ in range(_REHEARSALS):
                self._step()
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream):
            loss = self._step()

        def replay() -> Tensor:
            graph.replay()
            return loss

        return replay

    def _step(self) -> Tensor:
        self._network.zero_grad()
        loss = self._loss()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(self._network.parameters(), 5)
        self._adam.step()
        rate = MUON_RATE * self._pace
        with torch.no_grad():
            for kernel, velocity in zip(self._kernels, self._velocities, strict=True):
                assert kernel.grad is not None
                velocity.lerp_(kernel.grad, 1 - MOMENTUM)
                direction = orthogonalised(kernel.grad.lerp(velocity, MOMENTUM).flatten(1))
                kernel.sub_(rate * (direction.view(kernel.shape) + MUON_DECAY * kernel))
        return loss.detach()


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with singular values near 1, by Newton-Schulz iteration."""
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix


def _is_hidden_kernel(weight: Tensor) -> bool:
    return weight.shape[2:] == (3, 3) and weight.shape[1] > 4
