"""OpenAI's batch files, requests and results, and those fine-tuning files that are no plain conversation."""

from collections.abc import Iterator

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.accounting import Account, Fields
from goldentool.core.outcome import Outcome, Trace
from goldentool.core.signs import says_error
from goldentool.core.values import Json
from goldentool.importers.built_in import BuiltInFormat
from goldentool.importers.conversations import conversation
from goldentool.importers.naming import portable
from goldentool.importers.payloads import holds_messages, is_response, model_messages
from goldentool.providers.apis.reply import error_text
from goldentool.providers.calls import label
from goldentool.providers.messages import Message
from goldentool.providers.usage import usage_beside


class OpenAiFiles(BuiltInFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        if "custom_id" in value and not value.keys().isdisjoint(("body", "response")):
            return True
        is_reply = "choices" in value and holds_messages({"choices": value["choices"]})
        is_reply = is_reply or is_response(value)
        return is_reply or "preferred_output" in value or value.keys() == {"prompt", "completion"}

    def runs_in(self, value: Json, line: int, account: Account) -> Iterator[Trace]:
        fields = account.fields(value, "$")
        name, own_id = label(fields.take("custom_id")), label(fields.take("id"))
        if is_response(fields.rest):
            fields = account.fields({"response": {"body": fields.rest}}, "$")
        key = next((key for key in ("body", "input", "messages", "prompt") if key in fields.rest), "body")
        asked = model_messages(fields.take(key), "user", account, fields.at(key))
        answered, model, error = _reply(fields)
        response = value.get("response")
        usage = usage_beside(response.get("body") if isinstance(response, dict) else value)
        talk = conversation(asked + answered)
        outcome = replace(talk.outcome, usage=usage) if answered else Outcome()
        if error:
            outcome = replace(outcome, output=UNSET, error=error)
        fields.drop(("method", "url", "non_preferred_output", "object", "created", "system_fingerprint"))
        fields.close(("usage", "service_tier"), lacks_answer=not answered)
        account.settle(outcome, talk.outcome.tools or ())
        given = UNSET if not asked else asked[0].text if key == "prompt" else talk.input
        # A result does not repeat its request.
        stated = {"input": {"custom_id": name}} if name and not asked else {}
        id, models = portable(name or own_id), (model,) if model else ()
        yield Trace(line, id, given, outcome, bool(asked), models, answer=talk.answer, stated=stated)


def _reply(fields: Fields) -> tuple[list[Message], str | None, str | None]:
    """Its messages, its model, and what went wrong."""
    account, fault = fields.account, fields.take("error")
    response = fields.inner("response")
    status, body, place = response.take("status_code"), response.take("body"), response.at("body")
    response.close(["request_id"])
    if "choices" in fields.rest:
        body, place = {key: fields.take(key) for key in ("choices", "model")}, "$"
    if says_error(fault):
        return [], None, error_text(fault)
    if status not in (None, 200, "200") or (isinstance(body, dict) and says_error(body.get("error"))):
        return [], None, f"HTTP {status}: {error_text(body)}"
    if body is None:
        key = "completion" if "completion" in fields.rest else "preferred_output"
        return model_messages(fields.take(key), "assistant", account, fields.at(key)), None, None
    if not holds_messages(body):
        raise ValueError(f"{place} is not a reply of Chat Completions or Responses")
    model = label(body.get("model")) if isinstance(body, dict) else None
    return model_messages(body, "assistant", account, place), model, None
