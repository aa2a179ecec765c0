"""An HTTP endpoint that is sent the input as JSON."""

import base64
from typing import Literal

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome
from goldentool.core.record import Text
from goldentool.core.values import excerpt, to_json
from goldentool.providers.credentials import without_echo
from goldentool.providers.transport import Request, expand, send_patiently
from goldentool.targets.outputs import coded_failure, printed, utf8
from goldentool.targets.target import Site, Target, TargetCall


class Http(Target, frozen=True):
    """${NAME} in the URL or a header is read from the environment."""

    url: Text
    method: Literal["POST", "PUT", "PATCH"] = "POST"
    headers: dict[str, str] = {}

    def call(self, site: Site, call: TargetCall) -> Outcome:
        body = call.input
        if call.documents or call.datasets:
            documents = {name: base64.b64encode(data).decode() for name, data in call.documents.items()}
            body = {"input": call.input, "documents": documents, "datasets": call.datasets}
        headers = {"content-type": "application/json"} | {
            k.lower(): expand(v) for k, v in self.headers.items()
        }
        request = Request(self.method, "", headers, to_json(body).encode())
        url, bounds, gateway = expand(self.url), call.bounds, call.client.gateway
        gateway.learn_credentials(request._replace(path=url))
        patience = gateway.config.limits.rate_limit_wait
        response = send_patiently(url, request, bounds.seconds, patience, lambda _: None, bounds.output_bytes)
        if 200 <= response.status < 300:
            return printed(utf8(response.body), site.settings)
        if failure := coded_failure(response.body, site.ruleset):
            return failure
        said = without_echo(response, request._replace(path=url)).body.decode(errors="replace")
        raise NoVerdict(f"the target answered HTTP {response.status}: {excerpt(said)}")
