"""Markdown tables, printed a row at a time, and the verdict on each target."""

from collections.abc import Sequence

ABSENT = "-"


def count(value: int | None) -> str:
    return ABSENT if value is None else f"{value:,}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ABSENT
    if seconds < 1 / 10_000:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1000:.2f} ms" if seconds < 1 else f"{seconds:.2f} s"


def ratio(value: float | None) -> str:
    return ABSENT if value is None else f"{value:,.2f}x"


def percent(fraction: float | None) -> str:
    return ABSENT if fraction is None else f"{fraction:.4%}"


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*("---" for _ in columns))


class Scorecard:
    def __init__(self) -> None:
        self._rows: list[tuple[str, str, str]] = []

    def judge(self, target: str, measured: str, *, met: bool | None) -> None:
        """`met` is None for a target that this run did not measure."""
        self._rows.append((target, measured, {True: "met", False: "**missed**", None: "not measured"}[met]))

    def judge_files(self, target: str, outcomes: Sequence[tuple[str, bool | None]]) -> None:
        """A target that every file must meet."""
        missed = [name for name, met in outcomes if met is False]
        passed = sum(met is True for _, met in outcomes)
        measured = f"{passed} of {len(outcomes)}" + (f"; not {', '.join(missed)}" if missed else "")
        all_measured = 0 < passed == len(outcomes)
        self.judge(target, measured, met=False if missed else all_measured or None)

    def show(self) -> None:
        if self._rows:
            table("Targets", "Target", "Measured", "Result")
        for cells in self._rows:
            row(*cells)
