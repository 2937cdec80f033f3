"""The order of a session's screens: the plan minus the record gives the next screen."""

from .stepping import Session

__all__ = ["Session"]
