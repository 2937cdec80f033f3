"""All analyses of a log, written into a folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from .. import console

if TYPE_CHECKING:
    import pandas as pd

    from ...analysis import Settings
    from ...data import Log


@dataclass(frozen=True)
class Wanted:
    """What is made beside MM-ML's tables."""

    estimate: bool = True
    report: bool = True
    manuscript: bool = False
    bayes_factors: bool = False

    def files(self) -> list[str]:
        from ...analysis.results.results import OF_MMML, OF_THE_ESTIMATE, OF_THE_LOG

        files = {f"{name}.csv": True for name in (*OF_MMML, *OF_THE_LOG)}
        files |= {f"{name}.csv": self.estimate for name in OF_THE_ESTIMATE}
        files |= {"report.html": self.report, "manuscript.docx": self.manuscript}
        files["bayes_factors.csv"] = self.bayes_factors
        return [name for name, wanted in files.items() if wanted]


def write_results(
    log: "Log",
    folder: Path,
    settings: "Settings | None" = None,
    wanted: Wanted = Wanted(),
    predictions: "pd.DataFrame | None" = None,
) -> list[str]:
    """Write the tables, the report and the manuscript, and return the lines for the terminal."""
    from ... import analysis, data
    from ...analysis.checks import check_log
    from ...analysis.manuscript import write_manuscript
    from ...analysis.report import write_report
    from ...analysis.report.findings import headlines
    from ...analysis.results.results import mmml_tables, search_table
    from .summary import summary

    def write(tables: "Iterable[tuple[str, pd.DataFrame]]") -> None:
        for name, table in tables:
            data.write_table(table, folder / f"{name}.csv")

    if wanted.estimate:
        results = analysis.analyse(log, settings, predictions, console.progress)
        write(results.each_table())
        log, classification, findings = results.log, results.classification, headlines(results)
        if wanted.report:
            write_report(results, folder, for_print=wanted.manuscript)
        if wanted.manuscript:
            write_manuscript(results, folder)
    else:
        log, findings = check_log(log), []
        with console.progress("Classifying") as progress:
            classification = analysis.classify(log.trials, settings, predictions, progress, by_id=True)
        write(mmml_tables(log, classification, search_table(log, classification)))
    bayes_factors = None
    if wanted.bayes_factors:
        bayes_factors = analysis.bayes_factors(log.trials, settings, predictions)
        write([("bayes_factors", bayes_factors)])
    return summary(log, classification, findings, bayes_factors)
