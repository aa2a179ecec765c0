"""A request that changes something must have the recorded values, as far as a clone can tell."""

import pytest

from goldentool.core.config import Redaction
from goldentool.core.errors import NoVerdict
from goldentool.core.recording import Call
from goldentool.core.ruleset import Volatile
from goldentool.recording.cassette import Cassette
from goldentool.recording.mode import Mode
from goldentool.recording.pinning import unpinned
from goldentool.redaction.redactor import Redactor
from goldentool.redaction.runs import call_values, redacted_calls

HERE, ELSEWHERE = (Redactor(Redaction(), key) for key in (b"here", b"elsewhere"))
ANN, BOB = "DE89370400440532013000", "GB29NWBK60161331926819"


def call(request, response=None, **more):
    place = {"role": "world", "endpoint": "https://shop.example", "path": "/refunds", "query": {}} | more
    return Call(draw=0, request=request, status=200, response=response, **place)


def stored(*calls):
    return redacted_calls(calls, HERE.scan(call_values(calls)))


def cassette(calls, redactor, **volatile):
    return Cassette(stored(*calls), Mode.REPLAY, 0, Volatile(**volatile), redactor=redactor)


@pytest.mark.parametrize(
    ("recorded", "other", "field"),
    [
        (call({"iban": ANN}), call({"iban": BOB}), r"\$\.iban"),
        (call({"to": {"surname": "Lee"}}), call({"to": {"surname": "Kim"}}), r"\$\.to\.surname"),
        (call([f"Pay {ANN} for a@b.example"]), call([f"Pay {ANN} for c@b.example"]), r"\$\[0\]"),
        (call(None, path="/a@b.example"), call(None, path="/c@b.example"), "path"),
        (call(None, query={"to": ANN}), call(None, query={"to": BOB}), "query to"),
    ],
)
def test_the_clone_that_recorded_it_notices_another_value(recorded, other, field):
    here = cassette([recorded], HERE)
    assert here.replay(other) is None
    with pytest.raises(NoVerdict, match=field + r": recorded \[\w+:\w+\], sent another value"):
        here.require_new(other)
    assert here.replay(recorded) and cassette([recorded], ELSEWHERE).replay(recorded)


@pytest.mark.parametrize("clone", [HERE, ELSEWHERE])
@pytest.mark.parametrize(
    ("recorded", "asked"),
    [
        (call({"iban": ANN}), call({"iban": "DE89 3704 0044 0532 0130 00"})),
        (call({"password": "one"}), call({"password": "two"})),
        (call({"iban": ANN}, optional=True), call({"iban": BOB})),
        (call({"iban": ANN}, role="target"), call({"iban": BOB}, role="target")),
        (call(["Mary Ann Lee"], {"first_name": "Mary Ann", "surname": "Lee"}), call(["Mary Ann Lee"])),
        (call(['Say "Zo\\u00eb"'], {"first_name": "Zoë"}), call(['Say "Zo\\u00eb"'])),
        (call({"first_name": "Ann"}), call({"first_name": "[NAME:0123456789ab]"})),
    ],
)
def test_what_still_replays(clone, recorded, asked):
    assert cassette([recorded], clone).replay(asked)


def test_an_ignored_field_may_vary():
    assert cassette([call({"iban": ANN})], HERE, ignore=["$.iban"]).replay(call({"iban": BOB}))
    assert not list(unpinned(stored(call({"iban": ANN})), Volatile(ignore=["$.iban"])))


def test_any_clone_notices_the_wrong_value_of_a_replayed_reply():
    lookup = call(None, [ANN, BOB], path="/payees", optional=True)
    elsewhere = cassette([lookup, call({"iban": ANN})], ELSEWHERE)
    ann, bob = elsewhere.replay(lookup).body
    assert elsewhere.replay(call({"iban": bob})) is None and elsewhere.replay(call({"iban": ann}))


def test_any_clone_notices_a_value_other_than_an_earlier_request_had():
    lookup = call([ANN], path="/payees", optional=True)
    elsewhere = cassette([lookup, call({"iban": ANN})], ELSEWHERE)
    assert elsewhere.replay(lookup)
    assert elsewhere.replay(call({"iban": BOB})) is None and elsewhere.replay(call({"iban": ANN}))


def test_recording_warns_and_a_live_run_sends_no_refund_to_another_payee(lab, sealed, add, shop):
    app = 'import urllib.request as web\ndef run(_): return web.urlopen({!r}, b\'{{"iban": "{}"}}\').status'
    sealed(app.format(f"{shop.url}/refunds", ANN))
    assert "/refunds is not pinned in other clones, such as CI's, at $.iban" in add().err
    sealed(app.format(f"{shop.url}/refunds", BOB))
    assert "$.iban: recorded [IBAN:" in lab("run", "--live", code=1).out
    assert shop.refunds == 1
