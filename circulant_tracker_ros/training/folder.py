"""The folder of a training run that may be killed at any time, and resumed."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def claim(folder: Path, recipe: dict[str, Any]) -> None:
    """Take an empty folder, or one in which this recipe was begun."""
    record = folder / "recipe.json"
    if record.exists():
        before, now = _flat(json.loads(record.read_text())), _flat(recipe)
        if changed := sorted(name for name in before | now if before.get(name) != now.get(name)):
            raise ValueError(
                f"{folder} holds a run that differs in {', '.join(changed)}: "
                "repeat its command to resume it, or choose another folder"
            )
        return
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.glob("[!.]*")):
        raise ValueError(f"{folder} is not empty, and holds no run to resume")
    with replacing(record) as draft:
        draft.write_text(json.dumps(recipe, indent=1))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, so that `path` is always whole."""
    draft = path.with_name(f".unfinished-{path.name}")
    yield draft
    with draft.open("ab") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def _flat(recipe: dict[str, Any]) -> dict[str, Any]:
    flat = dict(recipe)
    for group in "architecture", "schedule", "plan":
        flat |= flat.pop(group, {})
    return flat
