"""A DeBERTa-v3 classifier, run with NumPy from its published weights.

The usual runtime, PyTorch, is gigabytes and takes seconds to import. Eight-bit weights would be a fifth
faster, but move a probability by up to 0.1, and a verdict should not depend on the machine.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy
from safetensors import safe_open

Array = Any

# What the arithmetic takes for granted of config.json.
LAYOUT = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
}
_WORDS = "deberta.embeddings.word_embeddings.weight"


class Deberta:
    def __init__(self, config: Mapping[str, Any], path: str) -> None:
        self._config, self._heads = config, config["num_attention_heads"]
        file = safe_open(path, "numpy")
        # The table of words is half of the file or more, and a text needs few of its rows.
        self._words = file.get_slice(_WORDS)
        names = (name for name in file.offset_keys() if name != _WORDS)
        # For a few rows, BLAS is a fifth faster with a matrix that it need not transpose.
        self._weights = {name: file.get_tensor(name).T.astype("float32", order="C") for name in names}
        self._layers = [f"deberta.encoder.layer.{number}" for number in range(config["num_hidden_layers"])]
        distances = self._weights["deberta.encoder.rel_embeddings.weight"].T
        distances = self._norm(distances, "deberta.encoder.LayerNorm")
        parts = (f"{layer}.attention.self.{part}_proj" for layer in self._layers for part in ("query", "key"))
        self._distances = {name: self._by_head(self._dense(distances, name)) for name in parts}

    def probabilities(self, sequences: Sequence[list[int]]) -> list[list[float]]:
        """Of each label, for each sequence. They share one matrix, end to end, so none is padded."""
        starts = [0, *accumulate(map(len, sequences))]
        spans = [(slice(a, b), self._buckets(b - a)) for a, b in pairwise(starts)]
        words = numpy.concatenate([self._words[token : token + 1] for ids in sequences for token in ids])
        state = self._norm(words.astype("float32"), "deberta.embeddings.LayerNorm")
        for layer in self._layers:
            context = self._attention(state, spans, f"{layer}.attention.self")
            if layer == self._layers[-1]:  # The answer is read from a sequence's first token alone.
                state, context = state[starts[:-1]], context[starts[:-1]]
            state = self._added(state, context, f"{layer}.attention.output")
            wide = _gelu(self._dense(state, f"{layer}.intermediate.dense"))
            state = self._added(state, wide, f"{layer}.output")
        return list(_softmax(self._dense(_gelu(self._dense(state, "pooler.dense")), "classifier")).tolist())

    def _buckets(self, length: int) -> Array:
        """The row for each two tokens' distance, which is exact when near and logarithmic beyond."""
        count, places = self._config["position_buckets"], numpy.arange(length)
        apart, near = places[:, None] - places, count // 2
        growth = numpy.log((self._config["max_position_embeddings"] - 1) / near)
        far = numpy.ceil(numpy.log(numpy.maximum(abs(apart), near) / near) / growth * (near - 1)) + near
        signed = numpy.where(abs(apart) <= near, apart, far * numpy.sign(apart))
        return (signed.astype("int64") + count).clip(0, 2 * count - 1)

    def _attention(self, state: Array, spans: list[tuple[slice, Array]], name: str) -> Array:
        """A token's score for another is the sum of three: both words, and each word with their distance."""
        parts = [
            self._by_head(self._dense(state, f"{name}.{part}_proj")) for part in ("query", "key", "value")
        ]

        def with_distance(words: Array, part: str, rows: Array) -> Array:
            low, high = rows.min(), rows.max() + 1
            scores = words @ self._distances[f"{name}.{part}_proj"][:, low:high].mT
            wanted = rows - low + numpy.arange(len(rows))[:, None] * (high - low)
            return scores.reshape(self._heads, -1).take(wanted, axis=1)

        context = numpy.empty_like(state)
        for span, rows in spans:
            query, key, value = (part[:, span] for part in parts)
            scores = (
                query @ key.mT + with_distance(query, "key", rows) + with_distance(key, "query", rows.T).mT
            )
            scores *= (3 * query.shape[-1]) ** -0.5
            context[span] = (_softmax(scores) @ value).swapaxes(0, 1).reshape(len(rows), -1)
        return context

    def _by_head(self, rows: Array) -> Array:
        return rows.reshape(len(rows), self._heads, -1).swapaxes(0, 1)

    def _added(self, state: Array, change: Array, name: str) -> Array:
        return self._norm(state + self._dense(change, f"{name}.dense"), f"{name}.LayerNorm")

    def _dense(self, rows: Array, name: str) -> Array:
        product = rows @ self._weights[f"{name}.weight"]
        product += self._weights[f"{name}.bias"]
        return product

    def _norm(self, rows: Array, name: str) -> Array:
        rows = rows - rows.mean(-1, keepdims=True)
        rows /= numpy.sqrt((rows * rows).mean(-1, keepdims=True) + self._config["layer_norm_eps"])
        rows *= self._weights[f"{name}.weight"]
        rows += self._weights[f"{name}.bias"]
        return rows


def _softmax(scores: Array) -> Array:
    scores -= scores.max(-1, keepdims=True)
    numpy.exp(scores, out=scores)
    scores /= scores.sum(-1, keepdims=True)
    return scores


def _gelu(rows: Array) -> Array:
    """The usual form with tanh, since NumPy has no erf. It is worked in place, a cache's worth at a time."""
    for start in range(0, len(rows), 32):
        part = rows[start : start + 32]
        part *= 0.5 + 0.5 * numpy.tanh(part * (0.7978845608 + 0.0356774081 * part * part))
    return rows
