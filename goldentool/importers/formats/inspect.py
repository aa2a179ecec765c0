"""Inspect's logs: the .json form, and the .eval form, which is a zip archive with a file for each sample."""

import re
from collections.abc import Iterator

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.accounting import Account, Fields, keys
from goldentool.core.errors import BadFile, faults_of
from goldentool.core.outcome import Outcome, ToolCall, Trace
from goldentool.core.values import Json, as_text, map_text
from goldentool.importers.built_in import BuiltInFormat, Reading
from goldentool.importers.conversations import conversation, joined
from goldentool.importers.naming import portable
from goldentool.importers.payloads import holds_messages, model_messages
from goldentool.providers.apis.reply import error_text
from goldentool.providers.calls import label, read_call
from goldentool.providers.messages import read_messages
from goldentool.store.archives import opened_archive, text_of_entry
from goldentool.store.json_values import parse_line

_OF_THE_LOG = keys(
    "version eval plan results stats reductions tags invalidated log_updates config_updates total_samples"
)
_OF_A_SAMPLE = keys(
    "epoch choices sandbox files setup timelines model_usage role_usage model_fallbacks sentinel_stats uuid "
    "started_at completed_at total_time working_time invalidation error_retries events_data turn_count "
    "token_limit token_limit_type token_limit_usage message_limit time_limit"
)
_OF_A_TOOL_EVENT = keys(
    "event span_id uuid working_start working_time pending truncated completed agent agent_span_id failed "
    "origin review_cancelled message_id call_message_id"
)
_TRANSCRIPT_ONLY = keys("sample_init state store score score_edit logger approval sandbox")
_RIGHT = ("C", 1, True)


class InspectLogs(BuiltInFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        return isinstance(value.get("eval"), dict) and "task" in value["eval"]

    def runs_in(self, value: Json, line: int, account: Account) -> Iterator[Trace]:
        log = account.fields(value, "$")
        samples = (_sample(account.fields(*item), line) for item in log.each("samples"))
        return _with_ending(samples, log, line)


def archived_runs(path: str, reading: Reading, if_no_log: BadFile) -> Iterator[Trace]:
    account = reading.account
    with opened_archive(path) as archive:
        # A sample that was logged again is appended under its old name.
        entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
        if entries.keys().isdisjoint(("header.json", "_journal/start.json")):
            raise if_no_log

        def opened(name: str) -> Fields:
            return account.fields(parse_line(text_of_entry(archive, entries[name], path)), "$")

        def samples() -> Iterator[Trace]:
            for number, name in enumerate((name for name in entries if name.startswith("samples/")), 1):
                with faults_of(path, None, f"{name}: "):
                    trace = _sample(opened(name), number)
                yield trace

        for name in entries:
            if not re.match(r"samples/|_journal/|(header|summaries|reductions|results)\.json$", name):
                account.unknown(name, None, name)
        with faults_of(path, None, "header.json: "):
            log = (
                opened("header.json")
                if "header.json" in entries
                else account.fields({"status": "started"}, "$")
            )
            yield from _with_ending(samples(), log, 0)


def _with_ending(samples: Iterator[Trace], log: Fields, line: int) -> Iterator[Trace]:
    """An evaluation that broke off, with no sample to blame, is an error of its own."""
    has_error = False
    for trace in samples:
        has_error = has_error or bool(trace.outcome.error)
        yield trace
    status, fault = log.take("status", default="success"), log.take("error")
    log.drop(_OF_THE_LOG)
    log.close(["metadata"])
    log.account.settle(Outcome())
    if (status != "success" or fault) and not has_error and "status" not in log.account.ignored:
        cause = error_text(fault) if fault else f"its status is {status}"
        error = f"the evaluation did not finish ({cause}); --ignore-part status reads the samples that did"
        yield Trace(line, "evaluation", UNSET, Outcome(error=error))


def _sample(sample: Fields, line: int) -> Trace:
    account = sample.account
    if attached := sample.inner("attachments").rest:
        texts = {f"attachment://{key}": as_text(text) for key, text in attached.items()}
        sample.rest = map_text(sample.rest, lambda text: texts.get(text, text))
    given = sample.take("input", default=UNSET)
    if holds_messages(given):
        given = conversation(model_messages(given, "user", account, sample.at("input"))).input
    messages = read_messages(sample.take("messages") or [], account, sample.at("messages"))
    final = sample.take("output")
    replies = (
        model_messages(final, "assistant", account, sample.at("output")) if holds_messages(final) else []
    )
    talk, last = conversation(messages).outcome, conversation(replies).outcome
    said = [message.text for message in messages if message.role == "assistant"]
    completion = final.get("completion") if isinstance(final, dict) else None
    output = completion or (last.output if replies else said[-1] if said else UNSET)
    if not replies:
        account.search("json-text", final, sample.at("output"))
    tools = joined(joined(talk.tools or [], last.tools or []), list(_executed(sample)))
    fault, limit = sample.take("error"), sample.take("limit")
    error = error_text(fault) if fault is not None else talk.error or last.error
    error = error or (f"it was stopped by a limit: {as_text(limit)}" if limit else None)
    outcome = Outcome(UNSET if error else output, None, error, tools, last.reply, talk.unread)
    id, description = portable(label(sample.take("id"))), label(sample.take("description"))
    stated = _stated(sample.take("target"), sample.take("scores"), outcome, account)
    sample.drop(_OF_A_SAMPLE)
    account.search("store", sample.take("store"), sample.at("store"), only_calls=True)
    sample.close(["metadata"], lacks_answer=not output)
    account.settle(outcome)
    model = label(final.get("model")) if isinstance(final, dict) else None
    return Trace(line, id, given, outcome, False, (model,) if model else (), description, stated=stated)


def _executed(holder: Fields) -> Iterator[ToolCall]:
    """The messages lack the calls of an agent that was handed a task."""
    account = holder.account
    for value, place in holder.each("events"):
        event = account.fields(value, place)
        kind = label(event.rest.get("event"))
        inner = list(_executed(event))
        if kind == "tool":
            event.drop(_OF_A_TOOL_EVENT)
            call, result = read_call(event)
            made = ToolCall(call.name, call.args)
            yield replace(made, result=result.value, error=result.error) if result else made
        elif kind == "error":
            account.search("error-events", event.rest, place)
        elif kind == "model":
            account.search("model-events", event.take("output"), event.at("output"), only_calls=True)
        elif kind not in _TRANSCRIPT_ONLY:
            account.search(kind or "events", event.rest, place, only_calls=True)
        yield from inner


def _stated(target: Json, scores: Json, outcome: Outcome, account: Account) -> dict[str, Json]:
    """A target is what a scorer looks for in an answer. So an answer that was scored right is kept."""
    targets = [
        text
        for item in (target if isinstance(target, list) else [target or ""])
        if (text := as_text(item).strip())
    ]
    if not targets or not account.wants_expectations:
        return {}
    values = (
        [s.get("value") for s in scores.values() if isinstance(s, dict)] if isinstance(scores, dict) else []
    )
    answer = outcome.output if isinstance(outcome.output, str) else ""
    is_found = any(text.casefold() in answer.casefold() for text in targets)
    if not (all(value in _RIGHT for value in values) if values else is_found):
        return {"expect": {"output": targets[0]}}
    if is_found:
        return {"checks": [{"name": "target", "contains": {"any": targets, "ignore_case": True}}]}
    account.note("target", "a target that its answer does not contain is left out, since it was scored right")
    return {}
