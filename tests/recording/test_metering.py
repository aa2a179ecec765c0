import pytest

from goldentool.core.config import Config, Price
from goldentool.core.recording import Call
from goldentool.core.spending import Unmeasured
from goldentool.providers.prices import Charge, price_of
from goldentool.recording.metering import CallMeter
from tests.service import chat, chat_stream

HERE, ASK = "http://127.0.0.1:1/v1", {"model": "m", "messages": [{"role": "user", "content": "hi"}]}
CONFIG = Config(1, prices={"*": Price(1e6, 2e6, cache_read=0)})


def call(response, path="/chat/completions", request=ASK, **keys):
    reply = {"stream": response.split("\n\n")} if isinstance(response, str) else {"response": response}
    keys = {"role": "target", "status": 200} | keys
    return Call(draw=0, endpoint="openai", path=path, request=request, **reply, **keys)


def figures(*calls):
    meter = CallMeter(calls, CONFIG, None)
    return meter.calls(), meter.input_tokens(), meter.output_tokens(), meter.cost()


def test_only_the_targets_paid_calls_count():
    embedding = call({"usage": {"prompt_tokens": 4}}, "/embeddings", {"model": "e", "input": "hi"})
    free = [
        call({"error": "busy"}, status=429),
        call(chat("a"), role="judge"),
        call(chat("a"), optional=True),
        call({"input_tokens": 9}, "/v1/messages/count_tokens"),
        call({"hits": []}, "/search", {"q": "hi"}),
    ]
    assert figures(*free, call(chat("a")), embedding) == (2, 11, 2, 15)


def test_cached_tokens_have_their_own_price():
    usage = {"prompt_tokens": 7, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 5}}
    assert figures(call(chat("a") | {"usage": usage})) == (1, 7, 2, 6)
    usage = {
        "input_tokens": 2,
        "output_tokens": 2,
        "cache_read_input_tokens": 5,
        "cache_creation_input_tokens": 1,
    }
    assert figures(call({"content": [], "stop_reason": "end_turn", "usage": usage}, "/v1/messages")) == (
        1,
        8,
        2,
        7,
    )


def test_one_reply_without_counts_makes_tokens_and_cost_unknown():
    picture = call({"data": []}, "/images/generations", {"model": "p", "prompt": "a cat"})
    for silent in (call(chat("a", usage=False)), picture, call(chat_stream("a").body)):
        calls, *rest = figures(call(chat("a")), silent)
        assert calls == 2 and all(isinstance(figure, Unmeasured) for figure in rest)
    assert "include_usage" in rest[0].why


@pytest.mark.parametrize(
    ("url", "models", "is_known"),
    [
        (HERE, ["gpt-4o-mini-2024-07-18"], True),
        (HERE, ["gpt-4o-mini-2099-01-01", "gpt-4o-mini"], True),
        (HERE, ["openai/gpt-4o"], True),
        (HERE, ["models/gemini-2.5-flash"], True),
        (HERE, ["text-embedding-3-small"], True),
        ("https://bedrock-runtime.us-east-1.amazonaws.com/", ["us.amazon.nova-pro-v1:0"], True),
        (HERE, ["house-blend", "gpt-4o"], False),
        (HERE, ["deepseek-r1:8b"], False),
        ("https://api.anthropic.com/v1/messages", ["gpt-4o"], False),
        (HERE, [], False),
    ],
)
def test_a_list_price_is_used_only_where_it_applies(url, models, is_known):
    price = price_of(Charge(url, tuple(models), 1000, 100), {})
    assert price > 0 if is_known else price is None


def test_the_configured_price_of_the_closest_name_wins():
    own = {"*": Price(9, 9), "gpt-*": Price(2, 0), "gpt-4o": Price(0, 0)}
    prices = [price_of(Charge(HERE, (name,), 10**6, 0), own) for name in ("gpt-4o", "gpt-4o-mini", "other")]
    assert prices == [0, 2, 9]
