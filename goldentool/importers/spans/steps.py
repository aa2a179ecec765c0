"""What a span was: a call to a model, a call to a tool, or a step around them."""

import re
from typing import Literal

from msgspec import UNSET, Struct
from msgspec.structs import replace

from goldentool.core.accounting import NO_ACCOUNT, Account, Fields
from goldentool.core.outcome import TokenCounts, ToolCall
from goldentool.core.signs import ERROR, from_python, is_bad_state, is_empty, signs_in
from goldentool.core.values import Json, as_text
from goldentool.importers.payloads import holds_messages, model_messages
from goldentool.importers.spans.content import MESSAGE_EVENT, numbered, parsed, received_items, sent_items
from goldentool.importers.spans.span import USAGE, Span, SpanEvent
from goldentool.providers.calls import arguments, label
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import Message, Role, is_message, read_message
from goldentool.providers.usage import usage_beside, usage_of

_KINDS = (
    *("openinference.span.kind", "mlflow.spanType", "langfuse.observation.type", "langsmith.span.kind"),
    *("traceloop.span.kind", "gen_ai.operation.name", "llm.request.type"),
)
_MODELS = ("llm", "chat_model", "generation", "chat", "text_completion", "generate_content", "completion")
_SIDE_STEPS = ("retriever", "reranker", "embedding", "embeddings", "guardrail", "evaluator")
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
_INPUTS = (
    *("input.value", "mlflow.spanInputs", "langfuse.observation.input", "traceloop.entity.input"),
    *("ai.prompt.messages", "ai.prompt", "gcp.vertex.agent.llm_request"),
)
_OUTPUTS = (
    *("final_result", "output.value", "mlflow.spanOutputs", "langfuse.observation.output"),
    *("traceloop.entity.output", "gcp.vertex.agent.llm_response"),
)
_ARGUMENTS = ("ai.toolCall.args", "ai.toolCall.input", "tool_arguments", "gcp.vertex.agent.tool_call_args")
_RESULTS = ("ai.toolCall.result", "ai.toolCall.output", "tool_response", "gcp.vertex.agent.tool_response")
_REASONS = (
    *("gen_ai.response.finish_reasons", "gen_ai.response.finish_reason", "gen_ai.response.stop_reason"),
    *(
        "llm.finish_reason",
        "llm.response.finish_reason",
        "llm.response.stop_reason",
        "ai.response.finishReason",
    ),
)
_SERVED = ("gen_ai.response.model", "llm.model_name", "mlflow.llm.model", "ai.response.model")
_COUNTS = ("gen_ai.usage.", "llm.token_count.", "ai.usage.")
_CUT_MESSAGES = re.compile(
    r'\s*[\[{].*"(role|choices|candidates|generations|tool_calls|toolName)"', re.DOTALL
)


class Step(Struct, frozen=True):
    """`input` and `output` are the application's own values. `is_gen_ai`: by OpenTelemetry's conventions."""

    span: Span
    kind: Literal["model", "tool", "side", "other"]
    input: Json = UNSET
    output: Json = UNSET
    sent: list[Message] = []
    received: list[Message] = []
    finish: str | None = None
    call: ToolCall | None = None
    call_id: str | None = None
    is_gen_ai: bool = False
    models: tuple[str | None, str | None] = (None, None)
    usage: TokenCounts | None = None

    @property
    def is_a_model_call(self) -> bool:
        """Or an agent's span, which stands for the calls that it made."""
        return self.kind == "model" or self.is_gen_ai

    @property
    def speaks(self) -> bool:
        is_said = any(message.text or message.calls for message in self.sent + self.received)
        return is_said and (self.kind == "model" or self.is_gen_ai)


def read_step(span: Span, account: Account) -> Step:
    """Raises ValueError."""
    place = f"span {span.id}"
    fields = account.fields(span.attributes, place)
    events = [*span.events, *_events_in(fields)]
    for event in events:
        if not MESSAGE_EVENT.fullmatch(event.name):
            fields.rest |= {key: value for key, value in event.fields.items() if key.startswith("gen_ai.")}
        account.search(event.name or "events", event.fields, f"{place}, event {event.name}", only_calls=True)
    kinds = [as_text(fields.rest[key]).strip('"').lower() for key in _KINDS if fields.rest.get(key)]
    models = label(parsed(fields.take(*_SERVED))), label(fields.take("gen_ai.request.model", "ai.model.id"))
    fields.rest["gen_ai.request.model"] = models[1]
    if name := _tool_name(span, fields, kinds):
        step = _tool(span, fields, name)
    else:
        step = replace(_other(span, fields, events, kinds), models=models)
        step = replace(step, usage=_usage(span, models[0] or models[1]) if step.is_a_model_call else None)
    error = span.error or next(
        (m.error for m in step.received if m.error and (step.speaks or step.kind == "model")), None
    )
    error = error or (f"the reply ended as {step.finish}" if is_bad_state(step.finish) else None)
    for key, value in (span.aside | fields.rest).items():
        account.search(key, value, fields.at(key), only_calls=True)
        if not error and step.kind != "tool" and _says_it_failed(key, value, account):
            error = f"{key}: {as_text(value)}"
    for key, value in span.unknown.items():
        account.unknown(key, value, fields.at(key))
    return replace(step, span=replace(span, error=error))


def _usage(span: Span, model: str | None) -> TokenCounts | None:
    given = span.attributes
    for prefix in _COUNTS:
        counts = {key.removeprefix(prefix): parsed(given[key]) for key in given if key.startswith(prefix)}
        if usage := usage_of(counts, model):
            return usage
    whole = (usage_of(parsed(given.get(key)), model) for key in (USAGE, "mlflow.chat.tokenUsage"))
    replied = (usage for key in _OUTPUTS if key in given for usage in usage_beside(parsed(given[key]), model))
    return next(filter(None, whole), None) or next(replied, None)


def _says_it_failed(key: str, value: Json, account: Account) -> bool:
    """An error deep in an attribute may be a tool's, or the application's data."""
    places = (sign.place for sign in signs_in(key, value, "", account.ignored) if sign.of == ERROR)
    return any(not place or (key == "metadata" and ".attributes" not in place) for place in places)


def _events_in(fields: Fields) -> list[SpanEvent]:
    """pydantic-ai once kept its events in an attribute."""
    events = parsed(fields.rest.get("events"))
    if not isinstance(events, list) or not all(isinstance(e, dict) and "event.name" in e for e in events):
        return []
    return [SpanEvent(as_text(event["event.name"]), event) for event in events]


def _tool_name(span: Span, fields: Fields, kinds: list[str]) -> str | None:
    is_tool = "tool" in kinds or "execute_tool" in kinds or span.name.startswith("execute_tool ")
    is_other = fields.rest.get("gen_ai.operation.name", "execute_tool") != "execute_tool"
    if is_tool or not (is_other or any(kind in _MODELS for kind in kinds)):
        name = label(fields.take(*_TOOL_NAMES)) or label(is_tool and fields.take("traceloop.entity.name"))
        if name or is_tool:
            name = name or re.sub(r"^(execute_tool|running tool:) ", "", span.name)
            if name in ("", "execute_tool"):
                raise ValueError(f"{fields.place} is a tool's, and does not name it")
            return name
    # LangChain's tools were plain spans before tracers had a kind for them.
    result = _tool_message(decoded(fields.rest.get("output.value")))
    return span.name if result and result.get("name") == span.name else None


def _tool_message(value: Json) -> dict[str, Json] | None:
    if isinstance(value, dict) and is_message(value):
        inner = value.get("kwargs") or value.get("data") or value
        return inner if isinstance(inner, dict) and "tool_call_id" in inner else None
    return None


def _tool(span: Span, fields: Fields, name: str) -> Step:
    call_id = label(fields.take("gen_ai.tool.call.id", "ai.toolCall.id", "tool.id", "tool_call.id"))
    own = fields.take("gen_ai.tool.call.arguments", default=UNSET)
    other = fields.take(*_ARGUMENTS, *_INPUTS, default=UNSET)
    args = arguments(own) if own is not UNSET else decoded(other)
    if isinstance(args, dict) and args.keys() == {"args", "kwargs"} and not args["args"]:
        args = args["kwargs"]
    result = fields.take("gen_ai.tool.call.result", default=UNSET)
    outputs = [decoded(fields.take(key)) for key in (*_RESULTS, *_OUTPUTS) if key in fields.rest]
    result, error = next((o for o in outputs if not is_empty(o)), UNSET) if result is UNSET else result, None
    if message := _tool_message(result):
        result, error = message.get("content"), message.get("status") == "error" or None
        call_id = call_id or label(message["tool_call_id"])
    call = ToolCall(name, args, result, span.error or error)
    return Step(span, "tool", call=call, call_id=call_id, is_gen_ai=own is not UNSET or other is UNSET)


def _other(span: Span, fields: Fields, events: list[SpanEvent], kinds: list[str]) -> Step:
    account, place = fields.account, fields.place
    is_agent = fields.rest.get("gen_ai.operation.name") in ("invoke_agent", "invoke_workflow")
    is_model = any(kind in _MODELS for kind in kinds) or "ai.prompt.messages" in fields.rest
    is_model = is_model or any(key.startswith("llm.output_messages.") for key in fields.rest)
    sent = _each(sent_items(fields, events), "user", account, f"{place}, input")
    received = _each(received_items(fields, events, is_agent), "assistant", account, f"{place}, output")
    is_gen_ai = bool(sent or received)
    input, output = (decoded(fields.rest.get(_first(fields, keys), UNSET)) for keys in (_INPUTS, _OUTPUTS))
    if is_model:
        sent = sent or _asked(fields, input)
        received = received or _answered(fields, output)
    elif not is_gen_ai:
        sent, received = _in_passing(input, "user"), _in_passing(output, "assistant")
    given = [parsed(fields.take(key)) for key in _REASONS]
    reasons = [received[-1].finish] if received else []
    reasons += [label(reason[0] if reason and isinstance(reason, list) else reason) for reason in given]
    cut = next((reason for reason in reasons if finish_reason(reason) == "length"), None)
    finish = cut or next(filter(None, reasons), None)
    if is_model:
        return Step(span, "model", UNSET, UNSET, sent, received, finish, is_gen_ai=is_gen_ai)
    is_side = any(kind in _SIDE_STEPS for kind in kinds)
    return Step(
        span, "side" if is_side else "other", input, output, sent, received, finish, is_gen_ai=is_gen_ai
    )


def _each(items: list[Json], role: Role, account: Account, place: str) -> list[Message]:
    return [read_message(item, role, account, f"{place}[{index}]") for index, item in enumerate(items)]


def _first(fields: Fields, keys: tuple[str, ...]) -> str:
    return next((key for key in keys if not is_empty(fields.rest.get(key))), "")


def _asked(fields: Fields, input: Json) -> list[Message]:
    messages = _in_passing(input, "user")
    if not messages and (items := numbered(fields, "llm.input_messages")):
        messages = model_messages(items, "user", fields.account, fields.at("llm.input_messages"))
    return messages or model_messages(input, "user", NO_ACCOUNT, "")


def _answered(fields: Fields, output: Json) -> list[Message]:
    account = fields.account
    if not holds_messages(output):
        if items := numbered(fields, "llm.output_messages"):
            return _each(items, "assistant", account, fields.at("llm.output_messages"))
        text, calls = (
            fields.take("ai.response.text", "ai.response.object"),
            fields.take("ai.response.toolCalls"),
        )
        if text or calls:
            return _each([{"content": text, "tool_calls": parsed(calls)}], "assistant", account, fields.place)
        if isinstance(output, str) and _CUT_MESSAGES.match(output):
            raise ValueError(f"the output of {fields.place} starts as JSON messages, and is cut short")
    fields.take(key := _first(fields, _OUTPUTS))
    return model_messages(output, "assistant", account, fields.at(key))


def _in_passing(value: Json, role: Role) -> list[Message]:
    """The attribute that it came from is still searched for calls."""
    try:
        return model_messages(value, role, NO_ACCOUNT, "") if holds_messages(value) else []
    except ValueError:
        return []


def decoded(value: Json) -> Json:
    """Tracers keep a value as JSON text, sometimes twice over, or as Python prints it."""
    for _ in range(3):
        if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
            value = parsed(value)
    return UNSET if value in (None, "__REDACTED__") else from_python(value)
