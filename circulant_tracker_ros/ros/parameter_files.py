"""Every parameter on a node's command line and in its files, whichever node it is addressed to.

rclpy hands a node only those that match its name, and drops the rest without a word.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

log = logging.getLogger(__name__)

COMMAND_LINE = "the command line"
_RULE = re.compile(r"(?:(\w+):(?!=))?(.+?):=(.*)", re.DOTALL)  # [node:]name:=value
# rcl reads with libyaml, which allows a little more than PyYAML's own parser does.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class ParameterEntry(NamedTuple):
    source: str  # a file's path, or COMMAND_LINE
    section: str  # the node's name with its namespace, perhaps with wildcards; it begins with /
    name: str
    value: str  # as written; empty for a list

    @property
    def node(self) -> str:
        """The section without its namespace."""
        return self.section.rpartition("/")[2]

    @property
    def is_shared(self) -> bool:
        """Whether the section is for nodes of any name."""
        return self.node in ("*", "**")

    def reaches(self, full_name: str) -> bool:
        """By rclpy's rule: `/*` is one part of a name, and `/**` is any number, or none."""
        wildcards = {"*": r"/\w+", "**": r"(/\w+)*"}
        parts = self.section.split("/")[1:]
        pattern = "".join(wildcards.get(part, re.escape(f"/{part}")) for part in parts)
        return re.fullmatch(pattern, full_name) is not None

    def __str__(self) -> str:
        if self.source == COMMAND_LINE:
            return f"-p {self.name}" if self.is_shared else f"-p {self.node}:{self.name}"
        return f"{self.name} under {self.section} in {self.source}"


def given_entries(arguments: Sequence[str]) -> list[ParameterEntry]:
    """From a command line that rcl has accepted."""
    entries: list[ParameterEntry] = []
    words, for_ros = iter(arguments), False
    for word in words:
        if word in ("--ros-args", "--"):
            for_ros = word == "--ros-args"
        elif for_ros and word == "--params-file":
            entries += _read(next(words, ""))
        elif for_ros and word in ("-p", "--param") and (rule := _RULE.match(next(words, ""))):
            entries.append(ParameterEntry(COMMAND_LINE, f"/{rule[1] or '**'}", rule[2], rule[3]))
    return entries


def _read(path: str) -> list[ParameterEntry]:
    try:
        if not Path(path).is_file():
            raise OSError("it can be read only once")  # a pipe, which rcl has emptied
        # As a tree, since a dictionary would lose a repeated section, where rcl merges the two.
        documents = list(yaml.compose_all(Path(path).read_bytes(), _LOADER))
    except (OSError, yaml.YAMLError) as error:
        log.warning("the names in %s cannot be checked: %s", path, error)
        return []
    entries = []
    for keys, value in (leaf for document in documents for leaf in _leaves(document, ())):
        if "ros__parameters" in keys:
            split = keys.index("ros__parameters")
            section = "/" + "/".join(filter(None, (key.strip("/") for key in keys[:split])))
            entries.append(ParameterEntry(path, section, ".".join(keys[split + 1 :]), value))
    return entries


def _leaves(tree: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(tree, yaml.MappingNode):
        for key, branch in tree.value:
            yield from _leaves(branch, (*keys, key.value))
    else:
        yield keys, tree.value if isinstance(tree, yaml.ScalarNode) else ""
