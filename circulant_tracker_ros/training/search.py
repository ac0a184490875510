"""The search over tracking settings (Valmadre et al. 2017, appendix F), for any backend."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import optuna

from ..settings import Spec
from .space import defaults_within


def open_study(name: str, storage: str | None, sampler: str, seed: int | None) -> optuna.Study:
    """A new study, or the one of this name in a storage that other searches may share."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    kind = {"tpe": optuna.samplers.TPESampler, "random": optuna.samplers.RandomSampler}[sampler]
    try:
        return optuna.create_study(
            study_name=name,
            storage=storage,
            sampler=kind(seed=seed),
            direction="maximize",
            load_if_exists=True,
        )
    except Exception as error:  # each database's driver has errors of its own
        raise ValueError(f"cannot open the storage, such as sqlite:///tune.db: {error}") from None


def search(
    study: optuna.Study,
    task: dict[str, Any],
    space: dict[str, Spec],
    score: Callable[[dict[str, Any]], float],
    trials: int,
) -> None:
    """Add trials to a study. Its first is the defaults, so the best is never worse than they are.

    `task` says what is scored. A study that scored something else is refused.
    """
    if not space:
        raise ValueError("no setting is left to search: name some with --vary")
    before = study.user_attrs.get("task", task)
    if changed := [name for name in task if before.get(name) != task[name]]:
        raise ValueError(
            f"the study {study.study_name!r} was made with other {' and '.join(changed)}: "
            "its scores would not compare, so name another study"
        )
    study.set_user_attr("task", task)
    if not study.trials:
        study.enqueue_trial(defaults_within(space))
    study.optimize(
        lambda trial: score({name: _suggest(trial, name, spec) for name, spec in space.items()}),
        n_trials=trials,
    )


def _suggest(trial: optuna.Trial, name: str, spec: Spec) -> Any:
    if isinstance(spec.default, str | bool):
        return trial.suggest_categorical(name, spec.choices or (False, True))
    if isinstance(spec.default, int):
        return trial.suggest_int(name, math.ceil(spec.low), math.floor(spec.high))
    return trial.suggest_float(name, spec.low, spec.high, log=0 < 5 * spec.low < spec.high)
