"""A fixture's id for a run that has none, or one that cannot name a file."""

import base64
import hashlib
import json
import re
import unicodedata

from msgspec import UNSET

from goldentool.core.errors import BadName
from goldentool.core.names import require_id
from goldentool.core.outcome import Trace
from goldentool.core.values import Json, texts_in

_BASE64_TRACE_ID = re.compile(r"[A-Za-z0-9+/]{22}==")
_MOST_LETTERS = 40


def id_for(trace: Trace) -> str | None:
    """None for a run with neither an id nor an input."""
    if trace.id is None:
        return None if trace.input is UNSET else id_from(trace.input)
    if "/" in trace.id and _BASE64_TRACE_ID.fullmatch(trace.id):
        return base64.b64decode(trace.id).hex()
    return trace.id


def id_from(value: Json) -> str:
    """Its first words, and a digest that tells it from others that start alike."""
    text = unicodedata.normalize("NFC", " ".join(text[:200] for text in texts_in(value)[:20])).lower()
    words: list[str] = []
    for word in re.findall(r"[^\W_]+", re.sub("['’]", "", text)):
        if words and len("-".join([*words, word])) > _MOST_LETTERS:
            break
        words.append(word[:_MOST_LETTERS])
    digest = hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
    return "-".join([*(words or ["run"]), digest[:6]])


def portable(name: Json) -> Json:
    """Another tool's name for a case may be any text."""
    if not name or not isinstance(name, str) or _BASE64_TRACE_ID.fullmatch(name):
        return name
    name = name.strip()
    try:
        require_id(name)
    except BadName:
        return id_from(name)
    return id_from(name) if "/" in name else name
