"""The one way to a model. A run has its own client, which replays its recording or goes to the provider."""

import json
import logging
import mimetypes
from collections.abc import Callable, Mapping
from functools import partial

from goldentool.core.errors import NoVerdict
from goldentool.core.recording import Call, Role
from goldentool.core.values import Json
from goldentool.providers import wire
from goldentool.providers.apis import Attachment, ModelReply, build_request
from goldentool.providers.apis.fitting import fit
from goldentool.providers.credentials import credentials_in, without_echo
from goldentool.providers.endpoints import Upstream, default_endpoint
from goldentool.providers.transport import Request, Unreachable, send_patiently
from goldentool.recording.canonical import asked_call
from goldentool.recording.cassette import Cassette
from goldentool.recording.gateway import Gateway

_LOG = logging.getLogger(__name__)


def url_for(endpoint: str, upstream: Upstream, path: str) -> str:
    if not upstream.url:
        raise NoVerdict("set CRITIC_ENDPOINT to the critic's URL, and CRITIC_TOKEN to its token")
    if not upstream.url.startswith(("http://", "https://")):
        raise NoVerdict(f"the URL of the endpoint {endpoint} must start with http:// or https://")
    return upstream.url_of(path)


class ModelClient:
    """For the calls that goldentool makes itself: a prompt target's, a judge's or a critic's."""

    def __init__(self, gateway: Gateway, cassette: Cassette) -> None:
        self.gateway, self.cassette = gateway, cassette

    def post(
        self,
        role: Role,
        endpoint: str,
        upstream: Upstream,
        path: str,
        body: Json,
        timeout: float,
        remote: bool = True,
    ) -> Call:
        """One of goldentool's own calls, tried once more if the service is down or slow."""
        request = Request("POST", path, upstream.headers(), json.dumps(body).encode())
        for last in (role == "target", True):
            try:
                call = self._exchange(role, endpoint, upstream, request, timeout, remote)
            except Unreachable as error:
                if last:
                    raise NoVerdict(f"the {role} did not answer: {error}") from None
            else:
                if last or call.status < 500:
                    break
        return call

    def ask(
        self,
        role: Role,
        endpoint: str | None,
        model: str,
        messages: list[dict[str, str]],
        timeout: float,
        schema: Json = None,
        settings: Mapping[str, Json] | None = None,
        documents: Mapping[str, bytes] | None = None,
        remote: bool = True,
        standalone: Callable[[], Json] | None = None,
    ) -> ModelReply:
        """`standalone` gives the schema with what it refers to, if it may have a $ref."""
        endpoint = endpoint or default_endpoint(model)
        upstream = self.gateway.upstream(endpoint)
        attachments = [
            Attachment(name, mimetypes.guess_type(name)[0] or "text/plain", data)
            for name, data in (documents or {}).items()
        ]
        build = partial(build_request, upstream.api, model, attachments=attachments, settings=settings)
        path, body = build(messages, schema=schema)
        # An older recording has the schema unfitted, from a server that took it so.
        unfitted = Request("POST", path, {}, json.dumps(body).encode())
        if schema is not None and not self.cassette.has(asked_call(role, 0, endpoint, unfitted), unfitted):
            turns, fitted = fit(upstream.api, messages, standalone() if standalone else schema)
            path, body = build(turns, schema=fitted)
        reply = wire.reply_of(self.post(role, endpoint, upstream, path, body, timeout, remote))
        if reply is None or reply.error:
            raise NoVerdict(f"the {role}'s model {model} failed: {reply.error if reply else 'no reply'}")
        return reply

    def _exchange(
        self, role: Role, endpoint: str, upstream: Upstream, request: Request, timeout: float, remote: bool
    ) -> Call:
        request = request._replace(path=upstream.normal_path(request.path))
        self.gateway.learn(credentials_in(request))
        asked = asked_call(role, self.cassette.draw, endpoint, request)
        if call := self.cassette.replay(asked, request):
            return call
        self.cassette.require_new(asked)
        url = url_for(endpoint, upstream, request.path)
        if not remote and not upstream.is_local:
            raise NoVerdict(
                f"the {role} is not on this machine, and sending it a trace is opt-in: "
                "set redaction.allow_remote in golden/goldentool.yaml"
            )
        self.gateway.spend()
        patience = self.gateway.config.limits.rate_limit_wait
        response = send_patiently(url, request._replace(path=""), timeout, patience, backs_off=True)
        call = wire.answered(asked, without_echo(response, request))
        _LOG.debug("the %s's call to %s: HTTP %d", role, endpoint, call.status)
        if reply := wire.reply_of(call):
            self.gateway.count(reply)
        if role == "target" or call.status < 300:
            self.cassette.add(call)
        return call
