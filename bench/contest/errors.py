"""The ways in which an engine fails to give an answer."""

from typing import Self


class EngineError(Exception):
    @classmethod
    def of(cls, error: Exception) -> Self:
        """With the start of another error's message, on one line."""
        text = " ".join(str(getattr(error, "message", None) or error).split()) or type(error).__name__
        return cls(text if len(text) <= 200 else text[:200] + "…")


class OutOfTime(EngineError):
    pass


class CannotAttach(EngineError):
    """The engine did not start, or did not open the tables."""
