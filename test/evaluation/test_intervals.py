import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from circulant_tracker_ros.evaluation.intervals import drawn_means, interval, resample
from circulant_tracker_ros.evaluation.results import Result
from circulant_tracker_ros.evaluation.summary import summarize


def bootstrap(values, videos=None):
    drawn = resample(videos or [None] * len(values))
    return interval(drawn_means(drawn, np.array(values, float), np.ones(len(values))))


def result(name, followed, frames=100, confidence=1.0):
    """On the target in its first `followed` frames, and far from it in the rest."""
    truth, every = np.tile([0.0, 0, 10, 10], (frames, 1)), np.ones(frames, bool)
    boxes = truth + np.outer(np.arange(frames) >= followed, [50, 0, 0, 0])
    return Result(name, np.arange(frames), boxes, every * confidence, every, every, truth, ~every)


def test_many_sequences_give_students_interval():
    values = np.random.default_rng(1).normal(0.5, 0.1, 200)
    expected = stats.t.interval(0.95, 199, values.mean(), stats.sem(values))
    assert bootstrap(values) == pytest.approx(expected, abs=0.001)


def test_tracks_of_one_video_are_not_taken_for_independent():
    random, videos = np.random.default_rng(2), np.repeat(np.arange(12), 10)
    truths = random.normal(0, 1, (300, 12))[:, videos] + random.normal(0, 0.7, (300, 120))

    def coverage(drawn):
        ends = [interval(drawn_means(drawn, values, np.ones(120))) for values in truths]
        return np.mean([low < 0 < high for low, high in ends])

    assert 0.9 < coverage(resample(videos)) < 0.98
    assert coverage(resample([None] * 120)) < 0.65


def test_within_a_single_video_the_tracks_are_drawn():
    values = np.linspace(0, 1, 30)
    assert bootstrap(values, ["one"] * 30) == pytest.approx(bootstrap(values), abs=0.01)


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from("abc")), min_size=2, max_size=12))
def test_an_interval_is_repeatable_and_holds_the_mean_within_the_values(tracks):
    values, videos = zip(*tracks, strict=True)
    low, high = bootstrap(values, videos)
    assert [low, high] == bootstrap(values, videos)
    assert np.diff([min(values), low, np.mean(values), high, max(values)]).min() > -1e-12


def test_sequences_without_the_score_are_left_out_and_one_gives_no_interval():
    assert bootstrap([0.4, np.nan, 0.4]) == pytest.approx([0.4, 0.4])
    assert np.isnan([bootstrap([0.4, np.nan]), bootstrap([np.nan] * 2), bootstrap([1])]).all()


def test_pairing_shows_a_small_steady_gain_that_the_two_intervals_hide():
    counts = range(10, 90, 10)
    base, better = summarize(
        {
            label: [result(str(count), count + gain) for count in counts]
            for label, gain in (("base", 0), ("better", 2))
        }
    ).values()
    assert better["intervals"]["followed"][0] < base["followed"] < better["followed"]
    gap = better["differences"]["base"]["followed"]
    assert [gap["mean"], *gap["interval"]] == pytest.approx([0.02] * 3)
    assert base["differences"] == {}


def test_the_confidences_scores_and_their_intervals_weigh_frames():
    long = [result(f"long {index}", 900, 1000) for index in range(10)]
    short = [result(f"short {index}", 0, 1) for index in range(10)]
    figures = summarize({"one": [*long, *short, result("shy", 1000, 1000, 0.89)]})["one"]
    assert figures["confident_and_right"] == pytest.approx(9000 / 10010)
    assert figures["intervals"]["confident_and_right"] == pytest.approx([0.9, 0.9], abs=0.003)
    assert figures["right_and_confident"] == pytest.approx(9000 / 10000)
