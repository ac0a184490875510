"""The follower's ROS parameters."""

from __future__ import annotations

import logging
from dataclasses import replace

from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..guidance.control import FollowSettings
from .declaring import descriptor, given_values, refuse_misplaced
from .specs import allowed

log = logging.getLogger(__name__)


class FollowerParameters:
    def __init__(self, node: Node) -> None:
        self.current = FollowSettings(**FollowSettings.own(given_values(node)))
        for name, spec in FollowSettings.specs().items():
            described = descriptor(spec.description, allowed(spec), read_only=name == "stamped")
            value = getattr(self.current, name)
            node.declare_parameter(name, value, described, ignore_override=True)
        refuse_misplaced(node, FollowSettings.specs())
        node.add_on_set_parameters_callback(self._on_set)

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = FollowSettings.own({each.name: each.value for each in parameters})
        try:
            self.current = replace(self.current, **changes)
        except ValueError as error:
            log.warning("parameters refused: %s", error)
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
