"""Search on an information board: one model of the next action, which is fitted to people and simulates them."""

from .simulation import Searches, hurried, search

SEARCH_PARAMETERS = ("threshold", "direction", "attraction")

__all__ = ["SEARCH_PARAMETERS", "Searches", "hurried", "search"]
