"""About how many tokens a text costs a model."""

ESTIMATE = "4 ASCII characters, or 1 other"


def estimate(text: str) -> int:
    return -(-quarters(text) // 4)


def quarters(text: str) -> int:
    """A text's size in quarters of a token."""
    return 4 * len(text) - 3 * len(text.encode("ascii", "ignore"))
