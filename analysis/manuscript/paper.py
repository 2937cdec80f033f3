"""The manuscript: its Method from the data, and its Results from the report's own sections."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from ..report.findings.phrases import MANNERS
from ..report.kit import ReportPage
from ..report.kit.blocks import Block, Chart, Fold, Section, Statement, Table
from ..report.sections import FINDINGS, REPLICATION
from ..report.wording import NAMES, running
from ..results import Results
from .design import design, materials, pattern_table
from .document import Document
from .facts import Method, series
from .methods import RULES, analysis
from .participants import participants, provenance
from .presentation import presentation
from .procedure import procedure


def write(results: Results, folder: Path) -> Path:
    """MM-ML is reported where the design is that of its papers."""
    mmml = results.papers.after_jekel or results.classification.predictions is not None
    page = ReportPage("", folder)
    for section in FINDINGS + REPLICATION if mmml else FINDINGS:
        section(page, results)
    blocks = list(_reported(page.blocks))

    warning = provenance(results.design.sources)
    document = Document("[[Title]]", ["[[Authors]]", "[[Affiliations]]", "", warning])
    document.heading("Abstract", new_page=True)
    document.paragraph("[[Abstract.]]", indent=False)
    document.heading("[[Title]]", new_page=True)
    document.paragraph("[[Introduction and hypotheses, and whether they were preregistered.]]")
    _method(document, results, mmml)
    document.heading("Results")
    if warning:
        document.paragraph(warning)
    for title, parts in _sections(blocks):
        document.heading(title, 2)
        _results(document, parts, folder)
    document.heading("Discussion")
    document.paragraph("[[Discussion.]]")
    document.references()
    return document.save(folder / "manuscript.docx")


def describe(document: Document, method: Method) -> None:
    """The sections that a manuscript shares with its preregistration."""
    document.section("Design", design(method))
    *described, last = materials(method)
    if table := pattern_table(method):
        last += f" {document.upcoming('Table')} lists the patterns."
    document.section("Materials", [*described, last, *presentation(method)])
    if table:
        document.table(*table)
    document.section("Procedure", procedure(method))


def _method(document: Document, results: Results, mmml: bool) -> None:
    document.heading("Method")
    document.section("Participants", participants(results))
    describe(document, Method(results.design))
    document.section("Analysis", analysis(results, mmml))
    known = {*MANNERS, *RULES, *NAMES}
    if own := [name for name in results.estimate.shares["name"].unique() if name not in known]:
        document.paragraph(f"[[The definition of {series(f'“{name}”' for name in own)}.]]")


def _is_tests(table: Table) -> bool:
    return table.saved is not None and "p_from" in table.saved


def _reported(blocks: Sequence[Block], folded: bool = False) -> Iterator[Block]:
    """What the page shows at once, without its aids to reading; of what it folds away, only the tests in full."""
    for block in blocks:
        if isinstance(block, Fold):
            yield from _reported(block.blocks, folded=True)
        elif isinstance(block, Table) and _is_tests(block):
            yield _without_variants(block)
        elif isinstance(block, Section | Statement | Table | Chart) and not folded:
            yield block


def _without_variants(tests: Table) -> Table:
    """The page repeats each test of classes without the misfits."""
    assert tests.saved is not None
    done = tests.saved[tests.saved["p"].notna()]
    wanted = done["among"] != "without misfits"
    return replace(tests, rows=list(compress(tests.rows, wanted)), frame=done[wanted], saved=done[wanted])


def _sections(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    sections: list[tuple[str, list[Block]]] = []
    for block in blocks:
        if isinstance(block, Section):
            sections.append((block.title, []))
        else:
            sections[-1][1].append(block)
    return [(title, parts) for title, parts in sections if parts]


def _results(document: Document, blocks: Sequence[Block], folder: Path) -> None:
    """APA has the text call each table and figure before it appears."""
    paragraphs = [running(block.text) for block in blocks if isinstance(block, Statement)] or [""]
    tables = [block for block in blocks if isinstance(block, Table)]
    charts = [block for block in blocks if isinstance(block, Chart)]
    called = [
        document.upcoming(kind, len(own)) for kind, own in (("Table", tables), ("Figure", charts)) if own
    ]
    if called:
        lead = "For details, see" if paragraphs[-1] else "The results are in"
        paragraphs[-1] += f" {lead} {series(called)}."
    for paragraph in paragraphs:
        document.paragraph(paragraph.strip())
    for table in tables:
        _table(document, table)
    for chart in charts:
        document.figure(chart.save(folder), *_title_and_note(chart.caption))


def _table(document: Document, table: Table) -> None:
    """A table of tests is too wide for a page, so words that all its rows share go into the note."""
    title, note = _title_and_note(table.caption)
    notes, kept = [note], []
    for place, name in enumerate(table.header):
        cells = {row[place] for row in table.rows}
        if _is_tests(table) and name in ("comparison", "test") and len(cells) == 1:
            notes.append(f"{name.capitalize()}: {cells.pop()}.")
        else:
            kept.append(place)
    if len(table.rows) < len(table.frame):
        notes.append(f"The first {len(table.rows):,} of {len(table.frame):,} rows are shown.")
    header, *rows = ([line[place] for place in kept] for line in [table.header, *table.rows])
    document.table(header, rows, title, " ".join(notes).strip(), [table.numeric[place] for place in kept])


def _title_and_note(caption: str) -> tuple[str, str]:
    """A caption's first sentence is its title."""
    title, *note = re.split(r"(?<!\bal)\.(?: |$)", caption, maxsplit=1)
    return title, "".join(note)
