"""Pairing tool calls with their results, where ids may repeat or be missing."""

from collections.abc import Iterable

from goldentool.core.outcome import ToolCall
from goldentool.core.values import equal, to_json
from goldentool.providers.calls import CallResult, RequestedCall
from goldentool.providers.messages import Message


class CallLog:
    """The calls of one run, in order."""

    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self.calls: list[RequestedCall] = []
        self.results: dict[int, CallResult] = {}
        self._strays: list[CallResult] = []
        self._echoed: set[tuple[str | None, str, str]] = set()
        self._waiting: list[list[int]] = []
        for message in messages:
            self.add(message)

    def add(self, message: Message) -> None:
        """Take in a message that is new."""
        if message.calls:
            first = len(self.calls)
            self.calls += message.calls
            self._waiting.append(list(range(first, len(self.calls))))
        for result in message.results:
            self._answer(result)

    def answer_from(self, request: Iterable[Message]) -> None:
        """Take results from a request, which repeats old calls and their results beside the new ones."""
        history = CallLog(request)
        keys = [(call.id, call.name, to_json(call.args)) for call in history.calls]
        unclaimed = list(reversed(range(len(keys))))
        # Exact copies first. Clients also replace ids and repair arguments, so then half a match will do,
        # but only with a call that no earlier request held.
        for fits in (_same, _alike):
            for index in reversed([index for group in self._waiting for index in group]):
                echo = next((i for i in unclaimed if fits(history.calls[i], self.calls[index])), None)
                if echo is not None:
                    unclaimed.remove(echo)
                    if echo in history.results:
                        self._settle(index, history.results[echo])
            unclaimed = [i for i in unclaimed if keys[i] not in self._echoed]
        self._echoed.update(keys)
        for result in history._strays:
            self._answer(result)

    @property
    def has_stray_results(self) -> bool:
        """Whether a tool answered a call that no message holds."""
        return any(not any(_answers(result, call) for call in self.calls) for result in self._strays)

    def tool_calls(self) -> list[ToolCall]:
        return [
            ToolCall(call.name, call.args, result.value, result.error)
            if (result := self.results.get(index))
            else ToolCall(call.name, call.args)
            for index, call in enumerate(self.calls)
        ]

    def _answer(self, result: CallResult) -> None:
        # The latest message first; its parallel calls are answered in the order in which they were made.
        for group in reversed(self._waiting):
            for index in group:
                if _answers(result, self.calls[index]):
                    self._settle(index, result)
                    return
        self._strays.append(result)

    def _settle(self, index: int, result: CallResult) -> None:
        self.results[index] = result
        self._waiting = [rest for group in self._waiting if (rest := [i for i in group if i != index])]


def _answers(result: CallResult, call: RequestedCall) -> bool:
    if result.id and call.id:
        return result.id == call.id
    return result.name in (None, call.name)


def _same(echo: RequestedCall, call: RequestedCall) -> bool:
    return (echo.id, echo.name) == (call.id, call.name) and equal(echo.args, call.args)


def _alike(echo: RequestedCall, call: RequestedCall) -> bool:
    return echo.name == call.name and (bool(call.id and echo.id == call.id) or equal(echo.args, call.args))
