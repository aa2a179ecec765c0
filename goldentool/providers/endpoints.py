"""The upstreams that model calls may go to, and the variables through which clients find them."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from goldentool.core import layout
from goldentool.core.config import Config
from goldentool.core.errors import BadFile
from goldentool.providers.cloud_logins import DUMMY_KEY, dummy_logins
from goldentool.providers.transport import is_loopback

__all__ = ["DUMMY_KEY", "Upstream", "default_endpoint", "target_environment", "upstreams"]

_VERTEX_HOST = "aiplatform.googleapis.com"
_VERSION = r"/v1(?:(?:alpha|beta)\d*)?(?=/|$)"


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

    @property
    def proxy_suffix(self) -> str:
        """Google's SDK forgets a project from the environment unless its base URL ends like Google's own."""
        is_googles = self.api == "gemini" and self.url.rstrip("/").endswith(".googleapis.com")
        return "/as.googleapis.com" if is_googles else ""

    def normal_path(self, path: str) -> str:
        """Some Anthropic clients expect /v1 in the base URL and some add it."""
        path = path.removeprefix(self.proxy_suffix) or path[:1]
        return f"/v1{path}" if self.api == "anthropic" and not path.startswith("/v1/") else path

    def url_of(self, path: str) -> str:
        base, _, own_query = self.url.partition("?")
        route, _, query = path.partition("?")
        given = {pair.partition("=")[0] for pair in query.split("&")}
        pairs = [*(pair for pair in own_query.split("&") if pair.partition("=")[0] not in given), query]
        url = base if route in ("", "/") else self._joined(base.rstrip("/"), route)
        return url + ("?" + "&".join(filter(None, pairs)) if any(pairs) else "")

    def _joined(self, base: str, route: str) -> str:
        # Told by the environment to use Vertex AI, Google's SDK still takes the Gemini API's base URL.
        if base == _BUILT_IN["gemini"].url and re.match(f"{_VERSION}/(projects|publishers)/", route):
            base = _BUILT_IN["vertex"].url
        if re.match(r"https://([a-z0-9-]+-)?aiplatform\.([a-z]+\.rep\.)?googleapis\.com(/|$)", base):
            return _on_vertex(base, route)
        # The URL may hold the version too, or the whole route, as Azure's portal gives it.
        version = re.match(_VERSION, route) if self.api != "openai" else None
        return base.removesuffix(route).removesuffix(version[0] if version else "") + route

    def headers(self) -> dict[str, str]:
        """For the calls that goldentool itself makes."""
        headers = {"content-type": "application/json"}
        if self.api == "anthropic":
            headers["anthropic-version"] = "2023-06-01"
        if key := next(filter(None, map(os.environ.get, self.key_env)), None):
            name = {"anthropic": "x-api-key", "gemini": "x-goog-api-key"}.get(self.api)
            if "/openai/deployments/" in self.url and not key.startswith("eyJ"):  # a key, not a token
                name = "api-key"
            headers |= {name: key.strip()} if name else {"authorization": f"Bearer {key.strip()}"}
        return headers


def _on_vertex(base: str, route: str) -> str:
    # goldentool's own requests are written for the Gemini API.
    route = re.sub("^/v1beta/models/", "/v1/publishers/google/models/", route)
    if re.search(_VERSION, base):
        route = re.sub(f"^{_VERSION}", "", route)
    url = (base.removesuffix("/publishers/google") if route.startswith("/publishers/") else base) + route
    region = re.search(r"/locations/([a-z0-9-]+)/", url)
    if not region or region[1] == "global":
        return url
    is_multiple = region[1] in ("us", "eu")
    host = f"aiplatform.{region[1]}.rep.googleapis.com" if is_multiple else f"{region[1]}-{_VERTEX_HOST}"
    return url.replace(f"https://{_VERTEX_HOST}/", f"https://{host}/", 1)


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


def is_built_in(name: str) -> bool:
    return name in _BUILT_IN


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


def target_environment(
    all_upstreams: dict[str, Upstream], proxy_url: str, live: bool, sealed: bool = False
) -> dict[str, str]:
    """On replay the keys are dummies, so a client that goes round the proxy fails instead of spending."""
    env = dummy_logins() if sealed and not live else {}
    for name, upstream in all_upstreams.items():
        env |= dict.fromkeys(upstream.base_url_env, f"{proxy_url}/{name}{upstream.proxy_suffix}")
        has_key = any(map(os.environ.get, upstream.key_env))
        if not live or (upstream.is_local and not has_key):
            env |= dict.fromkeys(upstream.key_env, DUMMY_KEY)
    if not live and "ANTHROPIC_AUTH_TOKEN" in os.environ:
        env["ANTHROPIC_AUTH_TOKEN"] = DUMMY_KEY
    bypass = ",".join(filter(None, (os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1")))
    return env | {"NO_PROXY": bypass, "no_proxy": bypass}
