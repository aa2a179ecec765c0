"""Every key has a ruling on whether a change to it weakens a test."""

import msgspec
import pytest

from goldentool.compare.checks.forbidden_fields import ForbiddenFields
from goldentool.core.checks import CheckKeys
from goldentool.core.layout import CONFIG, Subject
from goldentool.core.record import Record
from goldentool.core.registry import CHECKS, RULES, TARGETS, Technique
from goldentool.core.ruleset import TargetKeys
from goldentool.diff.weakening.files import weakened_file
from goldentool.diff.weakening.keys import is_orderable, weakened_keys
from goldentool.diff.weakening.rulings import PERMANENT, RULINGS
from goldentool.git.snapshot import Overlay
from goldentool.store.suite import Suite
from goldentool.store.yaml.writing import dump
from scripts.write_schemas import KINDS
from tests.checkout import FIXTURE
from tests.diff.test_weakening import CALLS, OUTPUT, kinds, rule

HOW = """
These keys have no ruling on whether changing them weakens a test: {}.
Add each to its class in goldentool/diff/weakening/rulings.py, as one word under one of:
  changed=   any change is reported (the safe choice; nothing else to write)
  raised=    a larger number, or true in place of false, is reported (nothing else to write)
  harmless=  no change to it lets through what failed before
  weighed=   code in diff/weakening/, or the rule's meets or the check's implies, looks at it
  nested=    it holds a class that has rulings of its own
"""


def models():
    """By name: what tracked files hold, but for the records that may not change at all."""
    files = [kind for name, kind in KINDS.items() if name != "report"]
    techniques = [r.built_in(name, Technique) for r in (RULES, CHECKS, TARGETS) for name in r.names]
    found, waiting = {}, list(msgspec.inspect.multi_type_info([*files, CheckKeys, TargetKeys, *techniques]))
    while waiting:
        kind = waiting.pop()
        if isinstance(kind, msgspec.inspect.StructType):
            if kind.cls.__name__ not in (*found, *PERMANENT):
                found[kind.cls.__name__] = {field.encode_name for field in kind.fields}
                waiting += [field.type for field in kind.fields]
        else:
            waiting += [getattr(kind, n) for n in ("item_type", "value_type", "type") if hasattr(kind, n)]
            waiting += [*getattr(kind, "types", ()), *getattr(kind, "item_types", ())]
    return found


def test_every_key_of_every_file_rule_check_and_target_has_one_ruling():
    keys = {f"{name}.{key}" for name, own in models().items() for key in own}
    ruled = [f"{name}.{key}" for name, ruling in RULINGS.items() for key in ruling.keys]
    assert {"Limits.timeout", "ToolCall.args", "Prose.keep", "Query.query", "Http.url"} < keys
    assert keys <= set(ruled), HOW.format(", ".join(sorted(keys - set(ruled))))
    assert sorted(ruled) == sorted(keys), "rulings.py names a key twice, or one that is gone"


def test_a_key_without_a_ruling_counts_whichever_way_it_changes():
    limits = msgspec.defstruct("Limits", [("fresh", int, 0)], bases=(Record,))
    assert [w.path for w in weakened_keys(limits(1), limits(0))] == ["fresh"]
    fields = msgspec.defstruct("ForbiddenFields", [("unless", str, "")], bases=(ForbiddenFields,))
    assert fields(["a"], "x").implies(fields(["a"])) and not is_orderable(fields(["a"], "x"), fields(["a"]))


def expect(**parts):
    return {"expect": {"output": OUTPUT, "tools": CALLS} | parts}


def saying(text, rules="prose"):
    return expect(output=OUTPUT | {"text": text}) | rule("$.text", rules)


def listing(*texts):
    return expect(output=list(texts)) | rule("$", "prose")


def noting(text):
    calls = [{"name": "note", "args": {"text": text}}]
    return expect(tools=calls) | {"compare_tools": rule("$.text", "prose")}


ADDS = {"meaning": {"may_add": True}}


@pytest.mark.parametrize(
    ("strict", "loose", "kind"),
    [
        ({}, expect(tools=CALLS[:1]), "call_dropped"),
        (expect(tools=CALLS + CALLS[1:]), {}, "call_dropped"),
        (saying("Order 4471 costs $20"), saying("The order costs $20"), "fact_dropped"),
        (listing("Order 4471", "It costs $20"), listing("It costs $20"), "fact_dropped"),
        (noting("Refund order 4471"), noting("Refund the order"), "fact_dropped"),
        (saying("It is sent. It is paid.", ADDS), saying("It is sent.", ADDS), "fact_dropped"),
        (
            saying("It is on its way.", "exact"),
            saying("I can't help with that.", "exact"),
            "refusal_accepted",
        ),
        (expect(reply={"refusal": False}), expect(reply={"refusal": True}), "refusal_accepted"),
        (
            expect(reply={"finish_reason": "stop"}),
            expect(reply={"finish_reason": "length"}),
            "cut_off_accepted",
        ),
        (expect(reply={"citations": 2}), expect(reply={"citations": 0}), "citations_lowered"),
        ({"tags": ["smoke"]}, {}, "tag_removed"),
    ],
)
def test_an_expectation_that_asks_for_less_is_reported_and_its_reverse_is_not(strict, loose, kind):
    assert kinds(strict, loose) == [kind]
    assert kinds(loose, strict) == []


def test_another_expectation_that_asks_as_much_is_only_a_change():
    assert kinds(saying("Order 4471 costs $20"), saying("Order 4472 is $25.00")) == []
    assert kinds(saying("Order 4471", "exact"), saying("The order", "exact")) == []
    assert kinds(listing("Order 4471", "It costs $20"), listing("Hello", "Order 4471", "$20")) == []
    excused = {"prose": {"may_omit": [4471]}}
    assert kinds(saying("Order 4471", excused), saying("The order", excused)) == []
    free = {"compare_tools": {"free": ["refund"]}}
    assert kinds({}, expect(tools=CALLS[:1]), free) == []
    assert kinds({}, expect(tools=[CALLS[1] | {"args": {"amount": 6}}, CALLS[0]])) == []


def test_a_failure_in_place_of_an_output_escapes_the_checks_and_a_setup_can_do_the_work():
    assert kinds(
        {}, {"expect": {"failure": "EMPTY"} | {"tools": CALLS}}, {"checks": [{"contains": "a"}]}
    ) == ["failure_accepted"]
    assert kinds({}, {"setup": ["sh", "refund.sh"]}) == ["setup_changed"]


APP = {"python": "app:handle"}
JUDGE = {"model": "m", "prompt": "p"}
BASES = {"ruleset.yaml": {"version": 1}, "judges/j.yaml": JUDGE, "goldentool.yaml": {"format": 1}}


@pytest.mark.parametrize(
    ("name", "old", "new", "found"),
    [
        ("ruleset.yaml", {"target": APP}, {"target": {"python": "stub:f"}}, "target_changed target"),
        ("ruleset.yaml", {"target": APP}, {}, "target_changed target"),
        ("ruleset.yaml", {}, {"target": APP}, ""),
        (
            "ruleset.yaml",
            {"target": APP},
            {"target": APP | {"env": {"FAKE": "1"}}},
            "target_changed target.env.FAKE",
        ),
        ("ruleset.yaml", {"target": APP}, {"target": APP | {"timeout": 500}}, "limit_raised timeout"),
        ("ruleset.yaml", {"target": APP}, {"target": APP | {"timeout": 5}}, ""),
        ("ruleset.yaml", {}, {"teardown": ["true"]}, "setup_changed teardown"),
        ("ruleset.yaml", {}, {"description": "d", "version": 2}, ""),
        ("judges/j.yaml", {}, {"endpoint": "mine"}, "check_rewritten endpoint"),
        ("judges/j.yaml", {}, {"settings": {"temperature": 2}}, "check_rewritten settings"),
        ("goldentool.yaml", {}, {"retention": {"days": 90}}, "redaction_loosened retention.days"),
        ("goldentool.yaml", {}, {"retention": {"days": 7}}, ""),
        ("goldentool.yaml", {}, {"limits": {"timeout": 900}}, "limit_raised limits.timeout"),
        ("goldentool.yaml", {}, {"vault": {"remote": "elsewhere"}}, "guard_loosened vault.remote"),
        ("goldentool.yaml", {"rationale": {"pattern": "T-1"}}, {}, "guard_loosened rationale.pattern"),
        ("goldentool.yaml", {}, {"rationale": {"pattern": "T-1"}}, ""),
        ("goldentool.yaml", {}, {"endpoints": {"mine": {"url": "http://a.example"}}}, ""),
        (
            "goldentool.yaml",
            {},
            {"endpoints": {"openai": {"url": "http://a.example"}}},
            "guard_loosened endpoints.openai.url",
        ),
    ],
)
def test_a_setting_beside_the_fixtures(name, old, new, found):
    class Nothing:
        def read(self, path):
            return None

    subject = Subject("" if name == "goldentool.yaml" else "r", name, False)
    files = ({CONFIG: dump({"format": 1}), subject.path: dump(BASES[name] | keys)} for keys in (old, new))
    weakened = weakened_file(subject, *(Suite(Overlay(Nothing(), own)) for own in files))
    assert "; ".join(f"{weakening.kind} {weakening.path}" for weakening in weakened) == found


def test_the_comment_names_the_fact_and_the_call_that_went(triage):
    triage.set(FIXTURE, **saying("Order 4471 costs $20"))
    triage.commit()
    triage.set(FIXTURE, expect=saying("It costs $20")["expect"] | {"tools": CALLS[:1]})
    shown = triage("diff", "--format", "markdown").out
    assert "1 weakened" in shown and "no longer holds 4471" in shown and "is no longer required" in shown
