import gzip

import pytest

from goldentool.core.network import Network
from goldentool.core.ruleset import Volatile
from goldentool.providers.transport import Request
from goldentool.recording.canonical import as_first_recorded, asked_call, with_headers
from goldentool.recording.pinning import match

FORM = {"content-type": "application/x-www-form-urlencoded"}


def call(path="/", headers=None, body=b"", method="POST"):
    request = Request(method, path, headers or {}, body)
    return with_headers(asked_call("world", 0, "https://shop.example", request), request, ())


def upload(boundary, data):
    head = 'content-disposition: form-data; name="scan"; filename="a.png"'
    body = f"--{boundary}\r\n{head}\r\n\r\n{data}\r\n--{boundary}--\r\n".encode()
    return call(headers={"content-type": f"multipart/form-data; boundary={boundary}"}, body=body)


@pytest.mark.parametrize(
    ("recorded", "asked"),
    [
        (call("/a?x=1&y=a+b"), call("/a?y=a%20b&x=1")),
        (call("/a%7Eb/%e2%82%ac"), call("/a~b/%E2%82%AC")),
        (call(body=b'{"a": 1, "b": 2}'), call(headers=FORM, body=b'{"b":2,"a":1.0}')),
        (call(body=b"[1]"), call(headers={"content-encoding": "gzip"}, body=gzip.compress(b"[1]"))),
        (call(headers=FORM, body=b"a=1&b=2&password=x"), call(headers=FORM, body=b"password=y&b=2&a=1")),
        (upload("one", "data"), upload("two", "data")),
        (
            call(headers={"user-agent": "a", "accept": "*/*", "idempotency-key": "1", "x-request-id": "1"}),
            call(),
        ),
        (call(headers={"authorization": "a", "cookie": "a", "x-api-key": "a", "x-shop-token": "a"}), call()),
        (call("/?api_key=1&access_token=1&X-Amz-Signature=1&X-Amz-Date=1&Expires=1"), call()),
        (call("/?key=0123456789abcdef0"), call("/?key=fedcba98765432100")),
    ],
)
def test_spelling_and_credentials_do_not_matter(recorded, asked):
    assert match(recorded, asked, Volatile()) == {}


@pytest.mark.parametrize(
    ("recorded", "asked"),
    [
        *(
            (call(f"/?{name}=1"), call(f"/?{name}=2"))
            for name in ("keyword", "author", "designer", "max_tokens", "page_token", "key", "sort_key")
        ),
        (call("/?id=1&id=2"), call("/?id=2&id=1")),
        (call("/?a="), call("/")),
        (call("/a%2Fb"), call("/a/b")),
        (call(method="PUT"), call()),
        (call(headers={"x-tenant": "a"}), call(headers={"x-tenant": "b"})),
        (call(headers={"x-amz-target": "GetItem"}), call(headers={"x-amz-target": "DeleteItem"})),
        (call(body=b"\xff1"), call(body=b"\xff2")),
        (upload("one", "data"), upload("one", "other")),
    ],
)
def test_what_a_request_means_does(recorded, asked):
    assert match(recorded, asked, Volatile()) is None


def test_a_value_that_may_be_a_credential_is_pinned_without_being_stored():
    assert "FAKE" not in str(call("/?key=FAKE", {"x-shop": "FAKE"}).plain())


def test_named_parameters_and_patterns_may_vary():
    old, new = (call(f"/jobs/run-{n}?at={n}", {"x-batch": n}) for n in "12")
    assert match(old, new, Volatile(ignore_patterns=[r"run-\d"], ignore_parameters=["at", "X-Ba*"])) == {}


def test_a_recording_of_the_first_format_pins_what_it_did():
    request = Request("POST", "/a?z=1&keyword=2&b=3", FORM, b"a=1")
    old = as_first_recorded(asked_call("target", 0, "search", request), request)
    assert (old.path, old.query, old.request[:13]) == ("/a?z=1&b=3", None, "[body sha256:")


@pytest.mark.parametrize(
    ("entry", "fits"),
    [
        *((entry, True) for entry in ("shop.example", "*.example:443", "POST https://shop.example/s*")),
        *((entry, False) for entry in ("shop.example:80", "PUT shop.example", "shop.example/s", "example")),
    ],
)
def test_what_live_lists(entry, fits):
    assert Network("sealed", live=[entry]).lets_out(call("/search")) is fits
