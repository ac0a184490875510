"""Limits that would not arrive keep the follower from starting; other nodes' settings do not."""

import re

import pytest

pytest.importorskip("circulant_tracker_ros.msg", reason="needs ROS 2: use scripts/test")

import rclpy

from circulant_tracker_ros.guidance.control import FollowSettings
from circulant_tracker_ros.harness.client import node_command
from circulant_tracker_ros.ros.declaring import given_values, refuse_misplaced, warn_of_unknown
from circulant_tracker_ros.ros.parameter_files import given_entries

SLOW = "max_speed: 0.2"


def section(name, settings=SLOW):
    return f"{name}: {{ros__parameters: {{{settings}}}}}\n"


@pytest.fixture
def node_with(ros, tmp_path, monkeypatch):
    """A function that makes a real node in /robot1, from files' texts and `-p` rules."""
    context, nodes = rclpy.Context(), []

    def node_with(given, name="follower"):
        words = [name, "--ros-args", "-r", "__ns:=/robot1"]
        for index, text in enumerate([given] if isinstance(given, str) else given):
            (path := tmp_path / f"{index}.yaml").write_text(text)
            words += ["-p", text] if ":=" in text else ["--params-file", str(path)]
        monkeypatch.setattr("sys.argv", words)
        context.init(words)
        nodes.append(rclpy.create_node(name, context=context))
        return nodes[0], words

    yield node_with
    for node in nodes:
        node.destroy_node()
    context.try_shutdown()


def test_names_match_as_they_do_in_rclpy(node_with):
    names = "/** /* /*/* /**/follower /*/follower /*/*/follower /robot1/** /robot1/* /robot2/**"
    names += " follower /follower robot1/follower /robot1/follower /robot1 /robot1/follower/**"
    text = "".join(section(name, f"p{index}: 1") for index, name in enumerate(names.split()))
    text += "robot1:\n  " + section("follower", "nested: {deep: 1}") + section("/**", "again: 1")
    node, words = node_with([text, "a:=1", "follower:b:=1", "c.d:=x:=y"])
    entries = given_entries(words)
    assert len(entries) == 20
    assert {e.name for e in entries if e.reaches("/robot1/follower")} == given_values(node).keys()


@pytest.mark.parametrize(
    ("given", "named"),
    [
        *(
            (section(name), f"max_speed under {re.escape(name)} in .*0.yaml")
            for name in (
                "/follower",
                "/robot2/follower",
                "/*",
                "/folower",
                "/person_follower",
                "/tracker",
            )
        ),
        (section("/**/follower_node"), "follower_node"),
        (section("/**/tracker", f"backend: csk, {SLOW}"), "max_speed under .*tracker"),
        (section("/**/tracker") + section("/**/follower", "max_speed: 1.0"), "tracker"),
        (section("/**/follower_node") + section("/**/follower", "distance: 2"), "follower_node"),
        (section("/follower") + section("/**", "distance: 2"), "under /follower"),
        (section("/chaser", f"{SLOW}, distance: 2, max_turn: 1"), "chaser"),
        (section("/follower", "max_sped: 0.2"), "max_sped under /follower"),
        (section("/**/follower", "max_spd: 0.2"), "max_spd .* did you mean max_speed"),
        (section("/**", "max_sped: 0.2"), "max_sped .* did you mean max_speed"),
        (section("/**", "maxSpeed: 0.2"), "maxSpeed"),
        (section("/**", "max_tunr: 0.2"), "did you mean max_turn"),
        (section("/**", f"follower: {{{SLOW}}}"), "follower.max_speed"),
        ("max_sped:=0.2", "-p max_sped; did you mean max_speed"),
        ("follower:max_speed:=0.2", "-p follower:max_speed"),
        # Launch passes its arguments as a second file.
        ([section("/follower"), section("/robot1/follower", "distance: 2")], "0.yaml"),
        ([section("/follower"), "distance:=2"], "0.yaml"),
    ],
)
def test_a_setting_that_would_not_arrive_is_refused_by_name(node_with, given, named):
    with pytest.raises(ValueError, match=named):
        refuse_misplaced(node_with(given)[0], FollowSettings.specs())


@pytest.mark.parametrize(
    "given",
    [
        section("controller_server"),
        section("waypoint_follower", "loop_rate: 20, timeout: 3"),
        section("/**/pan_tilt", "timeout: 1, max_age: 1, min_confidence: 0.5"),
        section("/**", "robot_radius: 0.2, base_frame_id: a, min_speed: 0, max_range: 9"),
        section("/**", "max_deceleration: 1, max_speed_x: 1, FollowPath: {max_speed: 1}"),
        section("/**", f"backend: csk, box: '1,2,3,4', {SLOW}"),
        section("/robot2/follower") + section("/robot1/follower", "distance: 2"),
        section("/robot2/follower") + section("/**", "distance: 2"),
        section("/follower") + section("/robot1/follower", "distance: 2"),
        section("/**/follower", "use_sim_time: false, start_type_description_service: true"),
        [section("/**/follower"), section("/robot1/follower", "max_speed: 0.3"), "distance:=2"],
    ],
)
def test_other_nodes_settings_are_no_fault(node_with, given, caplog):
    refuse_misplaced(node_with(given)[0], FollowSettings.specs())
    assert not caplog.records


def test_another_node_is_checked_by_its_own_name_and_settings(node_with):
    shared = section("/**/follower", "timeout: 1") + section("/pan_tilt", "max_rate: 1")
    with pytest.raises(ValueError, match=r"^max_rate under /pan_tilt [^\n]*$"):
        refuse_misplaced(node_with(shared, "pan_tilt")[0], ["max_rate", "timeout"])


def test_the_tracker_warns_only_of_what_is_meant_for_it(node_with, caplog):
    shared = section("/**", f"{SLOW}, max_pan_rate: 1, robot_radius: 1, kernal: linear")
    warn_of_unknown(node_with([shared + section("/**/tracker", "zzz: 1"), "qqq:=1"], "tracker")[0])
    assert caplog.messages == [
        "there is no parameter kernal; did you mean kernel?",
        "there is no parameter zzz",
        "there is no parameter qqq",
    ]


def test_the_follower_exits_with_the_entry(start, namespace, tmp_path):
    (path := tmp_path / "robot.yaml").write_text(section("/follower"))
    rig = start(node_command("follower", namespace, {"distance": 2}, path))
    assert rig.process.wait(60) == 2
    assert f"max_speed under /follower in {path} does not reach this node" in rig.log
