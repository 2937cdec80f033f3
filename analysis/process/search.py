"""The model of search, fitted to a trial table."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...modelling.arrays import Ints, row_codes
from ...modelling.search import SEARCH_PARAMETERS
from .looks import has_cues, on_board


class SearchFit:
    """The search of each unit, which `unit` numbers from 0 for each of the `trials`."""

    def __init__(self, trials: pd.DataFrame, unit: Ints) -> None:
        self._units, self._fitted = unit.max(initial=-1) + 1, None
        if (rows := on_board(trials)).any() and has_cues(trials):
            from ...modelling.search.fitting import SearchModel  # numba is slow to import
            from .paths import paths_of

            paths = paths_of(trials[rows], unit[rows])
            self._fitted = SearchModel.learn(paths), paths

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row a unit and one column a parameter, not shrunk; empty where there was no board.

        A fit's bias depends on its number of trials, and would pass for a difference between longer and shorter
        cells. So long units are dealt into parts about as long as the short ones, and their parts' fits averaged.
        """
        if not self._fitted:
            return pd.DataFrame(np.nan, range(self._units), SEARCH_PARAMETERS)
        model, paths = self._fitted
        unit, lengths = paths.person, np.bincount(paths.person)
        parts = np.rint(lengths / np.quantile(lengths[lengths > 0], 0.25)).clip(1)
        part, first = row_codes(unit, pd.Series(unit).groupby(unit).cumcount().to_numpy() % parts[unit])
        found = model.parameters(replace(paths, person=part), shrunk=False).estimate
        means = pd.DataFrame(found, columns=SEARCH_PARAMETERS).groupby(unit[first]).mean()
        return means.reindex(range(self._units))

    def parameters(self, units: pd.DataFrame) -> pd.DataFrame:
        """The rows of `units`, once for each parameter that can be told, with its 95% credible interval."""
        found = np.full((3, self._units, len(SEARCH_PARAMETERS)), np.nan)
        if self._fitted:
            model, paths = self._fitted
            found[:, : paths.person.max() + 1] = model.parameters(paths)
        estimate, low, high = found.reshape(3, -1)
        table = units.merge(pd.DataFrame({"parameter": SEARCH_PARAMETERS}), how="cross")
        return table.assign(estimate=estimate, low=low, high=high, probability=1.0).dropna(subset="estimate")

    def population(self, condition: "pd.Series[str]") -> pd.DataFrame:
        """For each unit's `condition`, the mean of the unshrunk parameters, with its 95% t interval."""
        scores = self.scores.assign(condition=condition.to_numpy()).melt("condition", var_name="parameter")
        groups = scores.dropna().groupby(["condition", "parameter"], sort=False)["value"]
        table = groups.agg(estimate="mean", error="sem", people="size").reset_index()
        margin = table.pop("error") * stdtrit(table["people"] - 1, 0.975)
        # One person says nothing of the population.
        margin, least = margin.fillna(np.inf), np.where(table["parameter"] == "threshold", 0, -1)
        return table.assign(
            low=np.maximum(table["estimate"] - margin, least), high=np.minimum(table["estimate"] + margin, 1)
        )
