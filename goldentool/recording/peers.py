"""Whose a loopback connection is, as Linux tells it."""

import os
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

_TABLES = [Path("/proc/net/tcp"), Path("/proc/net/tcp6")]


def can_tell() -> bool:
    return os.access(_TABLES[0], os.R_OK)


def session_of(port: int, server_port: int, among: Container[int]) -> int | None:
    """The session of the process that has connected from this port."""
    if (socket := _socket(f":{port:04X}", f":{server_port:04X}")) is None:
        return None
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if (session := os.getsid(int(pid))) in among and _holds(pid, socket):
                return session
    return None


def _socket(own: str, other: str) -> str | None:
    # A table is read in parts, and a row can be missed while others come and go.
    for table in _TABLES * 3:
        with suppress(OSError):
            rows = (line.split() for line in table.read_text().splitlines() if own in line)
            for row in rows:
                if row[1].endswith(own) and row[2].endswith(other) and row[9] != "0":
                    return f"socket:[{row[9]}]"
    return None


def _holds(pid: str, socket: str) -> bool:
    for descriptor in os.listdir(f"/proc/{pid}/fd"):
        with suppress(OSError):
            if os.readlink(f"/proc/{pid}/fd/{descriptor}") == socket:
                return True
    return False
