"""Each kind in its usual spellings: found, replayed in another clone, and let through by the hook."""

import json

import pytest

from goldentool.redaction.sensitive import is_synthetic, stand_in, suspect_values
from tests.redaction.test_redactor import redact, scan
from tests.redaction.test_secrets import recorded, says, world
from tests.service import chat

RECORDING = "golden/rulesets/bot/recordings/a.yaml"
SIGNATURE = "9f86d081884c7d659a2feaa0c55ad015"
# The value stands between « and ».
TEXTS = {
    "KEY": [
        "redis://:«opensesame»@cache:6379/0",
        "redis://«:pw@»cache",
        "amqp://app:«p@ss-word»@queue",
        "postgres://app:«letmein»@db/shop",
        "Authorization: Basic «YW5uOnNlc2FtZQ==»",
        "curl -H 'proxy-authorization: basic «Ym9iOnB3»'",
        "with Basic «Y2Fyb2w6c2VzYW1l» set",
        "AUTHORIZATION: Token «abcdefghijkl»",
        f"https://b.s3.example/a.pdf?X-Amz-Expires=60&X-Amz-Signature=«{SIGNATURE}»",
        f"https://g.example/a?x-goog-signature=«{SIGNATURE[::-1]}»&b=1",
        "https://a.blob.example/c?sv=2024&amp;sig=«Zm9v%2BYmFy%2FYmF6%3D».",
        "https://cdn.example/a?Expires=1\\u0026Signature=«Ab~cd-EF_gh12__»",
    ],
    "SECRET": [
        "PGPASSWORD=«swordfish» psql",
        "export MYSQL_PWD='«two words»'",
        "DB_PASSWORD=«a&b,c!d» run",
        "db_password: «marlinspike»",
        'dbPassword = "«tr0ub4dor &3»"',
        "user: app\npassword: «halibut»\nport: 1",
        "Server=db;Password=«flounder»;",
        "mysql --password «herring» shop",
        "I set the password to '«1x1l-9k3j»'.",
        "my password is «Summer2031!» now",
    ],
    "EMAIL": [
        "https://shop.example/u?mail=«ann%40corp.example»&a=1",
        "next=%2Fu%3Fmail%3D«b%2Bx%40c.io»",
        "«cy%2540corp%2Eexample»",
    ],
    "IBAN": ["«de89370400440532013000»", "to «gb82 west 1234 5698 7654 32» then", "«Nl91-Abna-0417-1643-00»"],
    "SSN": [
        "it is «219-09-9999».",
        "«078 05 1120»",
        "row 12 «219-09-9998» 40",
        "SSN: «457555462»",
        "social security number is «457.55.5463»",
        "National Insurance no. «QQ 12 34 56 C»",
    ],
    "PHONE": [
        "«+14155552671»",
        "«+44 (0)20 7946 0958»,",
        "«+49 30 1234567» after 5",
        "to=«%2B33612345678»",
        "«(415) 555-2672»",
        "«415.555.2673»",
        "2024-03-12 «415-555-2679»",
        "Suite B12 «(415) 555-2680»",
        "«1-800-555-2674»",
        "«07700 900123»",
        "«06 12 34 56 79»",
        "My phone number is «4155552675».",
        "call me on «555-2676»",
        "tel:«0301234568»",
    ],
    "ACCOUNT": [
        "account number «31926819», sort code «60-16-13»",
        "Acct #«000123456789»",
        "routing: «021000021»",
        "to bank account «1234-5678-90»",
        "payee: «US1299900012121212»",
        "IBAN: «UK12345678901234567890»",
    ],
}
CASES = [(kind, text) for kind, texts in TEXTS.items() for text in texts]
FIELDS = {
    "SECRET": {
        "db_password": "sesame",
        "PGPASSWORD": "open up",
        "smtpPasswd": 1234,
        "MYSQL_PWD": "carp",
        "aws_secret_access_key": "abc/def",
        "Proxy-Authorization": "x y",
    },
    "PHONE": {"phone": 4155552677, "mobileNumber": "555 2678", "home_phone": "030/1234569"},
    "SSN": {"ssn": 457555464, "customer_ssn": "457555465", "socialSecurityNumber": "457-55-5466"},
    "ACCOUNT": {"account_number": 31926820, "bankAccountNo": "0031926821", "sort_code": "601614"},
}


def plain(text):
    return text.replace("«", "").replace("»", "")


@pytest.mark.parametrize(("kind", "text"), CASES)
def test_a_value_is_replaced_and_the_hook_has_nothing_against_what_is_left(kind, text):
    left = "".join(f"<{kind}>" if n % 2 else part for n, part in enumerate(text.replace("»", "«").split("«")))
    for wrap in (str, "One\n{}\nTwo".format, lambda text: json.dumps({"result": f"a\n{text}"})):
        value = wrap(plain(text))
        assert redact(value) == wrap(left)
        assert not list(suspect_values(done := scan(value).apply(value)))
        assert not scan(done)


@pytest.mark.parametrize("kind", FIELDS)
def test_a_field_is_known_by_its_name(kind):
    for name, value in FIELDS[kind].items():
        assert redact({name: value}) == {name: f"<{kind}>"}
        assert str(value) not in redact(f"It gave { ({name: value}) }")


def test_a_field_gives_up_only_its_number_and_a_variable_its_value():
    account = {"number": "31926819", "opened": "2020-01-02", "balance": 1234567.5, "order_id": "55512345"}
    assert redact({"bank_account": account}) == {"bank_account": account | {"number": "<ACCOUNT>"}}
    assert redact({"phones": ["5552671 (home)", "none"]}) == {"phones": ["<PHONE> (home)", "none"]}
    assert redact({"name": "PGPASSWORD", "value": "carp"}) == {"name": "PGPASSWORD", "value": "<SECRET>"}


@pytest.mark.parametrize(
    "value",
    [
        "order 4155552671, order #415-555-2671, invoice no. 219-09-9999",
        "112-1234567-1234567, ORD-415-555-2671",
        {"order_id": "415-555-2671", "trackingNumber": "0123 456 789", "sku": ["219-09-9999"]},
        "2024-03-12, 03-12-2024 10:15, 01.02.2024 09 30, 2024-03-12T10:15:00+1000, 12 Mar 2024 +0100 1234567",
        "+1234567890.50, +12 345 678 901 EUR, $+4415555267, 1 234 567 890, 1,415,555,2671, +1700000000",
        "phone: 2024-03-12, account 12345678.90, on the account: 25000000 USD, your account on 12-03-2024",
        "the phone order 12345678, iPhone 15128256, hotel 12345678, account_id=12345678, recall 12345678",
        "192.168.100.1234, 10.200.300.4000, v1.415.555.2671, 100 200 300 4000 5000, ISBN 0 306 40615 2",
        {"created": 1741774500, "account": {"balance": 12345678}, "mobile": True, "phone": "unknown"},
        "Basic understanding, basic economy, Authorization: required, redis://:${PW}@cache",
        "password=password, PGPASSWORD=$PASS, password=os.environ['A'], db_password: ${DB}, password=<yours>",
        "Password: required\nReset your password: click here. The password is incorrect. PWD=/srv/app",
        {"forgot_password": "Forgot it?", "password_hint": "a fish", "next_page_token": "a" * 20},
        "?signature=required, pkg%401.2.3, 100%40, de89370400440532013001",
    ],
)
def test_ids_dates_amounts_and_words_stay(value):
    assert redact(value) == value


@pytest.mark.parametrize("kind", ["KEY", "PHONE", "SSN", "ACCOUNT"])
def test_the_hook_has_nothing_against_a_stand_in(kind):
    value = stand_in(kind, 12)
    text = f"postgres://app:{value}@db" if kind == "KEY" else f"{kind} {value}"
    assert is_synthetic(value) and all(is_synthetic(found) for found, _ in suspect_values(text))


@pytest.mark.parametrize(
    "inside", ["app:[KEY:0123456789ab]", "[KEY:0123456789ab]", "app:%5BKEY%3A0123456789ab%5D", "app:***"]
)
def test_a_placeholder_in_a_url_is_no_password(inside):
    assert not list(suspect_values(f"https://{inside}@db/shop"))
    assert list(suspect_values(f"https://{inside}@db/shop ftp://a:sesame@b")) == [("sesame", "KEY")]


def test_a_recording_holds_none_of_them_is_committed_and_replays_in_another_clone(lab, service):
    text = "\n".join(plain(text) for _, text in CASES)
    service.answers(chat(text))
    recorded(lab, says(text, fields=FIELDS), "4155552675")
    values = [part.partition("»")[0] for _, text in CASES for part in text.split("«")[1:]]
    stored = lab.checkout.read(RECORDING)
    assert [value for value in values if value in stored] == []
    lab.checkout.commit()
    assert "holds" not in lab("verify").out
    (lab.checkout.root / ".git/goldentool/secret").unlink()
    lab.run()
    world(lab, says(text.replace("4155552675", "2125550000"), fields=FIELDS), "2125550000")
    lab.run()


def test_a_fixtures_own_value_is_kept_in_another_spelling(lab, service):
    text = "?to=ann%40corp.example, tel:4155552671, de89370400440532013000"
    service.answers(chat("ok"))
    lab.app(f"import llm\ndef run(_): return bool(llm.post({says(text)}))")
    lab.fixture("a", ["ann@corp.example", "(415) 555-2671", "DE89 3704 0044 0532 0130 00"], True)
    lab.record()
    assert text in lab.checkout.read(RECORDING)


def test_what_an_earlier_release_let_into_git_only_warns(lab):
    lab.app("def run(_): return 1")
    lab.fixture("a", ["redis://:opensesame@cache", "Authorization: Basic YW5uOnNlc2FtZQ==", "219-09-9999"], 1)
    lab("justify", "-m", "Old values.")
    lab.checkout.commit()
    ran = lab("verify")
    assert "may be a credential" in ran.out + ran.err and "social security" in ran.out + ran.err
    assert "sesame" not in ran.out + ran.err
