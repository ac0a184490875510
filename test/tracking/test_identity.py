"""The classifier, on views that are plain vectors."""

import numpy as np
import pytest

from circulant_tracker_ros.tracking.descriptors import Descriptor
from circulant_tracker_ros.tracking.identity import RIDGE, Identity

WEIGHTS = {"one": 1.0, "two": 3.0}


def views(count, seed, around=None, spread=0.4):
    random = np.random.default_rng(seed)

    def part(name):
        vector = random.uniform(0, 1, 40) ** 6
        vector /= np.linalg.norm(vector)
        vector = around[name] + spread * vector if around else vector
        return np.float32(vector / np.linalg.norm(vector))

    return [{name: part(name) for name in WEIGHTS} for _ in range(count)]


[FIRST] = views(1, seed=0)


def taught(own, others):
    parts = {n: Descriptor(lambda frame, box, n=n: FIRST[n], w) for n, w in WEIGHTS.items()}
    identity = Identity(parts, None, None)
    for view in own:
        identity.learn(view)
    for view in others:
        identity.learn_other(view)
    return identity


def kernel(rows, columns):
    def distance(a, b):
        return sum(weight * (1 - float(a[name] @ b[name])) for name, weight in WEIGHTS.items())

    return np.exp([[-distance(row, column) for column in columns] for row in rows])


@pytest.mark.parametrize(("own", "others"), [(0, 0), (5, 0), (0, 7), (8, 12)])
def test_the_score_equals_a_dense_ridge_regression(own, others):
    positives, negatives = views(own, 1, FIRST), views(others, 2)
    kept, labels = [FIRST, *positives, *negatives], [1] * (own + 1) + [0] * others
    dual = np.linalg.solve(kernel(kept, kept) + RIDGE * np.eye(len(kept)), labels)
    probes = [*kept, *views(5, 3, FIRST), *views(5, 4)]
    identity = taught(positives, negatives)
    scores = [identity.compare(view).score for view in probes]
    assert scores == pytest.approx(kernel(probes, kept) @ dual, abs=2e-3)


def test_the_first_view_outlasts_any_number_of_others():
    identity = taught(views(300, 1, FIRST), views(300, 2))
    assert identity.compare(FIRST).distance == pytest.approx(0, abs=1e-5)
    assert min(identity.compare(view).score for view in views(20, 3, FIRST)) > 0.7
    assert max(identity.compare(view).score for view in views(20, 4)) < 0.5


def test_a_twin_does_not_teach_that_the_target_is_not_itself():
    twins = views(20, 1, FIRST, spread=0.05)
    assert taught([], twins).compare(FIRST).score == taught([], []).compare(FIRST).score


def test_a_view_of_a_known_other_is_not_learnt_as_the_targets():
    [other] = views(1, 2)
    identity = taught([], [other])
    identity.learn(other)
    assert identity.compare(other).score < 0.1
