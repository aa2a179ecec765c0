"""A run's calls, tokens and cost, read from its exchanges, whether they were live or replayed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from goldentool.core import layout
from goldentool.core.config import Config
from goldentool.core.outcome import TokenCounts
from goldentool.core.recording import Call
from goldentool.core.spending import Unmeasured
from goldentool.providers.apis import ModelReply, requested_model
from goldentool.providers.endpoints import upstreams
from goldentool.providers.prices import Charge, price_of
from goldentool.providers.wire import is_for_a_generation, is_for_a_model
from goldentool.recording.observed import replies_in

_FREE = re.compile(r"(count[_-]?tokens|computeTokens|input_tokens|moderations|cancel|files)\b", re.IGNORECASE)
_NOT_LIVE = Unmeasured("only a live run has a latency", is_excused=True)


class CallMeter:
    """A call that the provider refused is not charged, nor is one that only some runs make, as at a start.

    With `unseen`, that is why the calls tell nothing.
    """

    def __init__(
        self, calls: Sequence[Call], config: Config, seconds: float | None, unseen: Unmeasured | None = None
    ) -> None:
        self._calls = [c for c in calls if c.role == "target" and c.status < 300 and not c.optional]
        self._config, self._seconds, self._unseen = config, seconds, unseen

    @cached_property
    def _charged(self) -> list[tuple[Call, ModelReply]]:
        generations = replies_in(self._calls)
        return [*generations, *_other_charges(self._calls, {id(call) for call, _ in generations})]

    @cached_property
    def _uncounted(self) -> Unmeasured | None:
        for call, reply in self._charged:
            if not (reply.input_tokens or reply.output_tokens):
                may_ask = call.stream is not None and call.path.endswith("/completions")
                advice = "; a stream has them if it is sent stream_options: {include_usage: true}" * may_ask
                return Unmeasured(f"a model's reply gave no token counts{advice}")
        return self._unseen

    def calls(self) -> int | Unmeasured:
        return self._unseen or len(self._charged)

    def input_tokens(self) -> int | Unmeasured:
        return self._uncounted or sum(reply.input_tokens for _, reply in self._charged)

    def output_tokens(self) -> int | Unmeasured:
        return self._uncounted or sum(reply.output_tokens for _, reply in self._charged)

    def cost(self) -> float | Unmeasured:
        return self._uncounted or _cost(self._charges(), self._config)

    def _charges(self) -> Iterator[Charge]:
        known = upstreams(self._config)
        for call, reply in self._charged:
            url = known[call.endpoint].url if call.endpoint in known else call.endpoint
            models = tuple(filter(None, (reply.model, requested_model(call.path, call.request))))
            cached = reply.cache_read_tokens, reply.cache_write_tokens
            yield Charge(url + call.path, models, reply.input_tokens, reply.output_tokens, *cached)

    def latency(self) -> float | Unmeasured:
        return _NOT_LIVE if self._seconds is None else self._seconds


class UsageMeter(CallMeter):
    """For a run whose calls were not seen, and which tells of its tokens itself."""

    def __init__(self, usage: Sequence[TokenCounts], config: Config, seconds: float | None) -> None:
        super().__init__((), config, seconds, Unmeasured("the run tells of its tokens, but not of its calls"))
        self._usage = usage

    def input_tokens(self) -> int:
        return sum(each.input for each in self._usage)

    def output_tokens(self) -> int:
        return sum(each.output for each in self._usage)

    def cost(self) -> float | Unmeasured:
        charges = (
            Charge("", (u.model,) if u.model else (), u.input, u.output, u.cache_read, u.cache_write)
            for u in self._usage
        )
        return _cost(charges, self._config)


def _cost(charges: Iterable[Charge], config: Config) -> float | Unmeasured:
    total = 0.0
    for charge in charges:
        if (price := price_of(charge, config.prices)) is None:
            name = charge.models[0] if charge.models else "a model with no name"
            return Unmeasured(f"no price is known for {name}; give one under prices in {layout.CONFIG}")
        total += price
    return round(total, 12)


def _other_charges(calls: list[Call], counted: set[int]) -> Iterator[tuple[Call, ModelReply]]:
    """Embeddings, pictures, speech and the like, of which only the first give their tokens in one form."""
    for call in calls:
        is_paid = call.method == "POST" and is_for_a_model(call) and not _FREE.search(call.path)
        if is_paid and id(call) not in counted and not is_for_a_generation(call):
            match call.body:
                case {"usage": {"prompt_tokens": int(tokens)}} | {"inputTextTokenCount": int(tokens)}:
                    yield call, ModelReply(input_tokens=tokens)
                case _:
                    yield call, ModelReply()
