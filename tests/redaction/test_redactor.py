import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldentool.core.config import Redaction
from goldentool.core.values import brief, excerpt
from goldentool.redaction.redactor import PLACEHOLDER, Redactor

KEY = "sk-proj-" + "Ab1" * 12
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEow+/\nAB==\n-----END RSA PRIVATE KEY-----"
CARD, IBAN, EMAIL = "4111 1111 1111 1111", "GB82 WEST 1234 5698 7654 32", "ann.lee+x@mail.example.com"
KINDS = [
    (KEY, "KEY"),
    ("sk-ant-api03-" + "x" * 30, "KEY"),
    ("AKIA" + "A1" * 8, "KEY"),
    ("AIza" + "b" * 35, "KEY"),
    ("ghp_" + "c" * 36, "KEY"),
    ("xoxb-" + "1" * 12, "KEY"),
    ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln", "KEY"),
    (PEM, "KEY"),
    (EMAIL, "EMAIL"),
    (CARD, "CARD"),
    ("378282246310005", "CARD"),
    (IBAN, "IBAN"),
    ("DE89370400440532013000", "IBAN"),
]


def scan(value, secrets=(), keep=None, key=b"k", **settings):
    return Redactor(Redaction(**settings), key, secrets).scan([value], keep)


def redact(value, **settings):
    """With each placeholder cut down to its kind."""
    done = json.dumps(scan(value, **settings).apply(value))
    return json.loads(PLACEHOLDER.sub(r"<\1>", done))


@pytest.mark.parametrize(("value", "kind"), KINDS)
def test_each_kind_is_found_wherever_it_stands(value, kind):
    for wrap in (
        lambda text: f"Use {text}, or ({text}).",
        lambda text: {text: [text]},
        lambda text: json.dumps({"result": json.dumps([f"a\n{text}"])}),
        lambda text: "The tool said " + json.dumps({"text": f"a\n{text}\nb"}),
    ):
        assert redact(wrap(value)) == wrap(f"<{kind}>")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Authorization: Bearer abcdef0123456789xyz", "Authorization: Bearer <KEY>"),
        ("postgres://app:s3cret@db/shop", "postgres://app:<KEY>@db/shop"),
        ("?password=hunter22&x=1", "?password=<SECRET>&x=1"),
        (f"Pay {IBAN} EUR 5", "Pay <IBAN> EUR 5"),
        (f"カード{CARD}です", "カード<CARD>です"),
    ],
)
def test_a_value_is_told_from_what_surrounds_it(text, left):
    assert redact(text) == left


@pytest.mark.parametrize(
    "value",
    [
        "order 4111 1111 1111 1112, 0.4111111111111111, GB00 WEST 1234 5698 7654 32",
        "a risk-assessment-for-the-quarter, sk-learn-compatible-estimators, user@host, left@2x",
        "max_token: 128000. The password is required. Bearer bonds",
        {"name": "get_weather", "token": "Hello", "max_tokens": 5, "secret": True, "password": ""},
        'Answer as {"address": "string", "first_name": "<first name>", "dob": "..."}',
    ],
)
def test_what_only_looks_sensitive_stays(value):
    assert redact(value) == value


def test_presets_cover_structured_fields_and_their_values_elsewhere():
    person = {
        "First-Name": "Mia",
        "name": "Mia Li",
        "dob": "1990-04-05",
        "address": {"zip": 787, "state": "TX"},
    }
    value = {"person": person, "text": "Mia, of Miami in TX, born 1990-04-05", "seats": 787}
    assert redact(value) == {
        "person": {
            "First-Name": "<NAME>",
            "name": "<NAME>",
            "dob": "<BIRTH_DATE>",
            "address": {"zip": "<ADDRESS>", "state": "<ADDRESS>"},
        },
        "text": "<NAME>, of Miami in TX, born <BIRTH_DATE>",
        "seats": 787,
    }
    assert redact(value, presets=[]) == value
    assert redact([{"first_name": "山田太"}, "山田太様"]) == [{"first_name": "<NAME>"}, "<NAME>様"]


@pytest.mark.parametrize("field", ["pin", "P*N", "$.user.pin", "$..pin"])
def test_the_users_fields_are_covered_at_any_length_and_inside_strings(field):
    for pin in (12, "7", "FAKE", ["a", 1]):
        hidden = ["<FIELD>"] * 2 if isinstance(pin, list) else "<FIELD>"
        assert redact({"user": {"pin": pin}, "n": 12}, fields=[field]) == {"user": {"pin": hidden}, "n": 12}
        [inner] = redact([json.dumps({"user": {"pin": pin}})], fields=[field])
        assert json.loads(inner) == {"user": {"pin": hidden}}


def test_the_users_patterns_and_oddly_named_fields():
    assert redact({"EMP-12": "by EMP-12"}, patterns=[r"EMP-\d+"]) == {"<PATTERN>": "by <PATTERN>"}
    assert redact("badge 1234.", patterns=[r"badge (\d+)"]) == "badge <PATTERN>."
    assert redact("id:ab12x, #7", patterns=[r"ab\d+", r"#\d"]) == "id:<PATTERN>x, <PATTERN>"
    assert redact([123456789, 12], patterns=[r"\d{9}"]) == ["<PATTERN>", 12]
    assert redact({"user.ssn": "x"}, fields=["user.ssn"]) == {"user.ssn": "<FIELD>"}


@pytest.mark.parametrize(
    "text",
    [
        'Customer: {"first_name": "Zo\\u00eb", "password": "open sesame", "cvv": 737}',
        "```json\n{'first_name': 'Zoë', 'password': 'open sesame', 'cvv': 737}\n```",
        '{"cvv": 737, "first_name": "Zoë", "password": "open sesame',
        'sent "{\\"first_name\\": \\"Zoë\\", \\"password\\": \\"open sesame\\", \\"cvv\\": 737}"',
    ],
)
def test_fields_are_found_in_json_that_is_part_of_a_text(text):
    assert not [value for value in ("Zo", "sesame", "737") if value in redact(text)]


def test_equal_values_get_equal_placeholders_and_others_others():
    value = [EMAIL, f"to {EMAIL}", "b@example.com", CARD, CARD.replace(" ", "")]
    first, again, other, card, same_card = done = scan(value).apply(value)
    assert again == f"to {first}" and first != other and card == same_card
    assert scan(EMAIL).apply(EMAIL) == first != scan(EMAIL, key=b"another clone").apply(EMAIL)
    assert scan(done).apply(done) == done


def test_a_large_table_is_redacted_in_every_cell():
    rows = [{"note": f"to u{n}@example.com", "n": f"row {n}"} for n in range(300)]
    assert redact(rows) == [{"note": "to <EMAIL>", "n": f"row {n}"} for n in range(300)]


def test_a_fixtures_own_values_are_kept_but_never_a_key_of_this_environment():
    value = [IBAN, EMAIL, 'plain"words-only']
    assert redact(value, keep=lambda text: text != EMAIL, secrets=[value[2]]) == [IBAN, "<EMAIL>", "<KEY>"]


@pytest.mark.parametrize("value", [KEY, EMAIL, CARD, IBAN])
def test_a_message_that_cuts_a_value_shows_none_of_it(value):
    for width in range(12, len(value) + 6):
        assert value[:4] not in scan(value).message(brief(f"got {value} here", width))
        assert value[:4] not in redact(excerpt(f"got {value} here", width))


def test_a_cut_key_of_this_environment_is_known_by_its_start():
    message = "bad key plain-words-on…"
    assert "plain" not in scan(message, secrets=["plain-words-only"]).message(message)


@pytest.mark.parametrize("fields", [[], ["name", "role"]])
def test_the_words_of_a_model_api_survive(fields):
    properties = {
        "password": {"type": "string", "description": "The password", "minLength": 8},
        "address": {"anyOf": [{"$ref": "#/$defs/Address"}, {"type": "null"}], "title": "Address"},
        "first_name": {"type": "STRING", "nullable": True},
        "dob": {"enum": ["known", "unknown"]},
    }
    exchange = {
        "tools": [{"name": "search", "parameters": {"type": "object", "properties": properties}}],
        "role": "assistant",
        "finish_reason": "stop",
        "call": {"type": "function", "function": {"name": "search", "arguments": "{}"}},
    }
    unlucky = [{"password": word} for word in ("assistant", "search", "stop", "function")]
    assert redact([exchange, unlucky], fields=fields) == [exchange, [{"password": "<SECRET>"}] * 4]


def test_data_that_has_a_type_is_not_taken_for_a_schema():
    assert "hunter" not in str(redact({"password": {"type": "string", "value": "hunter"}}))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(KINDS), st.text(max_size=20), st.text(max_size=20), st.integers(0, 3))
def test_no_value_survives_any_surroundings(found, before, after, depth):
    value = f"{before} {found[0]} ; {after}"
    for _ in range(depth):
        value = json.dumps({"inner": value})
    assert found[0][-12:] not in redact(value)
