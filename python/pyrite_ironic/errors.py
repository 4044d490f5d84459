"""What the client raises."""


class PyriteError(Exception):
    """pyrite cannot be found, started or reached. Also the base of the other errors."""


class Refused(PyriteError):
    """The simulator answered with an error. `sentence` is its own account of why."""

    def __init__(self, request: str, status: int, sentence: str) -> None:
        super().__init__(request, status, sentence)
        self.request, self.status, self.sentence = request, status, sentence

    def __str__(self) -> str:
        return f"{self.request}: {self.status}: {self.sentence}"


class TimedOut(Refused):
    """A wait ran out of time. `sentence` says what it saw, and what is in the way."""
