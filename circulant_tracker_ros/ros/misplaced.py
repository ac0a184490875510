"""Telling a node's misspelt or misaddressed settings from the settings of other nodes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from .parameter_files import COMMAND_LINE, ParameterEntry

_NODES = {"tracker", "follower", "pan_tilt"}
_TELLING = 3  # so many of our settings, and nothing else, are no other node's by chance
# How like a setting a name must be to count as its misspelling, by difflib's ratio. In the node's
# own section it can be meant for no other; a launch file may pass one -p to all of its nodes.
_ALIKE_IN_OWN_SECTION, _ALIKE_AS_ARGUMENT = 0.6, 0.8


class Addressee:
    """A node with these settings. `others` are names that are known to be right elsewhere.

    `program` is the node's usual name, which a file may still have after the node was renamed.
    """

    def __init__(
        self, full_name: str, program: str, names: Collection[str], others: Collection[str]
    ) -> None:
        self._full_name, self._names, self._others = full_name, names, others
        self._name = full_name.rpartition("/")[2]
        self._aliases = {self._name} | ({program} & _NODES)

    def unknown(
        self, entries: Sequence[ParameterEntry]
    ) -> Iterator[tuple[ParameterEntry, str | None]]:
        """Entries that are meant for the node but name no setting, each with the likely one."""
        for entry in entries:
            if not entry.reaches(self._full_name) or self._is_known(entry.name):
                continue
            meant = self._setting(entry)
            if not entry.is_shared:
                yield entry, meant or self._nearest(entry.name, _ALIKE_IN_OWN_SECTION)
            elif entry.source == COMMAND_LINE:
                yield entry, meant or self._nearest(entry.name, _ALIKE_AS_ARGUMENT, shared=True)
            elif meant:
                yield entry, meant

    def misaddressed(self, entries: Sequence[ParameterEntry]) -> Iterator[ParameterEntry]:
        """Settings that are meant for the node, under a name that does not match it."""
        for entry in entries:
            if entry.reaches(self._full_name) or not self._setting(entry):
                continue
            # Each file stands alone. Launch passes its arguments as one more, and one argument
            # that arrives says nothing for the limits that do not.
            file = [each for each in entries if each.source == entry.source]
            arrived = [e for e in file if e.name in self._names and e.reaches(self._full_name)]
            section = [each for each in file if each.section == entry.section]
            if self._is_astray(entry, section, arrived):
                yield entry

    def _is_astray(
        self, entry: ParameterEntry, section: list[ParameterEntry], arrived: list[ParameterEntry]
    ) -> bool:
        values = [each.value for each in arrived if each.name == entry.name]
        if entry.node == self._name:
            # Beside an entry for this robot, it is another robot's. But one with no namespace
            # beside a mere `/**` has more likely had its namespace forgotten.
            bare = entry.section == f"/{self._name}"
            return not (values or any(not bare or each.section != "/**" for each in arrived))
        if entry.node == "tracker" or (
            "tracker" in entry.node and all(self._is_familiar(each) for each in section)
        ):
            return entry.value not in values  # the tracker has no use for it
        if values:
            return False
        if self._is_like_ours(entry.node):
            return True
        if any(node in entry.node for node in _NODES - self._aliases):
            return False  # the nodes that move have some names in common
        if not all(self._setting(each) or each.name == "use_sim_time" for each in section):
            return set(entry.section) <= set("/*")
        if arrived:
            return False
        related = entry.is_shared or any(alias in entry.node for alias in self._aliases)
        return related or sum(each.name in self._names for each in section) >= _TELLING

    def _is_like_ours(self, node: str) -> bool:
        """`follower_node` is, and `waypoint_follower` is not."""
        return any(_is_slip(node.removesuffix("_node"), alias) for alias in self._aliases)

    def _is_known(self, name: str) -> bool:
        return name in self._names or name in self._others or name.startswith("qos_overrides.")

    def _is_familiar(self, entry: ParameterEntry) -> bool:
        return self._is_known(entry.name) or self._setting(entry) is not None

    def _setting(self, entry: ParameterEntry) -> str | None:
        """The setting that the entry names, rightly or by a slip of the hand."""
        if self._is_known(entry.name):
            return entry.name if entry.name in self._names else None
        # `follower: max_speed:` below ros__parameters, where above was meant.
        group, _, name = entry.name.rpartition(".")
        if group and entry.is_shared and not self._is_like_ours(group):
            return None
        return next((each for each in self._names if _is_slip(name, each)), None)

    def _nearest(self, name: str, likeness: float, shared: bool = False) -> str | None:
        names = [each for each in self._names if not (shared and _extends(name, each))]
        return next(iter(get_close_matches(name, names, 1, likeness)), None)


def _extends(name: str, other: str) -> bool:
    """As other packages' `base_frame_id` and `max_speed_x` do."""
    return name.startswith(f"{other}_") or name.endswith(f"_{other}")


def _is_slip(typed: str, meant: str) -> bool:
    """Whether at most one letter is wrong, missing, extra or swapped with its neighbour.

    Two would take in other nodes' settings: `min_speed`, `max_range`, `max_deceleration`.
    """
    if _extends(typed, meant):
        return False
    a, b = (re.sub(r"[-_ ]", "", each).casefold() for each in (typed, meant))
    while a and a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]
