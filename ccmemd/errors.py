"""The one kind of error that is meant for a person."""

from .text.remedy import Advice


class Failure(Exception):
    """What went wrong and, where there is any, the advice on what to do about it."""

    def __init__(self, cause: str, *advice: Advice) -> None:
        super().__init__(cause)
        self.cause = cause
        self.advice = list(filter(str, advice))


def explain(error: BaseException) -> str:
    """One line for an error from below, without SQLAlchemy's statement and parameters."""
    if isinstance(error, Failure):
        return error.cause
    error = getattr(error, "orig", None) or error
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error).partition("\n")[0] or type(error).__name__


def is_from_below(error: BaseException) -> bool:
    """The system's or SQLite's doing, as opposed to a bug."""
    return isinstance(error, OSError) or hasattr(getattr(error, "orig", error), "sqlite_errorcode")
