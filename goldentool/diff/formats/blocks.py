"""What a diff says, in the order that a reviewer needs it, with what many fixtures share said once."""

from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple, get_args

import msgspec
from msgspec.structs import replace

from goldentool.core.plain import count, some_of
from goldentool.core.values import Json, brief
from goldentool.core.words import VALUE_WIDTH, Piece, shared_text, word_diff
from goldentool.diff.changes import Action, Diff, FieldChange, SubjectChange

WEAKENED = "WEAKENED"
# Fewer than this, and each fixture is easier to read whole.
_MANY = 3
_ACTIONS = get_args(Action)


class Block(NamedTuple):
    """Items that hold for every one of the changes. `label` is their action, or WEAKENED."""

    label: str
    changes: list[SubjectChange]
    items: list[FieldChange]

    @property
    def title(self) -> str:
        """Empty for a single change, which goes by its name."""
        kinds = {change.kind for change in self.changes}
        noun = "fixture" if kinds == {"fixture"} else "file"
        return count(len(self.changes), noun) if len(self.changes) > 1 else ""

    @property
    def names(self) -> list[str]:
        return [f"{c.renamed_from} → {c.subject}" if c.renamed_from else c.subject for c in self.changes]

    @property
    def reasons(self) -> list[tuple[str, str]]:
        """Each rationale with its author, and the subjects that it covers where that is not all."""
        covered: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for change in self.changes:
            for reason in change.reasons:
                covered[reason.rationale, reason.author].append(change.subject)
        return [(rationale, author + self._part(names)) for (rationale, author), names in covered.items()]

    @property
    def unexplained(self) -> str | None:
        """What follows the mark for a missing rationale; None where none is missing."""
        missing = [change for change in self.changes if change.unexplained]
        if not missing:
            return None
        later = " for the latest edit" if all(change.reasons for change in missing) else ""
        return later + self._part([change.subject for change in missing])

    def _part(self, names: list[str]) -> str:
        return "" if len(names) == len(self.changes) else f", on {some_of(names, 3)}"


def blocks_of(diff: Diff) -> list[Block]:
    """What is weakened, and then what has changed."""
    notes = [(c, [FieldChange("settings", w.path, note=w.message) for w in c.weakened]) for c in diff.changes]
    weakened = [Block(WEAKENED, [c], items) for c, items in notes if items]
    changed = [
        Block(c.action, [c], items)
        for c in diff.changes
        if (items := _items(c)) or c.action == "renamed" or not (c.weakened or c.problem)
    ]
    return _merged(weakened) + sorted(
        _merged(_with_shared_edits(changed)),
        key=lambda b: (b.unexplained is None, _ACTIONS.index(b.label), -len(b.changes)),
    )


def _items(change: SubjectChange) -> list[FieldChange]:
    outputs = [(d.old, d.new) for d in change.differences if d.area == "output"]
    return [
        *(
            replace(d, path="output") if (d.area, d.path) == ("output", "$") else d
            for d in change.differences
            if not (d.area == "recording" and d.path.endswith("reply.text") and (d.old, d.new) in outputs)
        ),
        *(FieldChange("file", "drift", note=line) for line in change.drift),
        *(FieldChange("file", "drift resolved", note=line) for line in change.drift_resolved),
    ]


def _with_shared_edits(singles: list[Block]) -> list[Block]:
    """One edit to a prompt is in many requests, among other words. Without those, the items are equal."""
    alike: defaultdict[object, list[tuple[FieldChange, list[Piece]]]] = defaultdict(list)
    texts = [i for b in singles for i in b.items if isinstance(i.old, str) and isinstance(i.new, str)]
    places, split = Counter(item.path for item in texts), cache(word_diff)
    for item in texts:
        pieces = split(item.old, item.new) if places[item.path] >= _MANY else []
        if any(state == "same" and text.strip() for state, text in pieces):
            alike[item.area, item.path, *(p.state == "same" or p for p in pieces)].append((item, pieces))
    shared: dict[int, FieldChange] = {}
    for group in (group for group in alike.values() if len(group) >= _MANY):
        columns = zip(*(pieces for _, pieces in group), strict=True)
        pieces = [Piece(column[0].state, _common([piece.text for piece in column])) for column in columns]
        old, new = ("".join(text for state, text in pieces if state != gone) for gone in ("added", "removed"))
        shared |= {id(item): replace(item, old=old, new=new) for item, _ in group}
    return [block._replace(items=[shared.get(id(item), item) for item in block.items]) for block in singles]


def _common(texts: list[str]) -> str:
    return (
        texts[0] if len(set(texts)) == 1 else shared_text(texts) + shared_text(texts, from_the_end=True)[1:]
    )


def _merged(singles: list[Block]) -> list[Block]:
    """From one block for each change to one for each set of items that changes share."""
    keyed = [[((b.label, msgspec.json.encode(item)), item) for item in b.items] for b in singles]
    holders: defaultdict[tuple[str, bytes], list[int]] = defaultdict(list)
    for index, pairs in enumerate(keyed):
        # What new or deleted fixtures have in common is chance, and each is read as a whole.
        if singles[index].label not in ("added", "deleted"):
            for key in dict(pairs):
                holders[key].append(index)
    shared: dict[tuple[int, ...], Block] = {}
    own: dict[object, Block] = {}
    for index, ((label, changes, _), pairs) in enumerate(zip(singles, keyed, strict=True)):
        rest = [(key, item) for key, item in pairs if len(holders[key]) < _MANY]
        for key, item in dict(pairs).items():
            if len(holders[key]) >= _MANY and holders[key][0] == index:
                block = Block(label, [singles[at].changes[0] for at in holders[key]], [])
                shared.setdefault(tuple(holders[key]), block).items.append(item)
        if rest or not pairs:
            identity = label, *(key for key, _ in rest)
            own.setdefault(identity, Block(label, [], [item for _, item in rest])).changes.extend(changes)
    return [*shared.values(), *own.values()]


def totals(diff: Diff) -> dict[str, int]:
    actions = Counter(change.action for change in diff.changes)
    return {
        "weakened": sum(bool(change.weakened) for change in diff.changes),
        "unexplained": sum(change.unexplained for change in diff.changes),
        "unreadable": sum(bool(change.problem) for change in diff.changes),
        **{action: actions[action] for action in _ACTIONS},
        "drifted": sum(bool(change.drift) for change in diff.changes),
    }


def headline(diff: Diff) -> tuple[str, str]:
    """The counts that need attention, and the others."""
    counts = totals(diff)
    alarms = {"weakened": "weakened", "unexplained": "without a rationale", "unreadable": "unreadable"}
    others = [name for name in counts if name not in alarms and (name != "affected" or not counts["drifted"])]
    return (
        ", ".join(f"{counts[name]} {words}" for name, words in alarms.items() if counts[name]),
        ", ".join(f"{counts[name]} {name}" for name in others if counts[name]),
    )


def shown(value: Json) -> str:
    return brief(value, VALUE_WIDTH)
