"""How to classify."""

from dataclasses import dataclass, replace

import pandas as pd

from ...data import InputError
from ...modelling import MEASURES, Model, measure_set, model_set
from ...stimuli.hypothesis import Formula, Hypothesis


@dataclass(frozen=True)
class Settings:
    """The defaults follow Appendix C of Jekel et al. (2014), but for the misfit test's simulated p-value."""

    models: tuple[Model | str, ...] = ()
    """See `model_set`. By default the paper's 20, and on graded cues Δ-inference too."""
    measures: tuple[str, ...] = MEASURES
    """Those of them that the trials hold are used."""
    log_times: bool = False
    winsorise: bool = True
    detrend: bool = True
    bic_n: str = "trials"
    """N in the BIC: `trials` (Equation 10), or `types` for types × measures, as in the authors' R function."""
    misfit: str = "simulation"
    """Where G²'s p-value comes from: `simulation` or `chi2`."""
    cutoff: float = 0.3
    """Above this error rate a participant is unclassified. It is for two options, and rises with that of guessing."""
    phases: tuple[str, ...] = ()
    """By default the test phase, or the learning phase of a log without one."""
    fillers: bool = False
    seed: int = 0
    covariates: tuple[str, ...] = ()
    """For `estimate`: columns with one value a person, or names of questionnaire scores."""
    formula: str = ""
    """What the outcomes are tested against, as in `condition * block`. By default the study's factors, crossed."""
    hypothesis: Hypothesis | None = None
    """The planned test. By default that of the study which the trials come from, if it states one."""
    disrupted: bool = False
    """Also analyse the trials that are marked as disrupted."""

    def __post_init__(self) -> None:
        for name in "models", "measures", "phases", "covariates":
            value = getattr(self, name)
            object.__setattr__(self, name, tuple(value.split(",") if isinstance(value, str) else value))
        object.__setattr__(self, "measures", measure_set(self.measures))
        model_set(self.models)
        if self.formula:
            Formula.parse(self.formula)
        for name, allowed in ("bic_n", ("trials", "types")), ("misfit", ("simulation", "chi2")):
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} is {' or '.join(allowed)}, not {getattr(self, name)!r}.")
        if not 0 <= self.cutoff <= 0.5:
            raise InputError(f"The cut-off is an error rate from 0 to .5, and cannot be {self.cutoff:g}.")

    def phases_of(self, trials: pd.DataFrame) -> tuple[str, ...]:
        """The phases that are analysed in these `trials`."""
        if self.phases or "phase" not in trials:
            return self.phases or ("test",)
        found = set(pd.Series(trials["phase"].unique(), dtype=object).fillna("test"))
        return ("learning",) if "learning" in found and "test" not in found else ("test",)

    def with_times_as_they_are(self) -> "Settings":
        return replace(self, log_times=False, winsorise=False, detrend=False)
