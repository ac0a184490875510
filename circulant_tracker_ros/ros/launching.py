"""What the launch files share: an argument for each of a node's parameters."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

from ..settings import Spec
from ..tracking.specs import setting_specs
from .specs import NODE_SPECS, allowed, describe


def spec_arguments(specs: Mapping[str, Spec]) -> list[DeclareLaunchArgument]:
    """Each is empty by default, which leaves the choice to the parameter file or the node."""
    return [
        _argument(name, f"{spec.description}: {allowed(spec)} ({spec.default!r})")
        for name, spec in specs.items()
    ]


def tracker_arguments(*node_parameters: str) -> list[DeclareLaunchArgument]:
    """The parameter file, these of the tracker node's own parameters, and every setting."""
    return [
        _argument("params_file", "A ROS parameter file; arguments override it"),
        *spec_arguments({name: NODE_SPECS[name] for name in node_parameters}),
        *(_argument(name, describe(specs)) for name, specs in setting_specs().items()),
    ]


def given_parameters(context: LaunchContext, specs: Mapping[str, Spec]) -> dict[str, Any]:
    """The parameters that were given as arguments, each as its own type where it is one."""
    texts = {name: context.launch_configurations.get(name) for name in specs}
    return {name: specs[name].parsed(text) for name, text in texts.items() if text}


def given_file(context: LaunchContext) -> Path | None:
    """The parameter file, if one was given. Launch itself would only warn of a missing one."""
    if not (name := context.launch_configurations["params_file"]):
        return None
    if not (path := Path(name).expanduser()).is_file():
        raise FileNotFoundError(f"params_file {name} is not a file")
    return path


def node_parameters(context: LaunchContext, specs: Mapping[str, Spec]) -> list[Any]:
    """A node's `parameters`: the file, then the arguments."""
    given = given_parameters(context, specs)
    if context.launch_configurations["use_sim_time"]:
        given["use_sim_time"] = is_true("use_sim_time", context)
    # Launch would otherwise read text as YAML, and turn a box or a path into something else.
    values = {name: ParameterValue(value, value_type=type(value)) for name, value in given.items()}
    return [source for source in (given_file(context), values) if source]


def driver_description(
    tracker: Path, name: str, specs: Mapping[str, Spec], topic: str, topic_description: str
) -> LaunchDescription:
    """The tracker's launch file, and the node of this name, which moves a robot through `topic`."""

    def driver(context: LaunchContext) -> list[Node]:
        arguments = context.launch_configurations
        node = Node(
            package="circulant_tracker_ros",
            executable=name,
            name=name,
            namespace=arguments["namespace"],
            parameters=node_parameters(context, specs),
            remappings=[(topic, arguments[topic])],
            output="screen",
        )
        return [node]

    return LaunchDescription(
        [
            DeclareLaunchArgument(topic, default_value=topic, description=topic_description),
            *spec_arguments(specs),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(str(tracker))),
            OpaqueFunction(function=driver),
        ]
    )


def is_true(name: str, context: LaunchContext) -> bool:
    return bool(IfCondition(LaunchConfiguration(name)).evaluate(context))


def _argument(name: str, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value="", description=description)
