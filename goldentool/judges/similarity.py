"""Cosine similarity of two texts, by a local model or an OpenAI-compatible endpoint."""

import math

from goldentool.core.errors import NoVerdict
from goldentool.core.ruleset import Embedding
from goldentool.core.values import brief, is_number
from goldentool.providers.local_embeddings import embed
from goldentool.recording.client import ModelClient

_TIMEOUT = 60


def cosine(client: ModelClient, embedding: Embedding, a: str, b: str) -> float:
    if not a.strip() or not b.strip():
        return float(a.strip() == b.strip())
    if embedding.endpoint is None:
        first, second = (embed(embedding.model, text, embedding.pooling) for text in (a, b))
    else:
        first, second = _from_endpoint(client, embedding.endpoint, embedding.model, [a, b])
    size = math.hypot(*first) * math.hypot(*second)
    if not size:
        raise NoVerdict(f"the embedding model {embedding.model} gave a vector of zeros")
    return sum(x * y for x, y in zip(first, second, strict=True)) / size


def _from_endpoint(client: ModelClient, endpoint: str, model: str, texts: list[str]) -> list[list[float]]:
    body = {"model": model, "input": texts, "encoding_format": "float"}
    upstream = client.gateway.upstream(endpoint)
    call = client.post("embedding", endpoint, upstream, "/embeddings", body, _TIMEOUT)
    match call.body:
        case {"data": [{"embedding": list(a)}, {"embedding": list(b)}]} if len(a) == len(b):
            if all(map(is_number, a + b)):
                return [a, b]
    raise NoVerdict(
        f"the embedding model {model} gave no two vectors (HTTP {call.status}): {brief(call.body, 300)}"
    )
