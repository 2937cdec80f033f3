"""What people looked at, and when they changed their strategy."""

from ...modelling.search import SEARCH_PARAMETERS
from .measures import SEARCH_MEASURES, search_measures
from .search import SearchFit
from .seen import as_seen, check_search

__all__ = [
    "SEARCH_MEASURES",
    "SEARCH_PARAMETERS",
    "SearchFit",
    "as_seen",
    "check_search",
    "search_measures",
]
