"""A sealed fixture's requests to the world, in a diff."""

import json

import pytest

from goldentool.core.plain import Paint
from goldentool.core.recording import Recording
from goldentool.core.ruleset import Volatile
from goldentool.diff.formats.json import diff_json
from goldentool.diff.formats.markdown import diff_markdown
from goldentool.diff.formats.text import diff_text
from goldentool.diff.recordings import recording_differences
from goldentool.diff.survey import compare
from goldentool.diff.weakening.requests import changed_requests
from goldentool.store.project import Project
from goldentool.store.yaml.typed import convert
from tests.checkout import RULESET

SHOP = "https://shop.example.com"
REFUNDS = f"POST {SHOP}/refunds"
RECORDING = "golden/rulesets/triage/recordings/double-charge.yaml"
ASKED = {"draw": 0, "query": {}, "status": 200, "response": {}}
MODEL = ASKED | {
    "role": "target",
    "endpoint": "openai",
    "path": "/chat/completions",
    "request": {"model": "m"},
}
REFUND = ASKED | {"role": "world", "endpoint": SHOP, "path": "/refunds", "request": {"amount": 20}}
LARGER = REFUND | {"request": {"amount": 2000}}
LOOK = REFUND | {"method": "GET", "path": "/orders/1", "request": None, "optional": True}


def calls(listed):
    return convert({"calls": listed}, Recording, "recording").unfold()


def in_draw(draw, *listed):
    return [call | {"draw": draw} for call in listed]


@pytest.mark.parametrize(
    ("old", "new", "paths", "weakened"),
    [
        ([REFUND], [], [REFUNDS], [("request_removed", 'is no longer sent: {"amount": 20}')]),
        ([MODEL], [MODEL, REFUND], [REFUNDS], [("request_added", 'is now sent: {"amount": 20}')]),
        (
            [REFUND],
            [REFUND, REFUND],
            [f"{REFUNDS} #2"],
            [("request_added", 'is now sent 2 times (was 1): {"amount": 20}')],
        ),
        (
            [REFUND, *in_draw(1, REFUND)],
            [LOOK, LARGER, *in_draw(1, LOOK, LARGER)],
            [f"{REFUNDS}: body.amount", f"GET {SHOP}/orders/1"],
            [("request_changed", "now has body.amount 2000 (was 20)")],
        ),
        (
            [REFUND],
            [REFUND, *in_draw(1, LARGER)],
            [f"{REFUNDS}, draw 1: body.amount"],
            [("request_changed", "now has body.amount 2000 (was 20)")],
        ),
        ([REFUND], [REFUND, *in_draw(1, REFUND)], ["recording, draws"], []),
        ([REFUND], [REFUND | {"response": {"id": 2}}], [f"{REFUNDS}: reply.body.id"], []),
        ([REFUND], [REFUND | {"request": {"amount": 20, "at": 1}}], [f"{REFUNDS}: body.at"], []),
        ([MODEL, LOOK, REFUND], [REFUND], [f"GET {SHOP}/orders/1", "recording"], []),
    ],
)
def test_a_request_goes_by_its_address_and_only_one_that_acts_is_a_weakening(old, new, paths, weakened):
    assert [change.path for change in recording_differences(calls(old), calls(new))] == paths
    found = changed_requests(calls(old), calls(new), Volatile(ignore=["$.at"]), None)
    assert [(weakening.kind, weakening.message) for weakening in found] == weakened


def test_a_new_refund_comes_first_in_every_format_unless_the_ruleset_was_not_sealed(triage):
    def record(*listed):
        triage.write(RECORDING, json.dumps({"calls": listed}))
        return compare(Project(str(triage.root), triage.env), [], [])

    triage.set(RULESET, network={"mode": "open"})
    record(MODEL)
    triage.commit()
    triage.set(RULESET, network={"mode": "sealed", "live": ["POST shop.example.com/search"]})
    sealing = record(MODEL, REFUND).changes
    assert [(len(c.differences), c.weakened) for c in sealing if c.kind == "fixture"] == [(1, [])]
    record(MODEL)
    triage.commit()
    diff = record(MODEL, REFUND, REFUND | {"path": "/search"})
    first = f'WEAKENED  triage/double-charge\n  {REFUNDS}  is now sent: {{"amount": 20}}\n  !!'
    assert diff_text(diff, Paint()).split("\n\n")[1].startswith(first)
    assert f"`{REFUNDS}` is now sent" in diff_markdown(diff).partition("### Changes")[0]
    assert json.loads(diff_json(diff))["changes"][0]["differences"] == [
        {"in": "recording", "path": f"POST {SHOP}{path}", "new": {"body": {"amount": 20}, "status": 200}}
        for path in ("/refunds", "/search")
    ]
