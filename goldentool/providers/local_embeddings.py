"""Sentence embeddings from an ONNX model on this machine."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from goldentool.core.errors import GoldenError
from goldentool.core.ruleset import Pooling

_WINDOW = 256  # tokens; what small sentence models were trained on
# By sentence-transformers' names. The mean and its variant differ in length only, which a cosine ignores.
_POOLINGS: dict[str, Pooling] = {
    "mean": "mean",
    "mean_sqrt_len": "mean",
    "cls": "cls",
    "max": "max",
    "lasttoken": "lasttoken",
    "weightedmean": "weightedmean",
}


class _Unasked(Exception):
    """The hub could not say whether it has a file."""


@contextmanager
def _loading(model: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise GoldenError(
            "local embeddings need the `embeddings` extra: pip install '.[embeddings]'"
        ) from None
    except Exception as error:
        raise GoldenError(
            f"cannot load the embedding model {model}: {str(error).strip().splitlines()[0]}"
        ) from None


def _fetch(model: str, name: str) -> str:
    if os.path.isdir(model):
        return os.path.join(model, name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    repository, _, revision = model.partition("@")
    cached = try_to_load_from_cache(repository, name, revision=revision or None)
    if isinstance(cached, str):
        return cached
    # Anything but None is the cache's note that the repository has no such file.
    with suppress(RemoteEntryNotFoundError):
        if cached is None:
            return str(hf_hub_download(repository, name, revision=revision or None))
    raise FileNotFoundError(f"it has no {name}")


def _settings(model: str, name: str) -> Any:
    try:
        return json.loads(Path(_fetch(model, name)).read_bytes())
    except FileNotFoundError as error:
        if type(error) is not FileNotFoundError:
            raise _Unasked from None
        return None


@cache
def named_pooling(model: str) -> Pooling | None:
    """That of its sentence-transformers configuration, or else the mean. None if the hub cannot be asked."""
    with _loading(model), suppress(_Unasked):
        modules = _settings(model, "modules.json") or ()
        folders = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
        if others := folders.keys() - {"Transformer", "Pooling", "Normalize"}:
            raise ValueError(f"its {min(others)} layer cannot be run here; serve it from an endpoint")
        settings = _settings(model, f"{folders.get('Pooling', '1_Pooling')}/config.json") or {}
        flagged = [key for key, is_on in settings.items() if key.startswith("pooling_mode_") and is_on]
        named = settings.get("pooling_mode") or flagged or "mean"
        modes = [
            mode.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
            for mode in ([named] if isinstance(named, str) else named)
        ]
        if len(modes) > 1 or modes[0] not in _POOLINGS:
            raise ValueError(
                f"pooling by {' and '.join(modes)} cannot be run here; serve it from an endpoint"
            )
        return _POOLINGS[modes[0]]
    return None


@cache
def _load(model: str) -> tuple[Any, Any]:
    with _loading(model):
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(_fetch(model, "tokenizer.json"))
        weights = _fetch(model, "onnx/model.onnx")
        session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
    tokenizer.no_padding()
    tokenizer.enable_truncation(_WINDOW)
    return tokenizer, session


def embed(model: str, text: str, pooling: Pooling | None = None) -> list[float]:
    """A long text goes in window by window, so that its end counts too. Each weighs as its tokens do."""
    tokenizer, session = _load(model)
    if not (pooling := pooling or named_pooling(model)):
        raise GoldenError(f"the hub did not say which pooling {model} has; set `pooling` in its file")
    import numpy

    encoding = tokenizer.encode(text)
    windows = encoding, *encoding.overflowing
    vectors = []
    for window in windows:
        known = {
            "input_ids": window.ids,
            "attention_mask": window.attention_mask,
            "token_type_ids": window.type_ids,
        }
        feed = {i.name: numpy.array([known[i.name]], dtype=numpy.int64) for i in session.get_inputs()}
        vectors.append(_pooled(session.run(None, feed)[0][0], pooling))
    return [float(n) for n in numpy.average(vectors, axis=0, weights=[len(w.ids) for w in windows])]


def _pooled(states: Any, pooling: Pooling) -> Any:
    import numpy

    if states.ndim == 1:  # The export has its pooling built in.
        return states
    if pooling in ("cls", "lasttoken"):
        return states[0 if pooling == "cls" else -1]
    if pooling == "max":
        return states.max(axis=0)
    return numpy.average(states, axis=0, weights=range(1, len(states) + 1) if pooling != "mean" else None)
