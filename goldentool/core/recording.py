"""Model calls, and the file that records them."""

from typing import Literal, TypeAlias

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.record import Count, Positive, Record
from goldentool.core.values import Json, equal, shared_ends

Role: TypeAlias = Literal["target", "judge", "critic", "embedding"]


class Extends(Record, frozen=True):
    """What a request repeats from an earlier call: whole keys, and the first items of lists."""

    call: Count
    same: list[str] = []
    prefix: dict[str, Positive] = {}


class Call(Record, frozen=True, kw_only=True):
    """One exchange. The reply is JSON in `response`, events in `stream`, or else `text`.

    `says` is a stream's text put together for the reader; replay does not use it.
    """

    role: Role
    draw: Count
    endpoint: str
    method: str = "POST"
    path: str
    extends: Extends | None = None
    request: Json
    status: int
    says: str | None = None
    response: Json = UNSET
    stream: list[str] | None = None
    separator: str = "\n\n"
    text: str | None = None

    def __post_init__(self) -> None:
        if (self.response is not UNSET) + (self.stream is not None) + (self.text is not None) != 1:
            raise ValueError("a call needs exactly one of response, stream, text")

    @property
    def body(self) -> Json:
        if self.stream is not None:
            return self.separator.join(self.stream)
        return self.response if self.text is None else self.text


class Recording(Record, frozen=True):
    calls: list[Call]

    def __post_init__(self) -> None:
        for index, call in enumerate(self.calls):
            if call.extends and (earlier := call.extends.call) >= index:
                raise ValueError(f"call {index} extends call {earlier}, which is not an earlier one")

    def unfold(self) -> list[Call]:
        """The calls with their whole requests. Raises ValueError if one leans on what is not there."""
        whole: list[Call] = []
        for call in self.calls:
            if call.extends:
                earlier = whole[call.extends.call].request
                try:
                    request = {key: earlier[key] for key in call.extends.same} | call.request
                    for key, count in call.extends.prefix.items():
                        request[key] = earlier[key][:count] + request[key]
                except (KeyError, TypeError):
                    cause = f"call {len(whole)} extends a part that its earlier call lacks"
                    raise ValueError(cause) from None
                call = replace(call, request=request, extends=None)
            whole.append(call)
        return whole

    @classmethod
    def fold(cls, calls: list[Call]) -> "Recording":
        """Store a repeated prompt, tool list or message prefix once."""
        folded = []
        latest: dict[tuple[str, str], int] = {}
        for index, call in enumerate(calls):
            earlier = latest.get((call.role, call.path))
            if isinstance(call.request, dict):
                latest[call.role, call.path] = index
                if earlier is not None:
                    call = _lean_on(call, earlier, calls[earlier].request)
            folded.append(call)
        return cls(folded)


def _lean_on(call: Call, index: int, earlier: dict[str, Json]) -> Call:
    same, prefix, rest = [], {}, {}
    for key, value in call.request.items():
        old = earlier.get(key, UNSET)
        # Short settings, such as the model, stay in sight.
        if equal(value, old) and (isinstance(value, dict | list) or len(str(value)) > 80):
            same.append(key)
            continue
        count = shared_ends(value, old)[0] if isinstance(value, list) and isinstance(old, list) else 0
        rest[key] = value[count:] if count else value
        if count:
            prefix[key] = count
    return replace(call, request=rest, extends=Extends(index, same, prefix)) if same or prefix else call
