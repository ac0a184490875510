"""Parameters: described, checked as a set, and changed while the node runs."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("circulant_tracker_ros.msg", reason="needs ROS 2: use scripts/test")

from rcl_interfaces.srv import DescribeParameters
from ros_rig import box_of, stamp_of

from circulant_tracker_ros import create_tracker
from circulant_tracker_ros.backends import BACKENDS, DEFAULT_BACKEND
from circulant_tracker_ros.media.synthetic import footage
from circulant_tracker_ros.ros.specs import NODE_SPECS
from circulant_tracker_ros.tracking.specs import setting_specs
from circulant_tracker_ros.tracking.tracker import tracker_specs

SHOTS = list(footage(60, (320, 240), (48, 60)))
IMAGE, BOX = SHOTS[0]
CONFIG = Path(__file__).parents[2] / "config" / "tracker.yaml"


def defaults(backend):
    return {name: spec.default for name, spec in tracker_specs(backend).items()}


def usable_backends():
    """All but those that lack a library here."""
    for backend in BACKENDS:
        try:
            create_tracker(backend)
        except (ValueError, ImportError) as error:
            if "install" not in str(error):
                raise
        else:
            yield backend


def test_the_shipped_file_changes_no_default_and_every_parameter_is_described(start):
    rig = start(params_file=CONFIG)
    expected = {name: spec.default for name, spec in NODE_SPECS.items()} | defaults(DEFAULT_BACKEND)
    assert rig.get_parameters(*expected) == expected
    request = DescribeParameters.Request(names=[*NODE_SPECS, *setting_specs(), "box"])
    found = rig.call(DescribeParameters, "tracker/describe_parameters", request, True).descriptors
    assert [each.name for each in found if each.description] == request.names
    assert "no parameter" not in rig.log


def test_a_file_may_give_integers_for_floats_and_a_first_box(start, tmp_path):
    path = tmp_path / "mine.yaml"
    lines = ["backend: CSK", "search_area: 3", "kernal: linear", "box: [136, 90, 48, 60]"]
    path.write_text("/**:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in lines))
    rig = start(params_file=path)
    values = rig.get_parameters("backend", "search_area")
    assert repr(values) == repr({"backend": "csk", "search_area": 3.0})
    assert "there is no parameter kernal; did you mean kernel?" in rig.log
    rig.plug()
    status = rig.insist(IMAGE)
    assert status.state == "tracking"
    assert box_of(status).iou(BOX) > 0.9


def test_a_dump_from_the_first_release_opens_with_a_warning(start, namespace, tmp_path):
    dump = Path(__file__).with_name("dump_0.1.0.yaml").read_text()
    (path := tmp_path / "dump.yaml").write_text(dump.replace("/tracker:", f"{namespace}/tracker:"))
    rig = start(params_file=path).connect()
    assert rig.get_parameters("click_mode") == {"click_mode": "auto"}
    assert rig.log.count("click_mode grow is gone") == 1
    assert "no parameter" not in rig.log
    assert rig.set_parameters(click_mode="grow").successful  # as `ros2 param load` does
    rig.wait("auto", lambda: rig.get_parameters("click_mode") == {"click_mode": "auto"})
    rig.set_target(BOX)
    rig.follow(SHOTS[:3])


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"backend": "cks"}, f"backend must be one of {', '.join(BACKENDS)}"),
        ({"box": "10,10,0,5"}, "width is 0"),
        ({"backend": "cfnet", "weights": "/missing.npz"}, "/missing.npz"),
    ],
)
def test_a_bad_start_is_refused_with_the_cause(start, parameters, cause):
    if "weights" in parameters:
        pytest.importorskip("torch", reason="torch is not installed")
    rig = start(**parameters)
    assert rig.process.wait(60) == 2
    assert cause in rig.log


def test_a_file_that_is_not_yaml_is_refused_by_name(start, tmp_path):
    (path := tmp_path / "tabs.yaml").write_text("/**:\n\tros__parameters: {backend: csk}\n")
    rig = start(params_file=path)
    assert rig.process.wait(60) == 2
    assert "cannot start" in rig.log
    assert "tabs.yaml" in rig.log


def test_a_bad_set_changes_nothing(start):
    rig = start(backend="csk").connect()
    identity = rig.set_target(BOX).id
    rig.follow(SHOTS[:3])
    for changes, cause in [
        ({"backend": "cks"}, ", ".join(BACKENDS)),
        ({"kernel": "linear", "learning_rate": 7}, "learning_rate must be from 0 to 1"),
        ({"kernel": "linear", "recover": "maybe"}, "recover must be true or false"),
        ({"learning_rate": [1, 2]}, "learning_rate must be a finite number"),
        ({"transport": "theora"}, "raw, compressed"),
        ({"box": "1,2,3,4"}, "read-only"),
    ]:
        result = rig.set_parameters(**changes)
        assert not result.successful
        assert cause in result.reason
    assert rig.get_parameters(*defaults("csk")) == defaults("csk")
    assert rig.follow(SHOTS[3:6]).id == identity


def test_the_track_outlives_every_backend_and_unset_values_follow_it(rig):
    identity = rig.set_target(BOX).id
    shots = iter(SHOTS)
    rig.follow([next(shots)])
    assert rig.set_parameters(recover=False).successful
    for backend in [*usable_backends(), DEFAULT_BACKEND]:
        assert rig.set_parameters(backend=backend).successful
        expected = defaults(backend) | {"recover": False}
        assert rig.get_parameters(*expected) == expected
        assert rig.follow([next(shots) for _ in range(4)]).id == identity
    assert rig.set_parameters(recover=None).successful
    assert rig.get_parameters("recover") == {"recover": True}


def test_a_change_while_lost_restarts_from_the_last_sure_frame(start):
    rig = start(backend="csk").connect()
    rig.set_target(BOX)
    last = rig.follow(SHOTS[:5])
    for _ in range(10):
        lost = rig.play(np.zeros_like(IMAGE))
    assert lost.state == "lost"
    assert rig.set_parameters(kernel="linear").successful
    tracker = create_tracker("csk", kernel="linear")
    tracker.start(SHOTS[4][0], box_of(last), stamp_of(last) / 1e9)
    tracker.lose()  # whatever stands there now has to prove itself
    for image, _ in SHOTS[5:10]:
        status = rig.play(image)
        expected = tracker.update(image, rig.stamp / 1e9)
        assert box_of(status) == pytest.approx(expected.box, abs=1e-3)
    assert (status.state, status.id) == ("tracking", last.id)


@pytest.mark.skipif("weights" not in setting_specs(), reason="no backend has weights")
def test_bad_weights_or_a_missing_gpu_are_refused_and_the_track_goes_on(rig, tmp_path):
    torch = pytest.importorskip("torch", reason="torch is not installed")
    backend = next(iter(setting_specs()["weights"].keys() & setting_specs()["device"].keys()))
    (tmp_path / "cut").write_bytes(b"PK\x03\x04")
    cases = [({"weights": str(tmp_path / name)}, name) for name in ("missing", "cut")]
    if not torch.cuda.is_available():
        cases.append(({"device": "cuda"}, "cuda"))
    identity = rig.set_target(BOX).id
    rig.follow(SHOTS[:3])
    for changes, cause in cases:
        result = rig.set_parameters(backend=backend, **changes)
        assert not result.successful
        assert cause in result.reason.lower()
    assert rig.get_parameters("backend") == {"backend": DEFAULT_BACKEND}
    assert rig.follow(SHOTS[3:6]).id == identity
