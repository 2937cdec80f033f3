"""`cuelab delta`: Δ-inference and its rivals in exact, simulated and real environments."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .console import conclude, progress
from .options import Out, Report, Seed, numbers, record_options, whole_numbers, words

if TYPE_CHECKING:
    import pandas as pd

    from ..data.environments import RealEnvironment

app = typer.Typer(no_args_is_help=True, help="Test Δ-inference in exact, simulated and real environments.")


@app.command()
def exact(
    correlations: Annotated[
        str | None,
        typer.Option(
            help="Two or three cues' correlations with the criterion, as .6,.5. Default: the paper's three pairs."
        ),
    ] = None,
    intercorrelation: Annotated[
        str | None, typer.Option(help="The correlation among the cues (default 0), or three: r12,r13,r23.")
    ] = None,
    deltas: Annotated[
        str | None, typer.Option(help="Values of Δ in z units. Default: 0 to 3.5 by 0.1.")
    ] = None,
    out: Out = Path("cuelab-delta-exact"),
    report: Report = True,
) -> None:
    """Compute accuracy and its parts at each Δ for normal cues, without simulation."""
    from ..analysis import delta
    from ..analysis.delta.findings import exact_findings
    from ..analysis.delta.integrals import TWO_CUES
    from ..data import results_folder
    from ..modelling.delta import NormalEnvironment
    from ..modelling.delta.exact import DELTAS

    environments = list(TWO_CUES)
    if correlations is not None:
        among = numbers(intercorrelation or "0", "--intercorrelation")
        environments = [NormalEnvironment(numbers(correlations, "--correlations"), among)]
    elif intercorrelation is not None:
        raise typer.BadParameter("give --correlations, too", param_hint="--intercorrelation")
    curves = delta.exact(environments, DELTAS if deltas is None else numbers(deltas, "--deltas"))
    with results_folder(out, "delta exact") as folder:
        _write({"curve": curves}, folder)
        if report:
            from ..analysis.delta.report import exact_report

            exact_report(curves, folder)
    conclude(exact_findings(curves), out, report)


@app.command()
def simulate(
    context: typer.Context,
    objects: Annotated[
        int, typer.Option(help="Objects in each environment, for each sample size.")
    ] = 200_000,
    sample_sizes: Annotated[str, typer.Option(help="Half of each sample is for training.")] = "20,100,2000",
    fine_tuning: Annotated[
        bool, typer.Option(help="Also test one Δ for each cue, and Δ-adjustment.")
    ] = False,
    seed: Seed = 0,
    out: Out = Path("cuelab-delta-simulate"),
    report: Report = True,
) -> None:
    """Compare Δ-inference with regression in 746 simulated three-cue environments."""
    from ..analysis import delta
    from ..analysis.delta.findings import fine_tuning_findings, simulation_findings
    from ..data import results_folder

    sizes = whole_numbers(sample_sizes, "--sample-sizes")
    names = ["models", "curve", "environments", "peaks", "models_by_environment", "curves"]
    with results_folder(out, "delta simulate", _expected(names, report)) as folder:
        with progress("Simulating") as advance:
            simulation = delta.simulate(objects, sizes, seed=seed, progress=advance)
        _write({name: getattr(simulation, name) for name in names}, folder)
        tuning = None
        if fine_tuning:
            with progress("Fine-tuning") as advance:
                tuning = delta.fine_tuning(objects, seed, advance)
            _write({"fine_tuning": tuning}, folder)
        record_options(context, folder)
        if report:
            from ..analysis.delta.report import simulation_report

            simulation_report(simulation, folder, tuning)
    conclude(
        simulation_findings(simulation) + ([] if tuning is None else fine_tuning_findings(tuning)),
        out,
        report,
    )


@app.command()
def compare(
    context: typer.Context,
    path: Annotated[
        Path, typer.Argument(help="A table with a row for each object, or a folder with an index.csv.")
    ],
    criterion: Annotated[str | None, typer.Option(help="The column to infer.")] = None,
    cues: Annotated[
        str | None, typer.Option(help="The columns to infer it from. Default: all that can be cues.")
    ] = None,
    order: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=LOW,…,HIGH", help="Make a text column a cue by ordering its values. Repeatable."
        ),
    ] = None,
    ignore: Annotated[str, typer.Option(metavar="COLUMNS", help="Columns that are no cues.")] = "",
    missing: Annotated[
        str, typer.Option(metavar="CODES", help="Further codes for no value, as in -999.")
    ] = "",
    sheet: Annotated[
        str | None, typer.Option(help="The sheet or R data frame, in a file that has several.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Of a text file that is neither Unicode nor Western.")
    ] = None,
    train: Annotated[
        str,
        typer.Option(
            help="Shares to learn from, as 0.5,0.8; 1 fits the whole sample; minimal is the least for GeMM."
        ),
    ] = "0.5",
    splits: Annotated[
        int | None, typer.Option(help="Random splits. Default: 500, fewer for a very large table.")
    ] = None,
    models: Annotated[
        str | None, typer.Option(help="As delta_zero,delta_peak,delta_0.1,regression. Default: 16 models.")
    ] = None,
    units: Annotated[str, typer.Option(metavar="range|z", help="What Δ is measured in.")] = "range",
    seed: Seed = 0,
    out: Out = Path("cuelab-delta-compare"),
    report: Report = True,
) -> None:
    """Compare Δ-inference with its rivals on your own data."""
    from ..analysis import delta
    from ..analysis.delta.findings import comparison_findings
    from ..data import results_folder

    if any("=" not in item for item in order or ()):
        raise typer.BadParameter("write it as COLUMN=LOW,…,HIGH", param_hint="--order")
    orders = {column: words(levels) for column, levels in (item.split("=", 1) for item in order or ())}
    sizes: list[float | str] = [
        size if size.isalpha() else numbers(size, "--train")[0] for size in words(train)
    ]
    plan = delta.Plan(sizes, splits, delta.MODELS if models is None else words(models), units, seed)
    named = None if cues is None else words(cues)
    columns = delta.Columns(criterion, named, orders, words(ignore), words(missing), sheet, encoding)
    environments = delta.read_environments(path, columns)
    for environment in environments:
        typer.echo(_account(environment, brief=len(environments) > 1))
    names = ["models", "curve", "differences", "environments", "columns", "peaks"]
    if len(environments) > 1:
        names += ["models_by_environment", "curves", "differences_by_environment"]
    with results_folder(out, "delta compare", _expected(names, report)) as folder:
        with progress("Comparing") as advance:
            comparison = delta.compare(environments, plan, advance)
        _write({name: getattr(comparison, name) for name in names}, folder)
        context.params["path"] = path.name  # Results are shared, and local paths are not for others.
        record_options(context, folder, notes=comparison.notes)
        if report:
            from ..analysis.delta.report import comparison_report

            comparison_report(comparison, folder)
    shown = comparison.models.drop(columns="environments").dropna(axis=1, how="all").astype({"train": str})
    typer.echo(f"\n{shown.to_string(index=False, float_format='{:.3f}'.format, na_rep='–')}\n")
    conclude([*comparison.notes, *comparison_findings(comparison)], out, report)


def _account(environment: "RealEnvironment", brief: bool) -> str:
    """Which columns and rows were used."""
    head = (
        f"{environment.name}: {len(environment.cues):,} objects, {environment.cues.shape[1]} cues, "
        f"criterion {environment.criterion.name}; {environment.dropped:,} rows dropped for missing values"
    )
    columns = environment.columns[["column", "role", "note"]].to_numpy()
    if brief:
        left_out = ", ".join(column for column, role, _ in columns if role == "left out")
        return "\n  ".join([head + (f"; left out {left_out}" if left_out else ""), *environment.notes])
    used = ", ".join(
        f"{column} ({note})" if note else column for column, role, note in columns if role == "cue"
    )
    others = [
        f"  {role.capitalize()}: {column} ({note})"
        for column, role, note in columns
        if note and role != "cue"
    ]
    return "\n".join([head, f"  Cues: {used}", *others, *(f"  {note}" for note in environment.notes)])


def _expected(names: Iterable[str], report: bool) -> list[str]:
    return [f"{name}.csv" for name in names] + (["report.html"] if report else [])


def _write(tables: Mapping[str, "pd.DataFrame"], folder: Path) -> None:
    from ..data import write_table

    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")
