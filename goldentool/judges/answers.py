"""Reading the JSON that a model was asked for."""

from collections.abc import Callable

from goldentool.core.errors import NoVerdict
from goldentool.core.recording import Role
from goldentool.core.ruleset import Critic, Judge
from goldentool.core.values import Json, excerpt, parse_json, to_json
from goldentool.providers.apis import ModelReply
from goldentool.providers.prompts import unfenced
from goldentool.recording.client import ModelClient


def unusable(who: str, why: str, raw: str) -> NoVerdict:
    return NoVerdict(f"the {who} gave no verdict: {why}. Its reply: {to_json(excerpt(raw, 1000))}")


def answer_in(reply: ModelReply, who: str) -> dict[str, Json]:
    if reply.refusal or reply.finish_reason in ("length", "content_filter"):
        raise unusable(who, "it refused" if reply.refusal else "it was cut off", reply.text)
    try:
        value = parse_json(unfenced(reply.text))
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise unusable(who, "it is not a JSON object" if reply.text.strip() else "it is empty", reply.text)
    return value


def object_schema(properties: dict[str, Json]) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def consult(
    client: ModelClient,
    grader: Judge | Critic,
    system: str,
    user: str,
    schema: Json,
    remote: bool,
    standalone: Callable[[], Json] | None = None,
) -> ModelReply:
    role: Role = "critic" if isinstance(grader, Critic) else "judge"
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    where = grader.endpoint, grader.model
    return client.ask(
        role, *where, messages, grader.timeout, schema, grader.settings, remote=remote, standalone=standalone
    )
