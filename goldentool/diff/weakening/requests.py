"""Requests that may change something, which a fixture's recording gained, lost or changed."""

from collections.abc import Iterator

from msgspec import UNSET

from goldentool.core.network import Network
from goldentool.core.recording import Call
from goldentool.core.ruleset import Volatile
from goldentool.core.values import Json, brief, map_text
from goldentool.diff.changes import Weakening
from goldentool.diff.masking import masked
from goldentool.diff.values import aligned_edits, dotted
from goldentool.diff.world import Paired, paired_requests, request_of
from goldentool.recording.pinning import match, pinned

_MOST_EDITS = 5


def changed_requests(
    old: list[Call], new: list[Call], volatile: Volatile, network: Network | None
) -> list[Weakening]:
    """The recording is all that says which of them are approved, so any change approves another act."""

    def acts(call: Call | None) -> bool:
        return call is not None and not call.optional and not (network and network.lets_out(call))

    pairs = (pair for pair in paired_requests(old, new) if acts(pair.old) or acts(pair.new))
    return list(dict.fromkeys(weakening for pair in pairs for weakening in _weakened(pair, volatile)))


def _weakened(pair: Paired, volatile: Volatile) -> Iterator[Weakening]:
    old, new, (before, after) = pair.old, pair.new, pair.times
    if old and new and new.optional and not old.optional:
        yield Weakening("request_removed", new.line, "is now optional, so a run need not send it")
    elif old and new:
        if match(old, new, volatile) is None:
            was, now = (request_of(call) | {"body": pinned(call, volatile)} for call in (old, new))
            parts = [
                f"{dotted('', edit)} {_shown(edit.new)} (was {_shown(edit.old)})"
                for edit in aligned_edits(was, now)
            ]
            more = [f"and {len(parts) - _MOST_EDITS} more"] * (len(parts) > _MOST_EDITS)
            if parts:
                yield Weakening(
                    "request_changed", new.line, "now has " + ", ".join(parts[:_MOST_EDITS] + more)
                )
    elif call := old or new:
        how = "is now sent" if after else "is no longer sent"
        if after and (before or after > 1):
            how += f" {'once' if after == 1 else f'{after} times'} (was {before})"
        body = "" if call.request is None else f": {_shown(call.request)}"
        yield Weakening("request_added" if new else "request_removed", call.line, how + body)


def _shown(value: Json) -> str:
    # A credential that is cut short could no longer be recognised.
    return "absent" if value is UNSET else brief(map_text(value, masked), 300)
