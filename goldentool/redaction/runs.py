"""Redacting the parts of a run, all with the same placeholders."""

import os
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from goldentool.core.config import Config
from goldentool.core.errors import Refused
from goldentool.core.findings import Finding
from goldentool.core.outcome import Outcome
from goldentool.core.paths import format_path
from goldentool.core.recording import Call, Recording
from goldentool.core.run import RawRun
from goldentool.core.values import Json, to_json
from goldentool.redaction.redactor import PLACEHOLDER, Found, Redactor
from goldentool.store.project import Project

_SECRET_VARIABLE = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|APIKEY)$|_PWD$")
_PARTS = ("path", "query", "headers", "request", "reply_headers")


def redactor_for(project: Project, config: Config) -> Redactor:
    """The values of this environment's keys are secrets, whatever they look like."""
    named = {name for endpoint in config.endpoints.values() for name in endpoint.key_env}
    values = (v.strip() for name, v in os.environ.items() if name in named or _SECRET_VARIABLE.search(name))
    secrets = {v for v in values if len(v) >= 12 and " " not in v and not v.startswith("/")}
    return Redactor(config.redaction, project.secret, secrets)


def outcome_values(outcome: Outcome) -> list[Json]:
    tools = (part for call in outcome.tools or () for part in (call.args, call.result, call.error))
    return [outcome.output, outcome.error, *tools, *(turn.reply for turn in outcome.turns)]


def call_values(calls: Sequence[Call]) -> list[Json]:
    values = []
    for call in calls:
        # Here and below: a run without model calls does not load the providers' readers.
        from goldentool.providers.streams import chunk_values, stream_values

        read = stream_values if call.stream else chunk_values if isinstance(call.body, list) else None
        values += [*(read(call.body) if read else [call.body]), call.path, call.request]
        values += [call.query, call.headers, call.reply_headers]
    return values


def _tells_more(finding: Finding) -> bool:
    """Whether its message can hold values that are nowhere else in the run."""
    return finding.place == "effects" or finding.technique == "python" or "plugin" in (finding.figures or ())


def raw_values(raw: RawRun) -> list[Json]:
    shown = (
        part
        for f in raw.findings
        for part in (f.actual, f.figures, [f.message, f.path] if _tells_more(f) else None)
    )
    calls = call_values(raw.recording.calls) if raw.recording else []
    return [raw.input, raw.error, raw.trace_id, *outcome_values(raw.outcome), *shown, *calls]


def changed_calls(calls: Sequence[Call], change: Callable[[Json], Json]) -> list[Call]:
    from goldentool.providers.streams import drop_tokens, rewrite_chunks, rewrite_stream
    from goldentool.providers.wire import with_body

    def body(call: Call) -> Json:
        if call.stream:
            return rewrite_stream(call.body, change)
        new = rewrite_chunks(call.body, change) if isinstance(call.body, list) else change(call.body)
        if new != call.body:
            drop_tokens([new])
        return new

    return [
        with_body(replace(call, **{part: change(getattr(call, part)) for part in _PARTS}), body(call))
        for call in calls
    ]


def redacted_calls(calls: Sequence[Call], found: Found) -> list[Call]:
    def named(call: Call) -> Call:
        is_needed = call.acts and PLACEHOLDER.search(to_json([call.path, call.query, call.request]))
        return replace(call, redacted_by=found.key_name if is_needed else None)

    return list(map(named, changed_calls(calls, found.apply)))


def changed_outcome(outcome: Outcome, change: Callable[[Json], Json]) -> Outcome:
    tools = outcome.tools and [
        replace(call, args=change(call.args), result=change(call.result), error=change(call.error))
        for call in outcome.tools
    ]
    turns = [replace(turn, reply=change(turn.reply)) for turn in outcome.turns]
    return replace(
        outcome, output=change(outcome.output), error=change(outcome.error), tools=tools, turns=turns
    )


def _finding(finding: Finding, found: Found) -> Finding:
    return replace(
        finding,
        path=found.text(finding.path),
        expected=found.apply(finding.expected),
        actual=found.apply(finding.actual),
        message=found.message(finding.message),
        figures=found.apply(finding.figures),
    )


def redacted(raw: RawRun, found: Found) -> RawRun:
    if not found:
        return raw
    outcome = changed_outcome(raw.outcome, found.apply)
    return replace(
        raw,
        input=found.apply(raw.input),
        outcome=outcome,
        findings=[_finding(finding, found) for finding in raw.findings],
        error=raw.error and found.message(raw.error),
        recording=raw.recording and Recording.fold(redacted_calls(raw.recording.unfold(), found)),
        redacted=outcome != raw.outcome,
        trace_id=found.apply(raw.trace_id),
        clues=found.clues(),
    )


def text_of(document: bytes) -> str | None:
    """None for a document that redaction cannot read, such as a PDF or a picture."""
    if document.startswith(b"%PDF") or b"\0" in document:
        return None
    try:
        return document.decode()
    except UnicodeDecodeError:
        return None


def require_no_secret(expect: Json, found: Found) -> None:
    if to_json(found.apply(expect)) != to_json(expect):
        raise Refused(
            f"{_place_of_secret(expect, found)} holds a secret, from the environment or from a request "
            "or reply, so it cannot go in a fixture; leave it out of the output"
        )


def _place_of_secret(expect: Json, found: Found) -> str:
    """The walk ends at a key that is itself a secret, so the path shows none."""
    location, clean = list[str | int](), found.apply(expect)
    while isinstance(expect, dict | list):
        steps: list[Json] = list(expect if isinstance(expect, dict) else range(len(expect)))
        if isinstance(expect, dict) and steps != list(clean):
            break
        location.append(step := next(s for s in steps if to_json(expect[s]) != to_json(clean[s])))
        expect, clean = expect[step], clean[step]
    return format_path(tuple(location))
