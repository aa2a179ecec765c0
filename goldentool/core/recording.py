"""A run's exchanges with models and the world, and the file that records them."""

from typing import Literal, TypeAlias

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.record import Count, Positive, Record
from goldentool.core.values import Json, equal, shared_ends

Role: TypeAlias = Literal["target", "world", "judge", "critic", "embedding"]


class Extends(Record, frozen=True):
    """What a request repeats from an earlier call: whole keys, and the first items of lists."""

    call: Count
    same: list[str] = []
    prefix: dict[str, Positive] = {}


class Call(Record, frozen=True, kw_only=True):
    """One exchange. The reply is JSON in `response`, events in `stream`, `text`, or base64 in `data`.

    The role `world` is a sealed target's request to anything but a model. `endpoint` is an upstream's name,
    an origin, or mcp:SERVER. A call with no `query` has it in `path`, less some parameters, which are then
    not pinned. A run need not repeat an `optional` call. `says` is a stream's text, put together to be read.
    `redacted_by` names the key that made the placeholders in a request that changes something.
    """

    role: Role
    draw: Count
    endpoint: str
    method: str = "POST"
    path: str
    query: dict[str, Json] | None = None
    headers: dict[str, str] = {}
    optional: bool = False
    redacted_by: str | None = None
    extends: Extends | None = None
    request: Json
    status: int
    reply_headers: dict[str, str] = {}
    says: str | None = None
    response: Json = UNSET
    compact: bool = False
    stream: list[str] | None = None
    separator: str = "\n\n"
    text: str | None = None
    data: bytes | None = None

    def __post_init__(self) -> None:
        if (self.response is not UNSET) + sum(
            b is not None for b in (self.stream, self.text, self.data)
        ) != 1:
            raise ValueError("a call needs exactly one of response, stream, text, data")

    @property
    def body(self) -> Json:
        """None for a reply that is no text."""
        if self.stream is not None:
            return self.separator.join(self.stream)
        return self.text if self.response is UNSET else self.response

    @property
    def by_target(self) -> bool:
        return self.role in ("target", "world")

    @property
    def acts(self) -> bool:
        """Whether it may change something in the world."""
        return self.role == "world" and not self.optional

    @property
    def host(self) -> str:
        """HOST:PORT, where the endpoint is an origin."""
        scheme, _, host = self.endpoint.partition("://")
        has_port = host.rpartition(":")[2].isdigit() and ":" in host
        return (host if has_port else f"{host}:{443 if scheme == 'https' else 80}") if host else self.endpoint

    @property
    def tool(self) -> str | None:
        """The MCP tool that it calls."""
        match self.method, self.request:
            case "MCP", {"method": "tools/call", "params": {"name": str(name)}}:
                return name
        return None

    @property
    def line(self) -> str:
        """Its method and address."""
        pairs = (
            (k, v) for k, vs in (self.query or {}).items() for v in (vs if isinstance(vs, list) else [vs])
        )
        query = "&".join(f"{name}={value}" for name, value in pairs)
        what = f" {self.tool or self.request.get('method')}" if self.method == "MCP" else ""
        return f"{self.method} {self.endpoint}{self.path}{'?' * bool(query)}{query}{what}"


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
