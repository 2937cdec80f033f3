"""The names of screens, under which a record keeps their answers."""


def trial_key(trial: int, column: str) -> str:
    """The screen whose answer fills this column of this trial."""
    return f"trial/{trial}/{column}"


def control_key(topic: str, attempt: int, question: str) -> str:
    return f"control/{topic}/{attempt}/{question}"


def help_key(topic: str) -> str:
    """The screen that calls the experimenter."""
    return f"help/{topic}"


def estimate_key(block: int, rate: str) -> str:
    return f"estimate/{block}/{rate}"


def demographic_key(question: str) -> str:
    return f"demographics/{question}"


def item_key(questionnaire: str, item: str, *, free_text: bool = False) -> str:
    """Free text is kept apart, as it may say who wrote it."""
    return f"{'comment' if free_text else 'questionnaire'}/{questionnaire}/{item}"
