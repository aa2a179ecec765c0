"""VCR.py's cassettes, in YAML or JSON, and those of Ruby's VCR and Betamax."""

import base64
import json
from collections.abc import Iterator
from itertools import chain

from goldentool.core.accounting import Account, Fields, keys
from goldentool.core.outcome import Trace
from goldentool.core.values import Json, brief
from goldentool.importers.built_in import BuiltInFormat, Entry, Reading
from goldentool.importers.exchanges import Exchange, Unzipper, headers_of, traces_of
from goldentool.importers.formats.json import JsonRuns
from goldentool.importers.formats.yaml import YamlRuns
from goldentool.providers.transport import Request, Response

_LISTS = ("interactions", "http_interactions")
_OF_A_REPLY = keys("http_version url message reason adapter_metadata")


class VcrCassette(BuiltInFormat, frozen=True):
    def entries(self, lines: Iterator[str], reading: Reading) -> Iterator[Entry]:
        first = next(lines)
        syntax = JsonRuns() if first.lstrip().startswith("{") else YamlRuns()
        return syntax.entries(chain([first], lines), reading)

    def claims(self, value: dict[str, Json]) -> bool:
        match next((value[key] for key in _LISTS if key in value), None):
            case [{"request": {"uri": _}}, *_] | []:
                return True
        return False

    def runs_in(self, value: Json, line: int, account: Account) -> Iterator[Trace]:
        cassette, unzipper = account.fields(value, "$"), Unzipper()
        exchanges = [_exchange(account.fields(*item), unzipper) for item in cassette.each(*_LISTS)]
        cassette.close(("version", "recorded_with"))
        return traces_of(exchanges, line, account)


def _exchange(interaction: Fields, unzipper: Unzipper) -> Exchange:
    asked, answered = interaction.inner("request"), interaction.inner("response")
    url, method = asked.take("uri"), str(asked.take("method", default="POST")).upper()
    status = answered.take("status", "status_code")
    messages = []
    for fields in (asked, answered):
        given = fields.take("headers") or {}
        if not isinstance(given, dict):
            raise ValueError(f"expected an object at {fields.at('headers')}, found {brief(given, 40)}")
        headers = headers_of(
            (k, v) for k, vs in given.items() for v in (vs if isinstance(vs, list) else [vs])
        )
        messages.append(unzipper.plain(headers, _body(fields), fields.place))
        fields.close(_OF_A_REPLY)
    interaction.close(["recorded_at"])
    code: Json = status.get("code") if isinstance(status, dict) else status
    return Exchange.of(
        interaction.place, url, Request(method, "", *messages[0]), Response(code, *messages[1])
    )


def _body(fields: Fields) -> bytes:
    """`content` is that of older httpx cassettes, and `parsed_body` that of pydantic-ai's serializer."""
    if (parsed := fields.take("parsed_body")) is not None:
        return json.dumps(parsed, ensure_ascii=False, separators=(",", ":")).encode()
    body = fields.take("body", "content")
    while isinstance(body, dict) and "string" in body and not body.get("base64_string"):
        body = body["string"]
    match body:
        case {"base64_string": str(encoded)}:
            return base64.b64decode(encoded)
        case str() | None:
            return (body or "").encode()
    raise ValueError(f"{fields.at('body')} is neither text nor binary: {brief(body, 40)}")
