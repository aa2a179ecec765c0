"""`network` in ruleset.yaml: whether a target is sealed, and the ways through the seal."""

import re
from fnmatch import fnmatchcase
from typing import Literal

from goldentool.core.record import Record, Text
from goldentool.core.recording import Call

_HOST = r"(?P<host>\[[0-9a-f:.]+\]|[\w*.-]+)(?::(?P<port>\d{1,5}|\*))?"
_ALLOWED = re.compile(rf"(?:(?P<scheme>[a-z+0-9]+)://)?{_HOST}/?", re.IGNORECASE)
_LIVE = re.compile(
    rf"(?:(?P<method>[A-Z]+) +)?(?:(?P<scheme>https?)://)?{_HOST}(?P<path>/\S*)?", re.IGNORECASE
)
_HERE = ("localhost", "127.0.0.1", "[::1]")
_PORTS = {"http": "80", "https": "443"}


class Network(Record, frozen=True):
    """What `allow` lists is reached for real in every run, and never recorded.

    What `live` lists goes out in a live run if the recording lacks it.
    """

    mode: Literal["sealed", "open"]
    allow: list[Text] = []
    live: list[Text] = []

    def __post_init__(self) -> None:
        for entry in self.allow:
            if not (entry.startswith(("/", "@", "mcp:")) or _ALLOWED.fullmatch(entry)):
                raise ValueError(f"allow takes HOST, HOST:PORT, a socket's path or mcp:SERVER, not {entry!r}")
        for entry in self.live:
            if not (entry.startswith("mcp:") or _LIVE.fullmatch(entry)):
                raise ValueError(f"live takes [METHOD] HOST[:PORT][/PATH] or mcp:TOOL, not {entry!r}")

    def allows(self, address: str) -> bool:
        """`address` is HOST:PORT, a socket's path, or mcp:SERVER."""
        if address.startswith(("/", "@", "mcp:")):
            return any(address == entry or fnmatchcase(address, entry) for entry in self.allow)
        return any(_names(found, address) for entry in self.allow if (found := _ALLOWED.fullmatch(entry)))

    def lets_out(self, call: Call) -> bool:
        for entry in self.live:
            if entry.startswith("mcp:"):
                if call.tool and fnmatchcase(call.tool, entry[4:]):
                    return True
            elif (found := _LIVE.fullmatch(entry)) and _names(found, call.host):
                path = found["path"] if found["path"] not in (None, "/") else "*"
                if (found["method"] or call.method).upper() == call.method and fnmatchcase(call.path, path):
                    return True
        return False


def _names(entry: re.Match[str], address: str) -> bool:
    host, _, port = address.rpartition(":") if ":" in address else (address, "", "")
    wanted = entry["host"].lower()
    is_host = host == wanted or fnmatchcase(host, wanted) or (host in _HERE and wanted in _HERE)
    return is_host and (entry["port"] or _PORTS.get(entry["scheme"] or "", "*")) in (port, "*")
