"""Another model, or other settings, in a request that a target wrote itself."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from goldentool.core.errors import NoVerdict
from goldentool.core.values import Json, json_or_text
from goldentool.providers.apis.request import merged
from goldentool.providers.transport import Request

# Where Google, Azure and Bedrock have the model's name in the path.
_MODEL_IN_PATH = re.compile(
    r"(?<=/models/)[^/]+?(?=(?::|%3A)\w+$)|(?<=/deployments/)[^/]+|(?<=/model/).+(?=/(?:converse|invoke)[a-z-]*$)"
)
_IN_CAMEL_CASE = {"temperature": "temperature", "top_p": "topP"}
# The usual settings, for the APIs that have another place or name for them: (path, object, names).
_SPELLINGS = (
    (
        r"enerateContent$",
        "generationConfig",
        _IN_CAMEL_CASE | {"top_k": "topK", "seed": "seed", "max_tokens": "maxOutputTokens"},
    ),
    (r"/converse(-stream)?$", "inferenceConfig", _IN_CAMEL_CASE | {"max_tokens": "maxTokens"}),
    (
        r"/interactions$",
        "generation_config",
        {"temperature": "temperature", "top_p": "top_p", "seed": "seed", "max_tokens": "max_output_tokens"},
    ),
    (r"/responses$", None, {"max_tokens": "max_output_tokens"}),
)


class Overrides(NamedTuple):
    """`settings` are merged into the body."""

    model: str | None = None
    settings: Mapping[str, Json] = {}

    def applied(self, request: Request) -> Request:
        """For a request that asks a model to generate. One that cannot be changed must not go out."""
        route, mark, query = request.path.partition("?")
        body = json_or_text(request.body.decode(errors="replace"))
        if not isinstance(body, dict):
            raise NoVerdict("a model call cannot be varied, as its body is not plain JSON")
        if self.model:
            name = quote(self.model.removeprefix("models/"), safe="@")
            route, in_path = _MODEL_IN_PATH.subn(name, route, 1)
            if not in_path and "model" not in body and not route.endswith(("/responses", "/completions")):
                raise NoVerdict("a model call cannot be varied, as it names no model")
            body |= {"model": self.model} if "model" in body or not in_path else {}
        for key, value in self.settings.items():
            body = merged(body, _spelt(route, body, key, value))
        return request._replace(path=route + mark + query, body=json.dumps(body).encode())


def _spelt(route: str, body: Json, key: str, value: Json) -> dict[str, Json]:
    for path, holder, names in _SPELLINGS:
        if key in names and re.search(path, route):
            return {holder: {names[key]: value}} if holder else {names[key]: value}
    is_renamed = key == "max_tokens" and "max_completion_tokens" in body
    return {"max_completion_tokens" if is_renamed else key: value}
