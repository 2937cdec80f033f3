"""Run the benchmarks and print their figures as Markdown: `python -m benchmarks [AREA ...]`."""

import importlib
import sys

from .timing import Figure, amount

AREAS = ("scaling", "optimiser", "piloting", "delta", "window")
ON_REQUEST = ("checks", "regression", "lifelike", "designs", "power", "search", "switches", "jags", "web")
"""These take long, or need programs that cuelab does not."""
HEADER = ("What", "Measured", "Baseline", "Ratio", "Goal")


def _cells(figure: Figure) -> list[str]:
    baseline = ratio = ""
    if figure.baseline is not None:
        baseline = f"{figure.baseline_name}: {amount(figure.baseline, figure.unit)}"
        if figure.value > 0 and figure.baseline > 0:
            times = max(figure.baseline / figure.value, figure.value / figure.baseline)
            direction = "less" if figure.value < figure.baseline else "as much"
            ratio = f"{times:,.{0 if times >= 20 else 1}f} times {direction}"
    return [figure.name, amount(figure.value, figure.unit), baseline, ratio, figure.goal]


def main() -> None:
    if unknown := set(sys.argv[1:]) - {*AREAS, *ON_REQUEST}:
        sys.exit(f"No benchmark {', '.join(unknown)}. There are: {', '.join(AREAS + ON_REQUEST)}.")
    for area in sys.argv[1:] or AREAS:
        module = importlib.import_module(f".{area}", __package__)
        header = getattr(module, "HEADER", HEADER)
        print(f"\n### {area}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
        for row in module.run():
            print("|", " | ".join(_cells(row) if isinstance(row, Figure) else row), "|", flush=True)


if __name__ == "__main__":
    main()
