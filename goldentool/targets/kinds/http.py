"""An HTTP endpoint that is sent the input as JSON."""

import base64
import os
import re

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome
from goldentool.core.values import excerpt, to_json
from goldentool.providers.transport import Request, send_patiently
from goldentool.providers.wire import without_echo
from goldentool.targets.target import Site, TargetCall, coded_failure, printed, utf8


def expand(text: str) -> str:
    """${NAME} from the environment, so that no address or token need be in a tracked file."""
    try:
        return re.sub(r"\$\{(\w+)\}", lambda name: os.environ[name[1]], text)
    except KeyError as error:
        raise NoVerdict(f"the environment variable {error.args[0]} is not set") from None


class Runner:
    def __init__(self, site: Site) -> None:
        self._site = site

    def call(self, job: TargetCall) -> Outcome:
        http = self._site.target.http
        assert http
        body = job.input
        if job.documents or job.datasets:
            documents = {name: base64.b64encode(data).decode() for name, data in job.documents.items()}
            body = {"input": job.input, "documents": documents, "datasets": job.datasets}
        headers = {"content-type": "application/json"} | {
            k.lower(): expand(v) for k, v in http.headers.items()
        }
        request = Request(http.method, "", headers, to_json(body).encode())
        url, bounds, gateway = expand(http.url), job.bounds, job.client.gateway
        gateway.learn_credentials(request._replace(path=url))
        patience = gateway.config.limits.rate_limit_wait
        response = send_patiently(url, request, bounds.seconds, patience, lambda _: None, bounds.output_bytes)
        if 200 <= response.status < 300:
            return printed(utf8(response.body), self._site.target)
        if failure := coded_failure(response.body, self._site.ruleset):
            return failure
        said = without_echo(response, request._replace(path=url)).body.decode(errors="replace")
        raise NoVerdict(f"the target answered HTTP {response.status}: {excerpt(said)}")

    def close(self) -> None:
        pass
