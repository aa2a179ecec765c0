"""Listing and finding stored runs."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import UNSET, Struct

from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.core.run import RawRun
from goldentool.core.values import Json, nodes
from goldentool.git.vault import runs_of
from goldentool.redaction.redactor import PLACEHOLDER
from goldentool.redaction.runs import call_values, raw_values, redactor_for
from goldentool.runner.saving import expire
from goldentool.runner.selection import parse_selector
from goldentool.store.content import Content, parse_recording
from goldentool.store.project import Project
from goldentool.store.results import Results, Row
from goldentool.store.runs import Runs
from goldentool.store.yaml.reading import parse_file


class ListedRun(Struct, frozen=True):
    """`raw` is kept, purged or erased. `why_not` says why it cannot become a fixture, if it cannot."""

    run: str
    time: str
    fixture: str
    draw: int
    status: str
    raw: str
    why_not: str | None
    batch: str = ""
    techniques: list[str] = []


class Catalogue:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.content = Content(project, project.work_tree(hide_ignored=False))
        self.results, self.runs = Results(project), Runs(project)
        expire(project, self.content.suite.config)

    def describe(self, row: Row) -> ListedRun:
        is_erased = self._is_erased(row)
        raw = None if is_erased else self.runs.load(row.id)
        state = "erased" if is_erased else "kept" if raw else "purged"
        failed = sorted({technique for _, technique, _ in json.loads(row.findings)})
        why_not = f"its raw content was {state}" if raw is None else obstacle(raw)
        return ListedRun(row.id, row.time, row.label, row.draw, row.status, state, why_not, row.batch, failed)

    def _is_erased(self, row: Row) -> bool:
        return not self.content.erased_runs.isdisjoint([row.id, *row.derives_from.split()])

    def one(self, run: str) -> tuple[ListedRun, RawRun | None]:
        row = self.results.run(run)
        if row is None:
            if run in self.content.erased_runs:
                return ListedRun(run, "", "", 0, "erased", "erased", "its raw content was erased"), None
            raise GoldenError(f"this clone has no run {run}; see: goldentool runs list")
        listed = self.describe(row)
        return listed, self.runs.load(run) if listed.raw == "kept" else None

    def select(self, texts: list[str], limit: int) -> tuple[list[ListedRun], int]:
        """The last `limit` runs, oldest first, and how many there are. A deleted fixture's are among them."""
        selectors = [parse_selector(self._project, text) for text in texts]
        is_one_ruleset = len(selectors) == 1 and not selectors[0].is_glob
        rows = self.results.history(selectors[0].ruleset if is_one_ruleset else None)
        if selectors:
            rows = [r for r in rows if any(s.covers(r.subject) for s in selectors)]
        for selector in selectors if not rows else ():
            names = self.content.suite.fixture_paths(selector.ruleset)
            exists = self.content.suite.has_ruleset(selector.ruleset) and selector.fixture is None
            if not exists and not any(selector.covers(Subject(selector.ruleset, name)) for name in names):
                raise GoldenError(f"{selector.text!r} matches no fixture and no run")
        return [self.describe(row) for row in rows[-limit:]], len(rows)

    def find(self, text: str) -> list[ListedRun]:
        """Runs that mention the text, in their raw content or in the vault, also where it was redacted."""
        if not text.strip():
            raise GoldenError("give some text to look for")
        redactor = redactor_for(self._project, self.content.suite.config)

        def mentions(values: list[Json], files: Iterable[bytes]) -> bool:
            haystack = "\n".join([*_texts(values), *(data.decode(errors="replace") for data in files)])
            if text.casefold() in haystack.casefold():
                return True
            kinds = set(PLACEHOLDER.findall(haystack))

            def is_hidden(word: str) -> bool:
                spellings = {word, word.lower(), word.title(), word.upper()}
                return any(redactor.placeholder(s, kind) in haystack for s in spellings for kind in kinds)

            # A name may have been redacted as a whole, or field by field.
            return is_hidden(text.strip()) or all(map(is_hidden, text.split()))

        hits = set()
        for run in self.runs.ids():
            if (raw := self.runs.load(run)) and mentions(raw_values(raw), self.runs.documents(run).values()):
                hits.add(run)
        vault = self.content.vault
        for ref in vault.refs:
            files = list(vault.contents(ref))
            if mentions([value for data in files for value in _parsed(data)], files):
                hits.update(runs_of(ref))
        hits |= {run for run, value in self._saved_inline() if mentions([value], [])}
        hits -= self.content.erased_runs
        rows = {row.id: row for row in self.results.history() if row.id in hits}
        found = [self.describe(row) for row in rows.values() if not self._is_erased(row)]
        for run in sorted(hits - rows.keys()):
            found.append(ListedRun(run, "", "", 0, "saved", "purged", "it was made in another clone"))
        # An id starts with its second. Within one, only the results know the order.
        return sorted(found, key=lambda listed: listed.run.partition("-")[0])

    def _saved_inline(self) -> Iterator[tuple[str, Json]]:
        suite = self.content.suite
        for ruleset in suite.ruleset_names():
            for name in suite.fixture_paths(ruleset):
                fixture = suite.fixture(Subject(ruleset, name))
                yield from ((run, fixture.plain()) for run in fixture.lineage)


def _texts(values: list[Json]) -> Iterator[str]:
    for location, node in nodes([value for value in values if value is not UNSET]):
        yield from map(str, location[-1:] if isinstance(node, dict | list) else (*location[-1:], node))


def _parsed(data: bytes) -> list[Json]:
    """A recording spreads its text over events, and YAML escapes some of it."""
    with suppress(GoldenError):
        return call_values(parse_recording(data, "the vault"))
    with suppress(GoldenError):
        return [parse_file(data, "the vault")]
    return []


def obstacle(raw: RawRun) -> str | None:
    """Why a run whose content is kept cannot become a fixture."""
    if raw.error and not raw.has_crashed:
        return "its failure code is not registered" if raw.outcome.failure else "it ended in an error"
    if any(finding.is_unsent for finding in raw.findings):
        return "one of its requests was not sent"
    return "it has no input" if raw.input is UNSET else None
