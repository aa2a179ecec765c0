"""Sentence embeddings from an ONNX model on this machine."""

import os
from functools import cache
from typing import Any

from goldentool.core.errors import GoldenError

_WINDOW = 256  # tokens; what small sentence models were trained on


@cache
def _load(model: str) -> tuple[Any, Any]:
    try:
        import onnxruntime
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from tokenizers import Tokenizer
    except ImportError:
        raise GoldenError(
            "local embeddings need the `embeddings` extra: pip install '.[embeddings]'"
        ) from None

    def fetch(name: str) -> str:
        if os.path.isdir(model):
            return os.path.join(model, name)
        repository, _, revision = model.partition("@")
        cached = try_to_load_from_cache(repository, name, revision=revision or None)
        if isinstance(cached, str):
            return cached
        return str(hf_hub_download(repository, name, revision=revision or None))

    try:
        tokenizer = Tokenizer.from_file(fetch("tokenizer.json"))
        session = onnxruntime.InferenceSession(fetch("onnx/model.onnx"), providers=["CPUExecutionProvider"])
    except Exception as error:
        raise GoldenError(
            f"cannot load the embedding model {model}: {str(error).strip().splitlines()[0]}"
        ) from None
    tokenizer.no_padding()
    tokenizer.enable_truncation(_WINDOW)
    return tokenizer, session


def embed(model: str, text: str) -> list[float]:
    """The mean over all tokens. A long text goes in window by window, so that its end counts too."""
    tokenizer, session = _load(model)
    import numpy

    encoding = tokenizer.encode(text)
    states = []
    for window in (encoding, *encoding.overflowing):
        known = {
            "input_ids": window.ids,
            "attention_mask": window.attention_mask,
            "token_type_ids": window.type_ids,
        }
        feed = {i.name: numpy.array([known[i.name]], dtype=numpy.int64) for i in session.get_inputs()}
        states.append(session.run(None, feed)[0][0])
    return [float(number) for number in numpy.concatenate(states).mean(axis=0)]
