"""What the launch files share: arguments for a node's parameters, and living inside a parent.

Launch has one set of names for a whole tree of files, and does not say who set each. So any
argument here may be a parent's own, which was never meant for these nodes.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

from ..settings import Spec, user_path
from ..tracking.specs import setting_specs
from .specs import NODE_SPECS, allowed, describe, tracker_node_specs

PACKAGE = "circulant_tracker_ros"
# The backends' settings that are arguments. The rest are tuning, for `params_file`.
_SETTINGS = (
    "recover",
    "device",
    "weights",
    "refiner",
    "spotter",
    "embedder",
    "confidence_calibration",
)
# Parents use these names for other things, with values that would pass for ours: Nav2's
# `autostart` is for its lifecycle manager. So their arguments begin with the node's name.
_PREFIXED = "autostart", "target_frame"


def scoped(arguments: Iterable[Any], start: Callable[[LaunchContext], Any]) -> LaunchDescription:
    """A file whose defaults stay inside it: Nav2, included after it, would take `params_file`."""
    return LaunchDescription([GroupAction([*arguments, OpaqueFunction(function=start)])])


def spec_arguments(node: str, specs: Mapping[str, Spec]) -> Iterator[DeclareLaunchArgument]:
    """Each is empty by default, which leaves the choice to the parameter file or the node."""
    for name, spec in specs.items():
        description = f"{spec.description}: {allowed(spec)} ({spec.default!r})"
        yield _argument(_argument_name(node, name), description)


def tracker_arguments(*node_parameters: str) -> Iterator[DeclareLaunchArgument]:
    """The parameter file, these of the tracker node's own parameters, and the usual settings."""
    yield _argument("params_file", "A ROS parameter file; arguments override it")
    yield from spec_arguments("tracker", {name: NODE_SPECS[name] for name in node_parameters})
    settings = setting_specs()
    yield from (_argument(name, describe(settings[name])) for name in _SETTINGS)


def tracker_values(context: LaunchContext, *node_parameters: str) -> dict[str, Any]:
    """Those of `tracker_arguments` that were given, as parameters. It warns of the others."""
    arguments, specs = context.launch_configurations, tracker_node_specs()
    for name in setting_specs():
        if name not in _SETTINGS and arguments.get(name):
            _ignore(context, name, f"if it is meant for the tracker, put {name} in params_file")
    names = *node_parameters, *_SETTINGS
    values = given_values(context, "tracker", {name: specs[name] for name in names})
    try:
        specs["device"].checked("device", values.get("device", specs["device"].default))
    except ValueError:  # a camera's or a detector's
        _ignore(context, "device", f"the tracker's device is one of {allowed(specs['device'])}")
        del values["device"]
    return values


def given_values(context: LaunchContext, node: str, specs: Mapping[str, Spec]) -> dict[str, Any]:
    """The parameters that were given as arguments, each as its own type where it is one."""
    arguments, values = context.launch_configurations, {}
    for name, spec in specs.items():
        argument = _argument_name(node, name)
        if text := arguments.get(argument):
            values[name] = spec.parsed(text)
        elif (bare := arguments.get(name)) and spec.parsed(bare) != spec.default:
            _ignore(context, name, f"the {node}'s own is {argument}:={bare}")
    return values


def given_file(context: LaunchContext) -> Path | None:
    """The parameter file, if one was given. Launch itself would only warn of a missing one."""
    if not (name := context.launch_configurations.get("params_file")):
        return None
    if not (path := user_path(name)).is_file():
        raise FileNotFoundError(f"params_file {name} is not a file")
    return path


def given_namespace(context: LaunchContext) -> str:
    """`namespace`, below what a parent has pushed. A parent's own is in that already."""
    name: str = context.launch_configurations.get("namespace", "")
    pushed: str = context.launch_configurations.get("ros_namespace") or "/"
    place = f"{pushed}/".find(f"/{name.strip('/')}/")
    if place == 0 or (place > 0 and not name.startswith("/")):
        return pushed
    return "/" + posixpath.join(pushed, name).strip("/")


def package_node(
    context: LaunchContext, name: str, values: Mapping[str, Any], **options: Any
) -> Node:
    """The node of this name, with the parameter file and then these values."""
    if context.launch_configurations.get("use_sim_time"):
        values = {**values, "use_sim_time": is_true("use_sim_time", context)}
    # Launch would otherwise read text as YAML, and turn a box or a path into something else.
    typed = {key: ParameterValue(value, value_type=type(value)) for key, value in values.items()}
    return Node(
        package=PACKAGE,
        executable=name,
        name=name,
        namespace=given_namespace(context),
        parameters=[source for source in (given_file(context), typed) if source],
        output="screen",
        **options,
    )


def end_launch(exited: Any, context: LaunchContext) -> Shutdown | None:
    """A process's `on_exit`. Only an exception gives `ros2 launch` a status other than 0."""
    if context.is_shutdown:
        return None
    if exited.returncode:
        raise ChildProcessError(f"{exited.process_name} ended with status {exited.returncode}")
    return Shutdown(reason=f"{exited.process_name} has ended")


def driver_description(
    tracker: Path, name: str, specs: Mapping[str, Spec], topic: str, topic_description: str
) -> LaunchDescription:
    """The tracker's launch file, and the node of this name, which moves a robot through `topic`."""
    specs = {**specs, "autostart": NODE_SPECS["autostart"]}

    def driver(context: LaunchContext) -> list[Node]:
        remappings = [(topic, context.launch_configurations[topic] or topic)]
        values = given_values(context, name, specs)
        return [package_node(context, name, values, remappings=remappings)]

    arguments = [
        DeclareLaunchArgument(topic, default_value=topic, description=topic_description),
        *spec_arguments(name, specs),
        IncludeLaunchDescription(PythonLaunchDescriptionSource(str(tracker))),
    ]
    return scoped(arguments, driver)


def is_true(name: str, context: LaunchContext) -> bool:
    return bool(IfCondition(LaunchConfiguration(name)).evaluate(context))


def _argument_name(node: str, parameter: str) -> str:
    return f"{node}_{parameter}" if parameter in _PREFIXED else parameter


def _argument(name: str, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value="", description=description)


def _ignore(context: LaunchContext, name: str, advice: str) -> None:
    get_logger(PACKAGE).warning(f"ignoring {name}:={context.launch_configurations[name]}; {advice}")
