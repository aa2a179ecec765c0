"""Whether one text follows from another, by a model on this machine."""

import json
import math
import os
import re
import shlex
import sys
import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from goldentool.core.errors import NoVerdict
from goldentool.core.values import brief

DEFAULT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
SMALL = "cross-encoder/nli-deberta-v3-xsmall"
_REVISIONS = {
    DEFAULT: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    MULTILINGUAL: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    SMALL: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_LIBRARIES = ("huggingface_hub", "numpy", "safetensors", "threadpoolctl", "tokenizers")
_NOT_LATIN = r"[^\W\d\x00-\u024f\u1e00-\u1eff]{2,}"
# A batch already uses every core.
_ONE_AT_A_TIME = threading.Lock()


class Inference(NamedTuple):
    """Probabilities. What is left to 1 is that the premise does not say."""

    entailed: float
    contradicted: float


def is_folder(model: str) -> bool:
    return model.startswith(("./", "../", "/"))


def is_english(model: str) -> bool:
    return model.partition("@")[0] in (DEFAULT, SMALL)


def pinned(model: str) -> tuple[str, str]:
    """A repository on the Hugging Face hub, and its commit. Raises ValueError if that could move."""
    repository, _, revision = model.partition("@")
    revision = revision or _REVISIONS.get(repository, "")
    if len(revision) != 40 or revision.strip("0123456789abcdef"):
        raise ValueError(f"pin the model as {repository}@COMMIT, in 40 digits, or name a folder as ./FOLDER")
    return repository, revision


def install_command() -> str:
    # goldentool is installed there, so pip looks up only what the extra adds.
    return f"{shlex.quote(sys.executable)} -m pip install 'goldentool[meaning]'"


def download_command(model: str) -> str:
    repository, revision = pinned(model)
    program = os.path.join(os.path.dirname(sys.executable), "hf")
    return shlex.join([program, "download", repository, *_FILES, "--revision", revision])


def is_installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


def _cached(model: str) -> list[str] | None:
    from huggingface_hub import try_to_load_from_cache

    repository, revision = pinned(model)
    found = [try_to_load_from_cache(repository, name, revision=revision) for name in _FILES]
    return found if all(isinstance(path, str) for path in found) else None


def is_at_hand(model: str = DEFAULT) -> bool:
    """Whether it would run with nothing installed or downloaded first."""
    return is_installed() and _cached(model) is not None


def _files(model: str) -> list[str]:
    if is_folder(model):
        return [os.path.join(model, name) for name in _FILES]
    if found := _cached(model):
        return found
    from huggingface_hub import hf_hub_download

    repository, revision = pinned(model)
    try:
        return [hf_hub_download(repository, name, revision=revision) for name in _FILES]
    except Exception as error:
        raise NoVerdict(
            f"the model {repository} is not on this machine, and could not be fetched "
            f"({type(error).__name__}); run: {download_command(model)}"
        ) from None


class _Classifier:
    def __init__(self, model: str) -> None:
        from threadpoolctl import ThreadpoolController
        from tokenizers import Tokenizer

        from goldentool.providers.deberta import LAYOUT, Deberta

        settings, words, weights = _files(model)
        config = json.loads(Path(settings).read_bytes())
        if other := [key for key, value in LAYOUT.items() if config.get(key) != value]:
            raise ValueError(f"only DeBERTa-v3 models are run, and its {other[0]} is {config.get(other[0])}")
        self._labels = {label.lower(): int(index) for index, label in config["id2label"].items()}
        if "entailment" not in self._labels:
            raise ValueError(f"it is no entailment model: its labels are {', '.join(self._labels)}")
        self._network, self._tokenizer = Deberta(config, weights), Tokenizer.from_file(words)
        self._pools = ThreadpoolController()
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A "[SEP]" in a user's text is text.
        self._tokenizer.encode_special_tokens = True

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        from concurrent.futures import ThreadPoolExecutor

        sequences = [self._tokenizer.encode(*pair).ids for pair in pairs]
        each = math.ceil(len(sequences) / (os.cpu_count() or 1))
        shares = [sequences[start : start + each] for start in range(0, len(sequences), each)]
        # BLAS's own threads spin as they wait, which is ten times slower on a busy machine.
        with self._pools.limit(limits=1), ThreadPoolExecutor(len(shares)) as pool:
            rows = [row for share in pool.map(self._network.probabilities, shares) for row in share]
        yes, no = self._labels["entailment"], self._labels.get("contradiction")
        return [Inference(row[yes], 0 if no is None else row[no]) for row in rows]


@cache
def _classifier(model: str) -> _Classifier | str:
    """Or why there is none, which is kept too: a thousand fixtures should not each wait for the hub."""
    if not is_installed():
        return f"`meaning` needs an extra; run: {install_command()}"
    try:
        return _Classifier(model)
    except NoVerdict as error:
        return str(error)
    except Exception as error:  # Each library has its own for a broken file.
        return f"cannot load the model {model}: {error}"


def infer(model: str, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
    """For each premise and hypothesis. Nothing is cut off."""
    if not pairs:
        return []
    for premise, hypothesis in pairs if is_english(model) else ():
        # In Russian or Arabic, these two find that a cancelled order was shipped.
        if unread := [word for word in re.findall(_NOT_LATIN, hypothesis) if word not in premise]:
            raise NoVerdict(f"{model} reads English, not {brief(unread[0], 40)}; try model: {MULTILINGUAL}")
    with _ONE_AT_A_TIME:
        if isinstance(classifier := _classifier(model), str):
            raise NoVerdict(classifier)
        return classifier.infer(pairs)
