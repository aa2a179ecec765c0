"""Applying the rulings that need no code of their own."""

from collections.abc import Iterator

from goldentool.core.record import Record
from goldentool.core.values import brief, equal
from goldentool.diff.changes import Weakening
from goldentool.diff.weakening.rulings import RULINGS, KeyRulings


def weakened_keys(old: Record, new: Record, prefix: str = "") -> Iterator[Weakening]:
    """Of two values of one class."""
    ruling = RULINGS.get(type(new).__name__, KeyRulings())
    passed_over = f"{ruling.weighed} {ruling.harmless}".split()
    for name, key in zip(new.__struct_fields__, new.__struct_encode_fields__, strict=True):
        if key in passed_over:
            continue
        was, now = getattr(old, name), getattr(new, name)
        if key in ruling.nested.split():
            if was is not None and now is not None:
                yield from weakened_keys(was, now, f"{prefix}{key}.")
        elif key in ruling.raised.split() and None not in (was, now):
            if now > was:
                yield Weakening(ruling.kind, prefix + key, f"raised: {brief(was)} → {brief(now)}")
        # Python takes true for 1, and JSON does not.
        elif was != now or (was and not equal(old.plain().get(key), new.plain().get(key))):
            yield Weakening(ruling.kind, prefix + key, "changed, so it may pass what it failed")


def is_orderable(old: Record, new: Record) -> bool:
    """Whether two rules or checks differ only in keys that their `meets` or `implies` looks at."""
    return type(old) is not type(new) or not any(weakened_keys(old, new))
