"""What a model's name says about it."""

import re

_SNAPSHOT = re.compile(
    r"\d{4}-?\d\d-?\d\d|-\d{3,4}$|@\w|\.gguf$|[-_:.](?:q|f|bf|fp)\d|[0-9a-f]{12}|-v\d+:\d+$"
)
# From these versions on, a family has no dated ids, and the plain name is the most that can be pinned.
_UNDATED_SINCE = {
    r"claude-[a-z]+-(\d+)(?:[-.](\d+))?": (4, 6),
    r"gpt-(\d)(?:\.(\d+))?(?![\w.])": (5, 6),
    r"gemini-(\d+)(?:\.(\d+))?-(?!.*(?:preview|exp))": (2, 5),
}


def floats(model: str) -> bool:
    """Whether the name looks like an alias that its provider can point at another model."""
    name = model.lower()
    undated = any(
        (found := re.search(pattern, name)) and (int(found[1]), int(found[2] or 0)) >= since
        for pattern, since in _UNDATED_SINCE.items()
    )
    return "latest" in name or not (undated or _SNAPSHOT.search(name))


def same_model(a: str, b: str) -> bool:
    """An alias and its dated snapshot are one model, whichever cloud serves it."""
    return _family(a) == _family(b)


def _family(model: str) -> str:
    name = model.lower().rpartition("/")[2]
    if on_bedrock := re.fullmatch(r"(?:[a-z-]+\.){1,2}([a-z].*?)(?:-v\d+(?::\d+)?|-\d+:\d+)?", name):
        name = name if name.endswith(".gguf") else on_bedrock[1]
    return re.sub(r"[-@](\d{4}-?\d\d-?\d\d|latest|\d{3,4})$", "", name)
