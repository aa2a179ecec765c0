"""A suite's strength for a terminal, for a pull request's comment, and as JSON."""

import json
from collections import Counter

from goldentool.core.markdown import code, text
from goldentool.core.plain import Paint, clipped, count, one_line, some_of, table
from goldentool.core.values import Json
from goldentool.learning.strength.scores import Fate, Strength, Tally, Tightening, by_kind
from goldentool.store.yaml.writing import flow

_MOST_FIXTURES, _MOST_IN_A_COMMENT = 10, 8


def _share(tally: Tally) -> str:
    """Rounded down, so that 100% means all."""
    return "-" if tally.score is None else f"{100 * tally.caught // (tally.caught + tally.survived)}%"


def _cell(tally: Tally | None) -> str:
    if tally is None:
        return "-"
    undecided = f", {tally.undecided} undecided" if tally.undecided else ""
    return f"{_share(tally):>4}  {tally.caught} of {tally.caught + tally.survived}{undecided}"


def headline(strength: Strength, base: Strength | None = None) -> str:
    tally = strength.tally
    if tally.score is None:
        return "Strength: no damaged run could be judged"
    before = (
        ""
        if base is None
        else " (none at the base)"
        if base.tally.score is None
        else f" (was {_share(base.tally)})"
    )
    parts = [f"caught {tally.caught} of {count(tally.caught + tally.survived, 'damaged run')}"]
    parts += [f"{tally.undecided} more undecided"] if tally.undecided else []
    parts += [f"{count(len(strength.left_out), 'fixture')} left out"] if strength.left_out else []
    return f"Strength {_share(tally)}{before}: {', '.join(parts)}"


def _rows(first: str, now: dict[str, Tally], then: dict[str, Tally] | None) -> list[list[str]]:
    rows = [[name, _cell(tally), _cell((then or {}).get(name))] for name, tally in now.items()]
    return [row[: 2 if then is None else 3] for row in ([first, "caught", "at the base"], *rows)]


def _fixture_tallies(strength: Strength) -> dict[str, Tally]:
    """The weakest first."""
    tallies = ((name, Tally.of(fates)) for name, fates in strength.by_fixture().items())
    return dict(sorted(tallies, key=lambda item: item[1].score or 0))


def _advice(tightening: Tightening) -> str:
    steps = (("remove", tightening.remove), ("add", tightening.add))
    what = " and ".join(f"{verb} {flow(keys)[1:-1]}" for verb, keys in steps if keys)
    return f"in the {'fixture' if '/fixtures/' in tightening.file else 'ruleset'}, {what}"


def _survivors(name: str, fates: list[Fate], lost: set[tuple[str, ...]], paint: Paint) -> str:
    lines = [paint(one_line(name), "bold")]
    for fate in fates:
        new = paint("  caught at the base", "red") if fate.damage in lost else ""
        lines.append(
            f"  {paint(fate.kind.ljust(11), 'yellow')}  {one_line(f'{fate.path}  {fate.change}')}{new}"
        )
        lines.append(f"{'':15}let by   {one_line(fate.rule or '')}")
        if fate.tightening:
            lines.append(f"{'':15}tighten  {one_line(_advice(fate.tightening))}")
    return "\n".join(lines)


def strength_text(strength: Strength, base: Strength | None, paint: Paint, whole: bool) -> str:
    tallies, fates = _fixture_tallies(strength), strength.by_fixture()
    lost = strength.lost_since(base) if base else []
    loosened, damage = {fate.fixture for fate in lost}, {fate.damage for fate in lost}
    shown = sorted(tallies, key=lambda name: name not in loosened)[: None if whole else _MOST_FIXTURES]
    blocks = [
        _survivors(name, survivors, damage, paint)
        for name in shown
        if (survivors := [fate for fate in fates[name] if fate.status == "survived"])
    ]
    if tallies:
        rows = _rows(
            "fixture", {name: tallies[name] for name in shown}, _fixture_tallies(base) if base else None
        )
        more = (
            f"\nand {len(tallies) - len(shown)} more; see them with --all" if tallies.keys() - shown else ""
        )
        kinds = _rows("damage", by_kind(strength.fates), by_kind(base.fates) if base else None)
        blocks += [table(rows) + more, table(kinds)]
    return "\n\n".join([*blocks, paint(headline(strength, base), "bold")])


def strength_warnings(strength: Strength) -> list[str]:
    reasons: dict[str, list[str]] = {}
    for left in strength.left_out:
        reasons.setdefault(left.why, []).append(left.fixture)
    return [
        *(
            f"not applied to {count(runs, 'damaged run')}: {what}"
            for what, runs in strength.unapplied.items()
        ),
        *(f"left out {some_of(names, 3)}: {why}" for why, names in reasons.items()),
    ]


def summary_text(strength: Strength, selectors: list[str]) -> str:
    """For the end of another command."""
    kinds = [kind for kind, _ in Counter(fate.kind for fate in strength.survivors).most_common(3)]
    missed = f" Most often missed: {', '.join(kinds)}." if kinds else ""
    return one_line(f"{headline(strength)}.{missed} See: goldentool strength {' '.join(selectors)}")


def strength_markdown(strength: Strength, base: Strength | None) -> str:
    """Its first line can stand alone."""
    parts = [f"### {headline(strength, base)}"]
    listed = strength.lost_since(base) if base else strength.survivors
    if listed:
        lines = [
            f"- {code(clipped(fate.fixture, 100))} {text(fate.kind)}: {code(clipped(fate.change, 160))}, "
            + (f"let by {code(clipped(fate.rule, 120))}" if fate.rule else "undecided")
            for fate in listed[:_MOST_IN_A_COMMENT]
        ]
        lines += [f"- and {len(listed) - len(lines)} more"] if len(listed) > len(lines) else []
        parts += ["No longer caught:" if base else "Not caught:", "\n".join(lines)]
    if strength.fates:
        head, *rows = _rows("damage", by_kind(strength.fates), by_kind(base.fates) if base else None)
        cells = (head, ["---"] * len(head), *([text(cell) for cell in row] for row in rows))
        grid = "\n".join(f"| {' | '.join(row)} |" for row in cells)
        parts.append(f"<details><summary>By kind of damage</summary>\n\n{grid}\n\n</details>")
    warnings = strength_warnings(strength)
    parts += [f"⚠️ {text(clipped(warning, 200))}" for warning in warnings[:3]]
    return "\n\n".join(parts + ([f"⚠️ and {len(warnings) - 3} more"] if len(warnings) > 3 else []))


def _counts(tally: Tally) -> dict[str, Json]:
    return {"score": tally.score, **tally._asdict()}


def _scores(fates: list[Fate]) -> dict[str, Json]:
    return _counts(Tally.of(fates)) | {"kinds": {kind: _counts(t) for kind, t in by_kind(fates).items()}}


def _fate(fate: Fate) -> dict[str, Json]:
    tightening = fate.tightening and fate.tightening._asdict()
    where = {"fixture": fate.fixture, "kind": fate.kind, "in": fate.place, "path": fate.path}
    return where | {"change": fate.change, "rule": fate.rule, "tightening": tightening}


def strength_json(strength: Strength, base: Strength | None) -> str:
    whole = _scores(strength.fates) | {
        "format": 1,
        "seed": strength.seed,
        "fixtures": [{"fixture": name} | _scores(fates) for name, fates in strength.by_fixture().items()],
        "survivors": list(map(_fate, strength.survivors)),
        "not_applied": [{"what": what, "runs": runs} for what, runs in strength.unapplied.items()],
        "left_out": [{"fixture": left.fixture, "why": left.why} for left in strength.left_out],
    }
    if base:
        whole["base"] = _scores(base.fates) | {
            "no_longer_caught": list(map(_fate, strength.lost_since(base)))
        }
    return json.dumps(whole, indent=2, ensure_ascii=False)
