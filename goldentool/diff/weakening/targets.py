"""A target that is another, or is run otherwise: what passes then may not be the application."""

from collections.abc import Iterator

from goldentool.core.ruleset import TargetEntry
from goldentool.core.values import equal
from goldentool.diff.changes import Weakening


def changed_target(old: TargetEntry | None, new: TargetEntry | None) -> Iterator[Weakening]:
    if old is None:
        return
    was, now = old.plain(), new.plain() if new else {}
    env, new_env = was.pop("env", {}), now.pop("env", {})
    if any(key != "timeout" and not equal(was.get(key), now.get(key)) for key in was | now):
        how = "changed" if new else "was removed"
        yield Weakening("target_changed", "target", f"{how}, so the fixtures may test something else")
    for name in sorted(env | new_env) if new else ():
        if env.get(name) != new_env.get(name):
            yield Weakening(
                "target_changed", f"target.env.{name}", "changed, so the target may act otherwise"
            )
