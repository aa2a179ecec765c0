"""Finding the runs that mention a person, and telling where that could not be done."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from typing import NamedTuple
from urllib.parse import quote

from msgspec import UNSET, Struct

from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.core.recording import Call
from goldentool.core.values import Json, json_or_text, nodes
from goldentool.git.vault import runs_of
from goldentool.history.catalogue import Catalogue, ListedRun
from goldentool.redaction.clues import folded, terms_in, wanted_terms
from goldentool.redaction.redactor import PLACEHOLDER
from goldentool.redaction.runs import call_values, raw_values, redactor_for, text_of
from goldentool.redaction.sensitive import CREDENTIAL, SECRET, holds_stand_ins
from goldentool.store.content import parse_recording
from goldentool.store.project import Project
from goldentool.store.subfolders import other_folders
from goldentool.store.yaml.reading import parse_file

# Among them, how PNG, JPEG, PDF, GIF, RIFF, zip and gzip files start in base64.
_ENCODED = re.compile(
    r";base64,|(?<![A-Za-z0-9+/])(?:iVBORw0KGg|/9j/4|JVBERi0|R0lGOD|UklGR|UEsDB|H4sI)[\w+/]{40}"
)


class Obstacle(Enum):
    not_pulled = "content that this clone's vault lacks; run: goldentool vault pull"
    another_clone = "values that another clone may have redacted, under its own key; search there too"
    whole_values_only = "redacted values that match only if given whole, as they were written"
    stand_ins = "values that were replaced with synthetic ones, so that only the text around them is left"
    not_text = "pictures, PDFs and other encoded content; look at them yourself"
    other_suites = "the repository's other suites, which keep their own runs; search in each folder"
    damaged = "files that cannot be read whole"
    purged = "runs whose raw content was purged, so that nothing of it is left to erase"


class Unsearched(Struct, frozen=True):
    """`items` are runs, RUN/DOCUMENT, fixtures, or suites' folders."""

    reason: str
    message: str
    items: list[str]


class Searched(NamedTuple):
    runs: list[ListedRun]
    not_searched: list[Unsearched]


def find(project: Project, text: str) -> Searched:
    if not text.strip():
        raise GoldenError("give some text to look for")
    return _Search(project, text.strip()).result()


class _Search:
    def __init__(self, project: Project, text: str) -> None:
        self._catalogue = catalogue = Catalogue(project)
        self._redactor = redactor_for(project, catalogue.content.suite.config)
        self._text, self._terms = text, wanted_terms(text)
        self._rows = {row.id: row for row in catalogue.results.history()}
        self._hits: set[str] = set()
        self._gaps: dict[Obstacle, set[str]] = {obstacle: set() for obstacle in Obstacle}
        self._gaps[Obstacle.other_suites].update(other_folders(project))
        # The runs whose raw content answers for all that was redacted from them, and those that are saved.
        self._with_clues: set[str] = set()
        self._saved: set[str] = set()

    def result(self) -> Searched:
        catalogue, rows = self._catalogue, self._rows
        kept = catalogue.runs.ids()
        for run in kept:
            self._in_raw_content(run)
        self._in_vault()
        self._in_fixtures()
        self._gaps[Obstacle.purged] = rows.keys() - kept - self._saved
        erased = catalogue.content.erased_runs | {
            run for run, row in rows.items() if catalogue.is_erased(row)
        }
        hits, settled = self._hits - erased, self._hits | erased
        found = [catalogue.describe(row) for run, row in rows.items() if run in hits]
        for run in sorted(hits - rows.keys()):
            found.append(ListedRun(run, "", "", 0, "saved", "purged", "it was made in another clone"))
        gaps = [
            Unsearched(obstacle.name, obstacle.value, left)
            for obstacle, items in self._gaps.items()
            if (left := sorted(item for item in items if item.partition("/")[0] not in settled))
        ]
        # An id starts with its second. Within one, only the results know the order.
        return Searched(sorted(found, key=lambda listed: listed.run.partition("-")[0]), gaps)

    def _in_raw_content(self, run: str) -> None:
        runs = self._catalogue.runs
        documents = runs.documents(run)
        if raw := runs.load(run):
            calls = raw.recording.calls if raw.recording else []
            values = [*raw_values(raw), [[f.message, f.expected] for f in raw.findings]]
            text = self._look([run], values, calls, documents, raw.clues)
            if _hidden_values(text) and not raw.clues:
                self._gaps[Obstacle.whole_values_only].add(run)
            else:
                self._with_clues.add(run)
        else:
            self._gaps[Obstacle.damaged].add(run)
            self._look([run], [], [], documents | {"run.json": runs.stored(run)})

    def _in_vault(self) -> None:
        vault, own = self._catalogue.content.vault, set[str]()
        # A run's own content comes first: it shows which placeholders are this clone's.
        for ref in sorted(vault.refs, key=lambda ref: not ref.startswith("refs/runs/")):
            runs, files = runs_of(ref), list(vault.contents(ref))
            calls, values = [call for data in files for call in _calls(data)], list(map(_value, files))
            named = {f"vault-{number}": data for number, data in enumerate(files, 1)}
            text = self._look(runs, [values, call_values(calls)], calls, named)
            if ref.startswith("refs/runs/") and runs[0] in self._rows:
                own |= _hidden_values(text)
            self._note_saved(runs, text, is_foreign=bool(_hidden_values(text) - own))

    def _in_fixtures(self) -> None:
        content = self._catalogue.content
        suite = content.suite
        for subject in (Subject(r, name) for r in suite.ruleset_names() for name in suite.fixture_paths(r)):
            try:
                fixture = suite.fixture(subject)
            except GoldenError:
                self._gaps[Obstacle.damaged].add(subject.label)
                continue
            if not (runs := fixture.lineage) or content.erased_run(fixture):
                continue
            text = self._look(runs, [fixture.plain()], [], {})
            self._note_saved(runs, text, is_foreign=runs[0] not in self._rows)
            if any(content.vault.get(runs[0], part) is None for part in fixture.vault.values()):
                self._gaps[Obstacle.not_pulled].add(subject.label)

    def _note_saved(self, runs: Collection[str], text: str, is_foreign: bool) -> None:
        self._saved.update(runs)
        bare = [run for run in runs if run not in self._with_clues]
        if _hidden_values(text):
            obstacle = Obstacle.another_clone if is_foreign else Obstacle.whole_values_only
            self._gaps[obstacle].update(runs if is_foreign else bare)
        if holds_stand_ins(text):
            self._gaps[Obstacle.stand_ins].update(bare)

    def _look(
        self,
        runs: Collection[str],
        values: list[Json],
        calls: Iterable[Call],
        files: Mapping[str, bytes],
        clues: Collection[str] = (),
    ) -> str:
        """Notes a hit, and what is no text. Returns all that it read."""
        texts = list(_texts(values))
        for name, data in files.items():
            if (text := _decoded(data)) is None:
                self._gaps[Obstacle.not_text].update(f"{run}/{name}" for run in runs)
            texts.append(data.decode("latin-1") if text is None else text)
        whole = "\n".join(texts)
        if _ENCODED.search(whole) or any(call.data for call in calls):
            self._gaps[Obstacle.not_text].update(runs)
        if self._mentions(whole, clues):
            self._hits.update(runs)
        return whole

    def _mentions(self, whole: str, clues: Collection[str]) -> bool:
        if folded(self._text) in folded(whole):
            return True
        clear = terms_in(folded(PLACEHOLDER.sub(" ", whole)))
        kinds = set(PLACEHOLDER.findall(whole))

        def is_hidden(text: str) -> bool:
            spellings = {text, text.lower(), text.title(), text.upper(), text.capitalize()}
            spellings |= {quote(spelling, safe="") for spelling in spellings}
            return any(self._redactor.placeholder(s, kind) in whole for s in spellings for kind in kinds)

        def is_there(term: str) -> bool:
            return term in clear or self._redactor.clue(term) in clues or is_hidden(term)

        # A name may have been redacted as a whole, or field by field.
        if is_hidden(self._text) or all(map(is_hidden, self._text.split())):
            return True
        return bool(self._terms) and all(map(is_there, self._terms))


def _hidden_values(text: str) -> set[str]:
    """The placeholders that may stand for a person."""
    return {hole[0] for hole in PLACEHOLDER.finditer(text) if hole[1] not in (CREDENTIAL, SECRET)}


def _texts(value: Json) -> Iterator[str]:
    for location, node in nodes(value):
        yield from (step for step in location[-1:] if isinstance(step, str))
        if node is not UNSET and not isinstance(node, dict | list):
            yield str(node)
        # JSON inside a text has its own escapes.
        if isinstance(node, str) and "\\" in node and isinstance(inner := json_or_text(node), dict | list):
            yield from _texts(inner)


def _decoded(data: bytes) -> str | None:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    return text_of(data)


def _calls(data: bytes) -> list[Call]:
    """A recording spreads its text over events."""
    with suppress(GoldenError):
        return parse_recording(data, "the vault")
    return []


def _value(data: bytes) -> Json:
    """YAML escapes some of its text."""
    with suppress(GoldenError):
        return parse_file(data, "the vault")
    return None
