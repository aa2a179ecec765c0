"""Which requests belong to a model's API, whatever their host.

A live run sends these for real. So a route that an application might have too, such as
`/orders/1/messages`, counts only with a body that nothing but a model would be sent.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import parse_qsl, unquote

from goldentool.core.values import Json

_Body: TypeAlias = dict[str, Json]
_BASE = r"(^|/v\d\w*|/openai)"  # where a base URL ends; a path may be given without its base
_AZURE = r"/openai/deployments/[^/]+"
_GOOGLE = r"/(models|tunedModels|endpoints)/[^/]+"
_PUBLISHED = r"/publishers/[^/]+/models/[^/]+"
_BEDROCK = r"/model/(arn:aws[\w-]*:(bedrock|sagemaker):.+|[\w-]+\.[\w.:-]+)"
_MAKES_NO_TEXT = r"(?!.*/model/.*(embed|rerank|image|canvas|stability\.))"
_PROVIDER_HOST = re.compile(
    r"(.+\.)?api\.openai\.com|api\.anthropic\.com|generativelanguage\.googleapis\.com"
    r"|.+\.(openai|services\.ai)\.azure\.com"
)


class _Route(NamedTuple):
    method: Literal["GET", "POST"]
    pattern: str
    fits: Callable[[_Body], object] = lambda body: True  # of a GET, the query


def _has(*keys: str) -> Callable[[_Body], bool]:
    return lambda body: all(key in body for key in keys)


def _lists(body: _Body, key: str, *marks: str) -> bool:
    items = body.get(key)
    return isinstance(items, list) and any(isinstance(i, dict) and i.keys() & marks for i in items)


def _chats(body: _Body) -> bool:
    return _lists(body, "messages", "role")


def _prompts(body: _Body) -> bool:
    return bool(body.keys() & {"messages", "prompt", "message", "textGenerationConfig"})


def _responds(body: _Body) -> bool:
    if isinstance(stored := body.get("prompt"), dict) and str(stored.get("id")).startswith("pmpt_"):
        return True
    return "model" in body and bool(body.keys() & {"input", "previous_response_id", "conversation"})


def _surely_responds(body: _Body) -> bool:
    return _responds(body) and (_lists(body, "input", "role", "call_id") or _lists(body, "tools", "type"))


def _interacts(body: _Body) -> bool:
    """A CRM has interactions and agents too, so the name has to be one of Google's."""
    name = str(body.get("model") or body.get("agent"))
    return "input" in body and bool(re.search(r"gemini|gemma|lyria|deep-research|antigravity", name))


def _starts_upload(body: _Body) -> bool:
    file = body.get("file")
    return len(body) == 1 and isinstance(file, dict) and bool(file.keys() & {"sizeBytes", "size_bytes"})


_GENERATIONS = (
    _Route("POST", r"/chat/completions$", _chats),
    _Route("POST", rf"{_BASE}/completions$", _has("model", "prompt")),
    _Route("POST", rf"{_AZURE}/completions$", _has("prompt")),
    _Route("POST", rf"{_BASE}/responses$", _responds),
    _Route("POST", r"/responses$", _surely_responds),
    _Route("GET", r"/responses/resp_[\w=-]+$"),
    _Route("POST", r"/v1/messages$", lambda body: "model" in body and _chats(body)),
    _Route("POST", r"/messages$", lambda body: _has("model", "max_tokens")(body) and _chats(body)),
    _Route("POST", rf"{_GOOGLE}:(streamG|g)enerateContent$", _has("contents")),
    _Route("POST", r"/v1(alpha|beta)\d*/(projects/[^/]+/locations/[^/]+/)?interactions$", _has("input")),
    _Route("POST", r"/interactions$", _interacts),
    _Route("GET", r"/v1(alpha|beta)\d*/(projects/[^/]+/locations/[^/]+/)?interactions/[^/]+$"),
    _Route("GET", r"/v1/(projects/[^/]+/locations/[^/]+/)?interactions/[^/]+$", _has("stream")),
    _Route("GET", r"/v1/interactions/v1_[^/]+$"),
    _Route("POST", rf"(?!.*/count-tokens:)^.*{_PUBLISHED}:(streamR|r)awPredict$", _prompts),
    _Route("POST", r"/model/.+/converse(-stream)?$", _chats),
    _Route("POST", rf"{_BEDROCK}/converse(-stream)?$"),
    _Route("POST", rf"^{_MAKES_NO_TEXT}.*{_BEDROCK}/invoke(-with-response-stream)?$", _prompts),
    _Route("POST", r"/model/amazon\.titan-t(ext|g1)[^/]*/invoke(-with-response-stream)?$"),
    # Ollama's and Cohere's, which are known so that they are live in a live run, and are not read.
    _Route("POST", r"/(api|v[12])/chat$", lambda body: "model" in body and _chats(body)),
    _Route("POST", r"/api/generate$", _has("model", "prompt")),
)
_OTHERS = (
    _Route("POST", r"/api/embed$", _has("model", "input")),
    _Route("POST", rf"{_BASE}/embeddings$", _has("model", "input")),
    _Route("POST", rf"{_AZURE}/(embeddings|images/(generations|edits)|audio/\w+)$"),
    _Route("POST", rf"{_BASE}/moderations$", lambda body: body.keys() - {"model"} == {"input"}),
    _Route("POST", rf"{_BASE}/rerank$", _has("model", "query", "documents")),
    _Route("POST", rf"{_BASE}/images/generations$", _has("model", "prompt")),
    _Route("POST", rf"{_BASE}/audio/speech$", _has("model", "input", "voice")),
    _Route("POST", r"/v1/audio/(transcriptions|translations)$"),
    _Route("POST", r"/responses/(input_tokens|compact)$", _has("model")),
    _Route("POST", r"/responses/resp_[0-9a-f]{32,}/cancel$"),
    _Route("POST", r"/messages/count_tokens$", _chats),
    _Route("POST", rf"{_GOOGLE}:(countTokens|computeTokens|embedContent|batchEmbedContents)$"),
    _Route("POST", rf"{_PUBLISHED}:(predict|rawPredict)$"),
    _Route("POST", rf"{_BEDROCK}/(invoke|count-tokens)$"),
    _Route("POST", r"/guardrail/.+/version/[^/]+/apply$", _has("source", "content")),
    _Route("POST", r"(/upload/v1(alpha|beta)|/openai(/v1)?|/anthropic/v1)/files$"),
    _Route("POST", r"/upload/v1/files$", _starts_upload),
    _Route("GET", r"/v1(alpha|beta)/files/[^/]+$"),
)
# Payment and storage services have these routes too.
_ON_PROVIDER_HOSTS = (
    _Route("POST", r"/v1/(files|images/(generations|edits)|uploads(/[^/]+/(parts|complete))?)$"),
    _Route("GET", r"/v1/(files|interactions)/[^/]+$"),
)


def bare(path: str) -> str:
    return unquote(path.partition("?")[0]).rstrip("/")


def is_generation(method: str, path: str, request: Json) -> bool:
    """Whether the reply is a model's text or tool calls. So is that of a poll for a background response."""
    return _among(_GENERATIONS, method, path, request)


def is_model_call(method: str, path: str, request: Json, host: str = "") -> bool:
    """Also embeddings, counts of tokens, uploads and the like. Only `host` can vouch for `/v1/files`."""
    vouched = _ON_PROVIDER_HOSTS if _PROVIDER_HOST.fullmatch(host) else ()
    return _among((*_GENERATIONS, *_OTHERS, *vouched), method, path, request)


def _among(routes: tuple[_Route, ...], method: str, path: str, request: Json) -> bool:
    given = dict(parse_qsl(path.partition("?")[2])) if method.upper() == "GET" else request
    route, body = bare(path), given if isinstance(given, dict) else {}
    return any(r.method == method.upper() and re.search(r.pattern, route) and r.fits(body) for r in routes)
