"""What a model call costs: by the configuration's prices, or else by those that genai-prices ships."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from goldentool.core.config import Price
from goldentool.providers.model_names import same_model

# A size or a tag marks open weights, which anybody may serve at any price.
_OPEN_WEIGHTS = re.compile(r"[:_x-]\d+(\.\d+)?b(\b|_)|:latest$|\.gguf$", re.IGNORECASE)
# For a host that is no provider's. "litellm" has the library read a name such as openai/gpt-4o.
_BY_NAME = ("litellm", "openai", "aws")


class Charge(NamedTuple):
    """One call. `models` are its names, the served one first. `input_tokens` takes in the cached ones."""

    url: str
    models: tuple[str, ...]
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


def price_of(charge: Charge, own: Mapping[str, Price]) -> float | None:
    """In US dollars. None where no price is known."""
    exact = (own[model] for model in charge.models if model in own)
    globs = sorted(own, key=len, reverse=True)
    matching = (own[glob] for glob in globs if any(fnmatchcase(model, glob) for model in charge.models))
    if price := next(exact, None) or next(matching, None):
        return _by_own_price(charge, price)
    # A reply that names another model is a gateway's, and the price of the one asked for says nothing.
    names = (model.removeprefix("models/") for model in charge.models if same_model(model, charge.models[0]))
    return next((cost for name in names if (cost := _by_list_price(charge, name)) is not None), None)


def _by_own_price(charge: Charge, price: Price) -> float:
    read, written = charge.cache_read_tokens, charge.cache_write_tokens
    parts = (
        (charge.input_tokens - read - written, price.input),
        (read, price.cache_read),
        (written, price.cache_write),
        (charge.output_tokens, price.output),
    )
    return sum(tokens * (price.input if rate is None else rate) for tokens, rate in parts) / 1e6


@cache
def _provider_at(url: str) -> str | None:
    from genai_prices.data_snapshot import get_snapshot

    with suppress(LookupError):
        return get_snapshot().find_provider(None, None, url).id
    return None


def _by_list_price(charge: Charge, model: str) -> float | None:
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=charge.input_tokens,
        output_tokens=charge.output_tokens,
        cache_read_tokens=charge.cache_read_tokens or None,
        cache_write_tokens=charge.cache_write_tokens or None,
    )
    known = _provider_at(charge.url)
    for provider in [known] if known else () if _OPEN_WEIGHTS.search(model) else _BY_NAME:
        # A ValueError is for counts that contradict each other.
        with suppress(LookupError, ValueError):
            return float(calc_price(usage, model, provider_id=provider).total_price)
    return None
