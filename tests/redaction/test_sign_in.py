"""Passwords under short names or in XML, and what signing in hands out, reach no recording."""

import json
from types import SimpleNamespace

import pytest

from goldentool.core.config import Config, Redaction
from goldentool.core.network import Network
from goldentool.core.recording import Call
from goldentool.core.ruleset import Volatile
from goldentool.providers.transport import Request, Response
from goldentool.recording.cassette import Cassette
from goldentool.recording.gateway import Gateway
from goldentool.recording.mode import Mode
from goldentool.recording.traffic import Outgoing, Traffic
from goldentool.redaction.redactor import Redactor
from goldentool.redaction.runs import call_values, changed_calls, redactor_for

LONG = "FAKE0123456789abcdef"


def traffic(mode, secrets, recorded=()):
    cassette = Cassette(recorded, mode, 0, Volatile())
    return Traffic(Gateway(Config(format=1), mode, None, secrets), cassette, Network("sealed"), 5)


def post(way, path, body, reply=""):
    sent, said = (
        part.encode() if isinstance(part, str) else json.dumps(part).encode() for part in (body, reply)
    )
    request = Request("POST", path, {"content-type": "application/x-www-form-urlencoded"}, sent)
    asked = way.asked_for("https://shop.example", "shop.example", request)
    return way.exchange(Outgoing(asked, request, lambda: Response(200, {}, said))).body.decode()


def recorded(*exchanges):
    redactor = Redactor(Redaction(), b"k")
    way = traffic(Mode.RENEW, redactor.secrets)
    for exchange in exchanges:
        post(way, *exchange)
    return changed_calls(way.cassette.calls, redactor.scan(call_values(way.cassette.calls)).apply)


@pytest.mark.parametrize(
    "body",
    [
        '{"user": "bot", "pass": "FAKE"}',
        '{"pwd": "FAKE12"}',
        '{"db_pass": "FAKE12"}',
        "user=bot&pass=FAKE",
        "connect with pwd=FAKE12",
        "<login><Password>FAKE word</Password></login>",
        '<w:Password Type="text"><![CDATA[FAKE<]]></w:Password>',
        "<a><user>bot</user><pass>FAKE</pass></a>",
        "<ApiKey>\n  FAKE\n</ApiKey>",
    ],
)
def test_a_password_is_neither_stored_nor_matched(body):
    calls = recorded(("/a", body, "done"))
    assert "FAKE" not in str(calls)
    assert post(traffic(Mode.REPLAY, set(), calls), "/a", body.replace("FAKE", "OTHER")) == "done"


@pytest.mark.parametrize(
    ("path", "body", "reply"),
    [
        ("/auth", "", {"token": LONG}),
        ("/v1/sign-in", "", {"data": {"sessionId": LONG}}),
        ("/rpc", {"user": "bot", "pass": "letmein"}, {"sid": LONG}),
        ("/soap", "<password>letmein</password>", f"<r><sessionId>{LONG}</sessionId></r>"),
    ],
)
def test_what_signing_in_hands_out_is_a_secret(path, body, reply):
    post(traffic(Mode.RENEW, secrets := set()), path, body, reply)
    assert LONG in secrets


def test_a_replayed_session_id_can_be_sent_back():
    calls = recorded(("/login", "", {"session": LONG}), (f"/a?session={LONG}", f"session={LONG}", "done"))
    way = traffic(Mode.REPLAY, set(), calls)
    session = json.loads(post(way, "/login", ""))["session"]
    assert LONG not in str(calls)
    assert post(way, f"/a?session={session}", f"session={session}") == "done"


@pytest.mark.parametrize(
    ("path", "value"),
    [
        *(("/a", {"user": "bot", "pass": verdict}) for verdict in (True, 3, "true", "FAILED")),
        ("/a", {"pass": "season", "boarding_pass": "AB12345", "pwd": "/srv/1"}),
        ("/a", "<pass>true</pass><token>word</token><secret>Tell no one.</secret>"),
        ("/login", {"next_page_token": LONG, "nextToken": LONG}),
        ("/authors", {"sessionId": LONG}),
    ],
)
def test_what_only_sounds_like_one_is_kept(path, value):
    (call,) = recorded((path, "", value))
    assert "[KEY:" not in str(call) and "[SECRET:" not in str(call)


def test_variables_that_hold_passwords(monkeypatch):
    names = ["SHOP_PASS", "DB_PWD", "DB_PASSWD", "GPG_PASSPHRASE", "PWD", "OLDPWD", "BYPASS"]
    for name in names:
        monkeypatch.setenv(name, LONG + name)
    secrets = redactor_for(SimpleNamespace(secret=b"k"), Config(format=1)).secrets
    assert [name for name in names if LONG + name in secrets] == names[:4]


def test_a_judges_answer_holds_for_a_question_that_was_recorded_with_less_redacted():
    def conceal(value):
        return Redactor(Redaction(), b"k").scan([value]).apply(value)

    def question(text):
        return Call(role="judge", draw=0, endpoint="openai", path="/", request=[text], status=200, text="yes")

    cassette = Cassette([question("<pwd>FAKE12</pwd>")], Mode.REPLAY, 0, Volatile(), conceal)
    assert cassette.replay(question(conceal("<pwd>FAKE12</pwd>"))).text == "yes"
    assert cassette.replay(question(conceal("<pwd>FAKE12</pwd>!"))) is None
