"""What a run spends: model calls, tokens, money and time."""

from typing import NamedTuple, Protocol


class Unmeasured(NamedTuple):
    """In place of a figure. It `is_excused` where the user could do nothing to have one."""

    why: str
    is_excused: bool = False


class Meter(Protocol):
    """Of the target alone, without judges and critics. `cost` is in US dollars."""

    def calls(self) -> int | Unmeasured: ...
    def input_tokens(self) -> int | Unmeasured: ...
    def output_tokens(self) -> int | Unmeasured: ...
    def cost(self) -> float | Unmeasured: ...
    def latency(self) -> float | Unmeasured: ...


def dollars(amount: float) -> str:
    """Three significant digits, since one run often costs a small part of a cent."""
    places = max(2, 2 - int(f"{amount:.2e}".partition("e")[2]))
    whole, _, fraction = f"{amount:,.{places}f}".partition(".")
    return f"${whole}.{fraction.rstrip('0').ljust(2, '0')}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 0.9995 else f"{seconds:.2f} s"
