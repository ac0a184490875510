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
_PLAIN, _SIGNED = "{:.3f}", "{:+.3f}"


def score_table(heading: str, summaries: dict[str, Summary]) -> str:
    """A row for each tracker, or for each sequence of one."""
    rows = [[label, *_cells(figures, _SCORES)] for label, figures in summaries.items()]
    return aligned([[heading, *_SCORES], *rows])


def time_table(heading: str, summaries: dict[str, Summary]) -> str:
    """The times of the same rows. Beside the scores they would not fit a terminal."""
    peers = list(next(iter(summaries.values())).get("speed_ratio", ()))
    rows = [[heading, *_TIMES, *(f"vs {peer}" for peer in peers)]]
    for label, figures in summaries.items():
        ratios = [number(figures["speed_ratio"][peer], "{:.2f}x") for peer in peers]
        rows.append([label, *_cells(figures, _TIMES), *ratios])
    return aligned(rows)


def interval_table(summaries: dict[str, Summary]) -> str:
    """Each tracker's scores, and their differences from the first's, above their intervals."""
    rows = [["95% intervals", *_SCORES]]

    def add(name: str, columns: list[list[float]], form: str) -> None:
        for title, values in zip(
            (name, "    from", "    to"), zip(*columns, strict=True), strict=True
        ):
            rows.append([title, *(number(value, form) for value in values)])

    keys = _SCORES.values()
    for label, figures in summaries.items():
        add(label, [[figures[key], *figures["intervals"][key]] for key in keys], _PLAIN)
        for first, gaps in figures["differences"].items():
            columns = [[gaps[key]["mean"], *gaps[key]["interval"]] for key in keys]
            add(f"  minus {first}", columns, _SIGNED)
    return aligned(rows)


def case_table(summaries: dict[str, Summary]) -> str:
    """In each case of the vanishing protocol: the share of absent frames reported as tracked."""
    heading = ["tracker", "case", "followed", "still reported", "from", "to"]
    rows = [heading + ["minus first", "from", "to"] * (len(summaries) > 1)]
    for label, summary in summaries.items():
        for case, figures in summary["cases"].items():
            # This share is the rest of the absence that is reported, so the ends change places.
            lost = figures["absence_reported"], *figures["intervals"]["absence_reported"][::-1]
            shares = figures["followed"], *(1 - share for share in lost)
            row = [label, case, *(number(share, _PLAIN) for share in shares)]
            for gaps in figures["differences"].values():
                gap = gaps["absence_reported"]
                row += [number(0 - end, _SIGNED) for end in (gap["mean"], *gap["interval"][::-1])]
            rows.append(row + [""] * (len(rows[0]) - len(row)))
    return aligned(rows)


def _cells(figures: Summary, columns: dict[str, str]) -> list[str]:
    return [number(figures[key], _PLAIN) for key in columns.values()]


def number(value: float, form: str) -> str:
    return "-" if math.isnan(value) else form.format(value)


def aligned(rows: list[list[str]]) -> str:
    """The first column to the left, and the others to the right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
        for name, *cells in rows
    )


def printable(text: str) -> str:
    """With control characters replaced, since a folder's name may hold any."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
