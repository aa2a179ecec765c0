"""What a diff says, in the order that a reviewer needs it, with what many fixtures share said once."""

from collections import Counter, defaultdict
from typing import NamedTuple, get_args

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.plain import count, some_of
from goldentool.core.values import Json, brief, to_json
from goldentool.diff.changes import Action, Diff, FieldChange, SubjectChange
from goldentool.diff.formats.words import Piece, word_diff

WEAKENED = "WEAKENED"
# Fewer than this, and each fixture is easier to read whole.
_MANY = 3
_ACTIONS = get_args(Action)
_VALUE_WIDTH = 300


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
        _merged(changed), key=lambda b: (b.unexplained is None, _ACTIONS.index(b.label), -len(b.changes))
    )


def _items(change: SubjectChange) -> list[FieldChange]:
    return [
        *(
            replace(d, path="output") if (d.area, d.path) == ("output", "$") else d
            for d in change.differences
        ),
        *(FieldChange("file", "drift", note=line) for line in change.drift),
        *(FieldChange("file", "drift resolved", note=line) for line in change.drift_resolved),
    ]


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


def as_words(difference: FieldChange) -> list[Piece] | None:
    """None where the two values read better whole."""
    old, new = difference.old, difference.new
    if not isinstance(old, str) or not isinstance(new, str) or len(max(old, new, key=len).split(None, 3)) < 4:
        too_long = all(v is not UNSET and len(to_json(v)) > _VALUE_WIDTH for v in (old, new))
        return word_diff(to_json(old), to_json(new)) if too_long else None
    return word_diff(old, new)


def shown(value: Json) -> str:
    return brief(value, _VALUE_WIDTH)
