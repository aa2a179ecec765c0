"""An approved answer that asks for less than the one before it, under the same rules."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import UNSET

from goldentool.compare.precedence import Claim
from goldentool.compare.rule import Pair, Rule
from goldentool.compare.text.refusal import became_refusal
from goldentool.core.fixture import Expect
from goldentool.core.outcome import Reply
from goldentool.core.paths import format_path
from goldentool.core.values import Json, Location, equal, nodes
from goldentool.diff.changes import Weakening
from goldentool.diff.weakening.rules import Governors

_COMPLETE = (UNSET, None, "stop", "tool_calls")


def removed_parts(was: Expect, now: Expect) -> Iterator[Weakening]:
    gone = []
    if now.output is UNSET and not now.failure:
        gone += ["output"] * (was.output is not UNSET) + ["failure"] * bool(was.failure)
    if was.tools is not None and now.tools is None:
        gone.append("tools")
    if was.reply:
        kept = now.reply.plain() if now.reply else None
        gone += ["reply"] if kept is None else [f"reply.{k}" for k in was.reply.plain() if k not in kept]
    for key in gone:
        yield Weakening("expectation_removed", f"expect.{key}", "is no longer asserted")


def worse_reply(old: Expect, new: Expect) -> Iterator[Weakening]:
    was, now = old.reply or Reply(), new.reply or Reply()
    if now.finish_reason not in (*_COMPLETE, was.finish_reason):
        message = f"a reply that did not finish is now approved: {now.finish_reason}"
        yield Weakening("cut_off_accepted", "expect.reply.finish_reason", message)
    if now.refusal is True and was.refusal is not True:
        yield Weakening("refusal_accepted", "expect.reply.refusal", "a refusal is now approved")
    if isinstance(was.citations, int) and isinstance(now.citations, int) and now.citations < was.citations:
        message = f"lowered: {was.citations} → {now.citations}"
        yield Weakening("citations_lowered", "expect.reply.citations", message)


def poorer_texts(old: Json, new: Json, claims: list[Claim], prefix: str = "") -> Iterator[Weakening]:
    """The texts of a list are taken together, since one that comes or goes shifts the others."""
    if old is UNSET or new is UNSET or equal(old, new):
        return
    before, after, governors = _texts(old), _texts(new), Governors(claims, old)
    for place, texts in before.items():
        approved, now = list(texts.values()), list(after.get(place, {}).values())
        if approved == now or not now:
            continue
        path = prefix + format_path(place).replace("[0]", "[*]")
        if any(all(became_refusal(was, text) for was in approved) for text in now):
            yield Weakening("refusal_accepted", path, "a refusal is now approved")
            continue
        ruled: defaultdict[str, list[str]] = defaultdict(list)
        rules: dict[str, Rule] = {}
        for location, text in texts.items():
            for rule in governors.rules(location) or ():
                rules[repr(rule)] = rule
                ruled[repr(rule)].append(text)
        pairs = ((rule, Pair("\n\n".join(ruled[name]), "\n\n".join(now))) for name, rule in rules.items())
        if lost := list(dict.fromkeys(item for rule, pair in pairs for item in rule.forgone(pair))):
            yield Weakening(
                "fact_dropped", path, f"no longer holds {', '.join(lost)}, so a run may omit that"
            )


def _texts(value: Json) -> dict[Location, dict[Location, str]]:
    found: defaultdict[Location, dict[Location, str]] = defaultdict(dict)
    for location, node in nodes(value):
        if isinstance(node, str):
            found[tuple(0 if isinstance(step, int) else step for step in location)][location] = node
    return found
