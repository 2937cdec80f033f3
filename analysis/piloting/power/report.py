"""The report of `cuelab design power`."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...report.kit import COLOURS, ReportPage, new_figure
from ...report.wording import percent, with_interval
from .curve import TARGETS, Power
from .findings import assumptions, mix_table, power_findings


def power_report(result: Power, folder: Path | str) -> Path:
    """Write the report.html of a `result` into `folder`."""
    page = ReportPage("Power", folder, f"{result.study.name} · simulated participants")
    page.findings(power_findings(result))
    return page.write([_sizes, _assumptions], result)


def _sizes(page: ReportPage, result: Power) -> None:
    caption = (
        "The share of simulated studies in which the planned test was significant. The band is the range that the "
        "simulation's error leaves."
    )
    page.figure(_curve(result.curve), caption, "power")
    page.section("Participants needed")
    sizes = result.sample_sizes
    shown = sizes[["participants"]].assign(
        at_least=sizes["low"],
        at_most=sizes["high"],
        full_cells=sizes["full_cells"],
        false_alarms=with_interval(sizes, "false_alarms", percent, "false_alarms_"),
    )
    page.table(
        shown.set_index(sizes["power"].map(percent)),
        "The participants needed, and the range that the simulation's error leaves; empty where the curve does not "
        "get there. Full cells is the next size that fills the counterbalancing evenly. False alarms are the "
        "significant studies of that size when nobody's strategy differs.",
        "sample_sizes",
        saved=sizes,
    )
    page.attach(result.curve, "power")


def _assumptions(page: ReportPage, result: Power) -> None:
    page.section("Assumptions")
    if len(result.mix):
        page.table(mix_table(result), "The expected share of each strategy.", "mix", saved=result.mix)
    page.bullets(assumptions(result))


def _curve(curve: pd.DataFrame) -> Figure:
    figure, axes = new_figure(size=(6.4, 3.2))
    axes.plot("participants", "power", data=curve, marker="o", ms=4)
    axes.fill_between("participants", "low", "high", data=curve, alpha=0.15, linewidth=0)
    for target in TARGETS:
        axes.axhline(target, color=COLOURS[-1], linestyle="--", linewidth=0.8, zorder=0)
    axes.set(xlabel="Participants in the study", ylabel="Power", xlim=(0, None), ylim=(0, 1.02))
    axes.set_yticks([0, 0.2, 0.4, 0.6, *TARGETS])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
