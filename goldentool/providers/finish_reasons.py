"""Why a model stopped, in the same words for every provider."""

from goldentool.core.accounting import Fields
from goldentool.core.outcome import Reply

FINISH_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_SPELLINGS = {
    "stop": ("end_turn", "stop_sequence", "completed", "complete", "eos"),
    "length": ("max_tokens", "max_output_tokens", "model_context_window_exceeded", "model_length"),
    "tool_calls": ("tool_use", "tool_call", "tool-calls", "function_call"),
    "content_filter": (
        *("refusal", "safety", "recitation", "blocklist", "prohibited_content", "spii", "model_armor"),
        *("image_safety", "image_prohibited_content", "image_recitation"),
        *("content_filtered", "content-filter", "guardrail_intervened"),
    ),
}
_COMMON = {spelling: reason for reason, spellings in _SPELLINGS.items() for spelling in spellings}


def finish_reason(given: str | None, *, called_tools: bool = False) -> str | None:
    """Some providers say `stop` when they wait for a tool; that is `tool_calls` here."""
    if not given:
        return None
    reason = _COMMON.get(given.lower(), given.lower())
    return "tool_calls" if reason == "stop" and called_tools else reason


def stated_reply(fields: Fields) -> Reply | None:
    """From a finish reason beside an output. One in the application's own words stays among the fields."""
    for key in FINISH_KEYS:
        if isinstance(given := fields.rest.get(key), str) and (reason := finish_reason(given)) in _SPELLINGS:
            del fields.rest[key]
            return Reply(reason)
    return None
