"""Settings declared once: keywords, command-line options and ROS parameters derive from them."""

from __future__ import annotations

import dataclasses
import math
import numbers
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T", bool, int, float, str)


@dataclass(frozen=True)
class Spec:
    """One setting. Its type is that of its default."""

    default: bool | int | float | str
    description: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()

    def parsed(self, text: str) -> bool | int | float | str:
        """Text that is not of this setting's type stays text, for `checked` to refuse by name."""
        if isinstance(self.default, bool):
            return {"true": True, "false": False}.get(text.lower(), text)
        if not isinstance(self.default, str):
            with suppress(ValueError):
                number = float(text)
                return (
                    int(number) if isinstance(self.default, int) and number.is_integer() else number
                )
        return text

    def checked(self, name: str, value: object) -> bool | int | float | str:
        """The value as this setting's type, or a ValueError that says what is allowed."""
        is_bool = isinstance(value, bool | np.bool_)
        if isinstance(self.default, bool):
            if not is_bool:
                raise ValueError(f"{name} must be true or false; got {value!r}")
            return bool(value)
        if isinstance(self.default, str):
            if not isinstance(value, str | os.PathLike):
                raise ValueError(f"{name} must be text; got {value!r}")
            if not self.choices:
                return str(value)
            if (choice := str(value).strip().lower()) not in self.choices:
                raise ValueError(f"{name} must be one of {', '.join(self.choices)}; got {value!r}")
            return choice
        if is_bool or not isinstance(value, numbers.Real) or not math.isfinite(value):
            raise ValueError(f"{name} must be a finite number; got {value!r}")
        number = float(value)
        if not self.low <= number <= self.high:
            raise ValueError(f"{name} must be from {self.low:g} to {self.high:g}; got {value!r}")
        if isinstance(self.default, int) and not number.is_integer():
            raise ValueError(f"{name} must be a whole number; got {value!r}")
        return int(number) if isinstance(self.default, int) else number


def user_path(text: str | Path) -> Path:
    """With `~` expanded. An unknown user's stays, where `Path.expanduser` raises a RuntimeError."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def setting(
    default: T,
    description: str,
    low: float = -math.inf,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
) -> T:
    """Declare a field of a `Settings` dataclass."""
    spec = Spec(default, description, low, high, choices)
    field: T = dataclasses.field(default=default, metadata={"spec": spec})
    return field


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields come from `setting`. Checked on construction."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.checked(name, getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {field.name: field.metadata["spec"] for field in dataclasses.fields(cls)}

    @classmethod
    def like(cls, name: str, default: T) -> T:
        """Declare this class's setting again, in a subclass, with another default."""
        spec = cls.specs()[name]
        return setting(default, spec.description, spec.low, spec.high, spec.choices)

    @classmethod
    def own(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Those of the values that this class declares."""
        return {name: values[name] for name in cls.specs() if name in values}
