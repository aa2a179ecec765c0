"""Token counts, however a provider, a framework or a tracer spelled them."""

import re

from goldentool.core.outcome import TokenCounts
from goldentool.core.patterns import deferred
from goldentool.core.values import Json, nodes

USAGE_KEYS = ("usage", "usage_metadata", "usageMetadata", "token_usage", "tokenUsage")

# Protobuf's JSON has a count as text, and a data frame as a float.
_COUNT = deferred(r"[0-9]{1,15}(\.0+)?")
# These match the keys on the way to a count, run together in lower case.
_INPUT = deferred(r"(input|prompt)(tokens?(count)?)?")
_OUTPUT = deferred(r"(output|completion|candidates)(tokens?(count)?)?")
_TOTAL = deferred(r"total(tokens?(count)?)?")
_THOUGHTS_APART = deferred(r"thoughtstokencount|outputreasoning(tokens)?")
_CACHE_READ = deferred(r".*(cacheread|cached(content)?(input)?token).*")
_CACHE_WRITE = deferred(r".*cache(write|creation)(input)?(tokens)?")


def usage_of(counts: Json, model: Json = None) -> TokenCounts | None:
    """None unless both the input and the output are counted."""
    if not isinstance(counts, dict):
        return None
    named = {
        re.sub("[^a-z]", "", "".join(map(str, location)).lower()): int(float(value))
        for location, value in nodes(counts)
        if type(value) in (int, float, str) and _COUNT.fullmatch(str(value))
    }
    input, output, total, thoughts, read, written = (
        next((value for name, value in named.items() if kind.fullmatch(name)), None)
        for kind in (_INPUT, _OUTPUT, _TOTAL, _THOUGHTS_APART, _CACHE_READ, _CACHE_WRITE)
    )
    if input is None or output is None or not (input or output):
        return None
    output, read, written = output + (thoughts or 0), read or 0, written or 0
    # Some count the cached tokens apart from the input.
    if total:
        input = max(input, total - output)
    elif named.keys() & {"cachereadinputtokens", "cachecreationinputtokens"} or input < read + written:
        input += read + written
    return TokenCounts(input, output, read, written, model if isinstance(model, str) else None)


def usage_beside(value: Json, model: Json = None) -> list[TokenCounts]:
    """What an object with an output says that it took."""
    if not isinstance(value, dict):
        return []
    if isinstance(value.get("llm_output"), dict):  # LangChain's
        value = value["llm_output"]
    found = (usage_of(value[key], value.get("model") or model) for key in USAGE_KEYS if key in value)
    return list(filter(None, found))[:1]
