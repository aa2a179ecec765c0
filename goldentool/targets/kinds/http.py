"""An HTTP endpoint that is sent the input as JSON."""

import base64
import os
import re
from typing import Literal
from urllib.parse import quote

from goldentool.core.errors import NoVerdict, TargetCrash
from goldentool.core.outcome import Outcome
from goldentool.core.record import Argv, Text
from goldentool.core.values import Json, as_text, excerpt, to_json
from goldentool.providers.credentials import credentials_in, without_echo
from goldentool.providers.transport import Request, expand, send_patiently
from goldentool.targets.outputs import coded_failure, printed, utf8
from goldentool.targets.service import Service
from goldentool.targets.target import Site, Target, TargetCall

_NAME = re.compile(r"\$\{(\w+)\}")


def _offered(call: TargetCall) -> dict[str, Json]:
    if call.session_id:
        turn = {"message": call.input[-1]["content"], "messages": call.input, "session_id": call.session_id}
        return {**call.context, **turn}
    return {"input": call.input} | (call.input if isinstance(call.input, dict) else {})


def _filled(template: Json, values: dict[str, Json]) -> Json:
    """A text that is one name becomes that value, of whatever type."""

    def value(name: re.Match[str]) -> Json:
        if name[1] not in values:
            raise NoVerdict(f"the target's body has {name[0]}; there are {', '.join(values)}")
        return values[name[1]]

    if isinstance(template, dict):
        return {key: _filled(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [_filled(item, values) for item in template]
    if not isinstance(template, str):
        return template
    whole = _NAME.fullmatch(template)
    return value(whole) if whole else _NAME.sub(lambda name: as_text(value(name)), template)


class Http(Target, frozen=True):
    """${NAME} in a URL or a header is read from the environment.

    `start` is the command that serves it, and `ready` answers once it does. ${PORT} is then a free port.
    `body` is sent in place of the input, with each ${NAME} in it filled in from the input.
    """

    url: Text
    method: Literal["POST", "PUT", "PATCH"] = "POST"
    headers: dict[str, str] = {}
    start: Argv | None = None
    ready: Text | None = None
    body: dict[str, Json] | None = None

    def __post_init__(self) -> None:
        if self.ready and not self.start:
            raise ValueError("ready goes with start, the command that serves it")

    @property
    def lingers(self) -> float:  # type: ignore[override]
        return 1 if self.start else 0

    @property
    def runs_alone(self) -> bool:
        return bool(self.start) and "${PORT}" not in self.url

    @property
    def is_hidden(self) -> bool:
        return not self.start

    def call(self, site: Site, call: TargetCall) -> Outcome:
        body, own = call.input, dict[str, str]()
        if self.start:
            with call.watch.paused():
                service = site.kept(Service)
                if service.begin(self.start, self.ready or self.url, call.bounds, self.runs_alone):
                    call.client.cassette.mark_start_up()
            own = service.variables
        if call.documents or call.datasets:
            documents = {name: base64.b64encode(data).decode() for name, data in call.documents.items()}
            body = {"input": call.input, "documents": documents, "datasets": call.datasets}
        offered = _offered(call)
        body = body if self.body is None else _filled(self.body, offered)
        texts = {k: as_text(v) for k, v in offered.items() if call.session_id and k not in os.environ}
        headers = {"content-type": "application/json"} | {
            k.lower(): expand(v, texts | own) for k, v in self.headers.items()
        }
        own = {name: quote(text, safe="") for name, text in texts.items()} | own
        request = Request(self.method, "", headers, to_json(body).encode())
        url, bounds, gateway = expand(self.url, own), call.bounds, call.client.gateway
        gateway.learn(credentials_in(request._replace(path=url)))
        patience = gateway.config.limits.rate_limit_wait
        response = send_patiently(url, request, bounds.seconds, patience, bounds.output_bytes)
        if 200 <= response.status < 300:
            return printed(utf8(response.body), site.settings, call.keeps_whole)
        if failure := coded_failure(response.body, site.ruleset):
            return failure
        said = without_echo(response, request._replace(path=url)).body.decode(errors="replace")
        message = f"the target answered HTTP {response.status}: {excerpt(said)}"
        raise TargetCrash(message, "HTTP 500") if response.status == 500 else NoVerdict(message)
