"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ..backends import BACKENDS, DEFAULT_BACKEND
from ..box import Box, as_box
from ..settings import Settings, Spec
from ..tracking.specs import setting_specs

Command = TypeVar("Command", bound=Callable[..., Any])


class _BoxType(click.ParamType):  # type: ignore[type-arg, unused-ignore]  # generic in new click
    name = "X,Y,W,H"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Box:
        try:
            return as_box(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


BOX = _BoxType()


def tracker_options(command: Command) -> Command:
    """Add `--backend` and every setting. The command gets `backend` and `settings`."""
    return click.option(
        "--backend",
        type=click.Choice(list(BACKENDS), case_sensitive=False),
        default=DEFAULT_BACKEND,
        show_default=True,
        help="The appearance model. The options below are its settings.",
    )(setting_options(command))


def setting_options(command: Command) -> Command:
    """Add an option for each backend's settings. The command gets those given, as `settings`.

    The options have no defaults of their own, because backends that share a name differ in them.
    """
    for name, specs in reversed(setting_specs().items()):
        extras = {"expose_value": False, "callback": _collect, "help": _help(specs)}
        command = _option(name, next(iter(specs.values())), default=None, **extras)(command)
    return command


def _option(name: str, spec: Spec, **extras: Any) -> Callable[[Command], Command]:
    """The setting checks its own range and choices."""
    flag = name.replace("_", "-")
    flags = f"--{flag}/--no-{flag}" if isinstance(spec.default, bool) else f"--{flag}"
    return click.option(flags, type=type(spec.default), **extras)


def _meaning(spec: Spec) -> str:
    return spec.description + (f" ({', '.join(spec.choices)})" if spec.choices else "")


def _collect(ctx: click.Context, param: click.Parameter, value: Any) -> None:
    settings = ctx.params.setdefault("settings", {})
    if value is not None:
        settings[param.name] = value


def _help(specs: dict[str, Spec]) -> str:
    users: dict[str, list[str]] = {}
    for backend, own in specs.items():
        users.setdefault(str(own.default) or "none", []).append(backend)
    defaults = "; ".join(f"{', '.join(names)}: {default}" for default, names in users.items())
    return f"{_meaning(next(iter(specs.values())))}.  [{defaults}]"


def plain_options(kind: type[Settings]) -> Callable[[Command], Command]:
    """An option for each setting of one class."""

    def add(command: Command) -> Command:
        for name, spec in reversed(kind.specs().items()):
            extras = {"show_default": True, "help": f"{_meaning(spec)}."}
            command = _option(name, spec, default=spec.default, **extras)(command)
        return command

    return add


device_option = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"], False), default="auto", show_default=True
)
starts_option = click.option(
    "--starts",
    type=click.IntRange(1, 100),
    default=1,
    show_default=True,
    metavar="N",
    help="Make each run N times, from slightly shifted boxes.",
)
