"""A line of the benchmark's table."""

from dataclasses import dataclass


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


@dataclass(frozen=True)
class Row:
    what: str
    own: float
    peer: str = ""
    other: float = 0

    def __str__(self) -> str:
        if not self.peer:
            return f"| {self.what} | {figure(self.own)} | | |"
        peer, ratio = f"{figure(self.other)}, {self.peer}", figure(self.own / self.other)
        return f"| {self.what} | {figure(self.own)} | {peer} | {ratio} |"
