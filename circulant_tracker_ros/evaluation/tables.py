"""Figures as text for a terminal."""

from __future__ import annotations

import math

from .summary import Summary

_SCORES = {
    "AUC": "auc",
    "precision": "precision",
    "F": "f",
    "sure+wrong": "sure_and_wrong",
    "absence": "absence_reported",
    "strayed": "strayed",
    "followed": "followed",
    "right@0.9": "confident_and_right",
    "0.9@right": "right_and_confident",
}
_TIMES = {"ms": "ms", "p99": "p99_ms", "lost ms": "lost_ms"}


def score_table(heading: str, summaries: dict[str, Summary]) -> str:
    """A row for each tracker, or for each sequence of one."""
    peers = list(next(iter(summaries.values())).get("speed_ratio", ()))
    rows = [[heading, *_SCORES, *_TIMES, *(f"vs {peer}" for peer in peers)]]
    for label, figures in summaries.items():
        scores = [number(figures[key], "{:.3f}") for key in _SCORES.values()]
        times = [number(figures[key], "{:.3f}") for key in _TIMES.values()]
        ratios = [number(figures["speed_ratio"][peer], "{:.2f}x") for peer in peers]
        rows.append([label, *scores, *times, *ratios])
    return aligned(rows)


def case_table(summaries: dict[str, Summary]) -> str:
    """A row for each tracker in each case of the vanishing protocol."""
    rows = [["tracker", "case", "still reported", "followed"]]
    for label, summary in summaries.items():
        for case, figures in summary["cases"].items():
            shares = 1 - figures["absence_reported"], figures["followed"]
            rows.append([label, case, *(number(share, "{:.3f}") for share in shares)])
    return aligned(rows)


def number(value: float, form: str) -> str:
    return "-" if math.isnan(value) else form.format(value)


def aligned(rows: list[list[str]]) -> str:
    """The first column to the left, and the others to the right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )


def printable(text: str) -> str:
    """With control characters replaced, since a folder's name may hold any."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
