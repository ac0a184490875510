import subprocess


def test_the_latency_benchmark_times_both_nodes(ros):
    command = ["circulant-tracker", "latency", "--size", "320", "240", "--frames", "10"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    rows = [line.split() for line in result.stdout.splitlines()[1:]]
    assert [row[:2] for row in rows] == [["320x240", "echo"], ["320x240", "tracker"]]
    assert all(0 < float(row[3]) < 10_000 for row in rows)


def test_the_crowd_benchmark_tracks_one_target_and_then_eight(ros):
    options = "--crowd", "--backend", "csk", "--size", "480", "240", "--frames", "10"
    command = ["circulant-tracker", "latency", *options]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    rows = [line.split() for line in result.stdout.splitlines()[1:]]
    assert [row[1:3] for row in rows] == [[form, n] for form in ("bgr8", "jpeg") for n in "18"]
    assert all(0 < float(row[3]) < 10_000 for row in rows)
