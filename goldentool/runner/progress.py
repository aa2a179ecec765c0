"""What a batch tells its caller as it goes, and asks."""

from goldentool.core.report import Result


class Progress:
    """This one listens to nothing, and agrees to all."""

    def begin(self, runs: int) -> None: ...

    def announce(self, message: str) -> None: ...

    def advance(self, result: Result) -> None: ...

    def end(self) -> None:
        """For a caller that goes on to ask the user something."""

    def permits(self, request: str) -> bool:
        """Asked once, on any thread, before the first request of a recording that may change something."""
        return True
