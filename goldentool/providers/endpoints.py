"""The upstreams that model calls may go to, and the variables through which clients find them."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from goldentool.core import layout
from goldentool.core.config import Config
from goldentool.core.errors import BadFile
from goldentool.providers.transport import is_loopback

DUMMY_KEY = "goldentool-dummy-key"


class Upstream(NamedTuple):
    api: str
    url: str
    base_url_env: tuple[str, ...] = ()
    key_env: tuple[str, ...] = ()

    @property
    def is_local(self) -> bool:
        try:
            return is_loopback(urlsplit(self.url).hostname or "")
        except ValueError:
            return False

    def normal_path(self, path: str) -> str:
        """Some Anthropic clients expect /v1 in the base URL and some add it."""
        return f"/v1{path}" if self.api == "anthropic" and not path.startswith("/v1/") else path

    def url_of(self, path: str) -> str:
        base = self.url.rstrip("/") if path else self.url
        region = re.search(r"/locations/([a-z0-9-]+)/", path)
        if base == _BUILT_IN["vertex"].url and region and region[1] != "global":
            base = base.replace("//", f"//{region[1]}-")
        return (base.removesuffix("/v1") if self.api == "anthropic" else base) + path

    def headers(self) -> dict[str, str]:
        """For the calls that goldentool itself makes."""
        headers = {"content-type": "application/json"}
        if self.api == "anthropic":
            headers["anthropic-version"] = "2023-06-01"
        if key := next(filter(None, map(os.environ.get, self.key_env)), None):
            name = {"anthropic": "x-api-key", "gemini": "x-goog-api-key"}.get(self.api)
            headers |= {name: key.strip()} if name else {"authorization": f"Bearer {key.strip()}"}
        return headers


_GOOGLE_KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_BUILT_IN = {
    "openai": Upstream(
        "openai", "https://api.openai.com/v1", ("OPENAI_BASE_URL", "OPENAI_API_BASE"), ("OPENAI_API_KEY",)
    ),
    "anthropic": Upstream(
        "anthropic",
        "https://api.anthropic.com",
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"),
        ("ANTHROPIC_API_KEY",),
    ),
    "gemini": Upstream(
        "gemini", "https://generativelanguage.googleapis.com", ("GOOGLE_GEMINI_BASE_URL",), _GOOGLE_KEYS
    ),
    "vertex": Upstream(
        "gemini", "https://aiplatform.googleapis.com", ("GOOGLE_VERTEX_BASE_URL",), _GOOGLE_KEYS
    ),
}


def upstreams(config: Config) -> dict[str, Upstream]:
    """The URL is the configured one, else that of the user's own variable, else the provider's."""
    found = {}
    for name in {**_BUILT_IN, **config.endpoints}:
        known, own = _BUILT_IN.get(name, Upstream("openai", "")), config.endpoints.get(name)
        if own:
            variables, keys = (*own.base_url_env, *known.base_url_env), (*own.key_env, *known.key_env)
            known = Upstream(own.api or known.api, known.url, variables, keys)
        url = (own and own.url) or next(filter(None, map(os.environ.get, known.base_url_env)), known.url)
        if not url:
            raise BadFile(layout.CONFIG, f"the endpoint {name} needs a url")
        found[name] = known._replace(url=url)
    return found


def default_endpoint(model: str) -> str:
    return "anthropic" if model.startswith("claude") else "gemini" if model.startswith("gemini") else "openai"


def target_environment(all_upstreams: dict[str, Upstream], proxy_url: str, live: bool) -> dict[str, str]:
    """On replay the keys are dummies, so a client that goes round the proxy fails instead of spending."""
    env: dict[str, str] = {}
    for name, upstream in all_upstreams.items():
        env |= dict.fromkeys(upstream.base_url_env, f"{proxy_url}/{name}")
        has_key = any(map(os.environ.get, upstream.key_env))
        if not live or (upstream.is_local and not has_key):
            env |= dict.fromkeys(upstream.key_env, DUMMY_KEY)
    if not live and "ANTHROPIC_AUTH_TOKEN" in os.environ:
        env["ANTHROPIC_AUTH_TOKEN"] = DUMMY_KEY
    bypass = ",".join(filter(None, (os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1")))
    return env | {"NO_PROXY": bypass, "no_proxy": bypass}


def floats(model: str) -> bool:
    """Whether the name looks like an alias that its provider can point at another model."""
    pinned = re.search(
        r"\d{4}-?\d\d-?\d\d|-\d{3,4}$|@\w|\.gguf$|[-_:.](?:q|f|bf|fp)\d|[0-9a-f]{12}", model.lower()
    )
    return "latest" in model or not pinned


def same_model(a: str, b: str) -> bool:
    """An alias and its dated snapshot are one model."""
    first, second = (
        re.sub(r"[-@](\d{4}-?\d\d-?\d\d|latest|\d{3,4})$", "", m.lower().rpartition("/")[2]) for m in (a, b)
    )
    return first == second
