"""Files outside golden/ that decide a verdict."""

import pytest

from goldentool.compare.verdict_files import VerdictFiles
from goldentool.core.checks import CheckEntry
from goldentool.git.snapshot import Overlay
from goldentool.store.project import Project
from goldentool.store.suite import Suite
from goldentool.store.yaml.writing import dump
from tests.checkout import FIXTURE, RULESET
from tests.release.keys import REQUEST, TAG, request

CHECKS = "from wording import RUDE\n\ndef polite(output):\n    return RUDE not in output['summary']\n"
BLIND = "def polite(output):\n    return True\n"
EFFECT = {"effect": {"command": ["sh", "scripts/count.sh"], "after": {"stdout": 1}}}
INPUTS = {"ignore": ["$.summary"], "checks": [{"python": "checks:polite"}]}


def outputs(repo, summary):
    row = {"id": "double-charge", "output": {"summary": summary, "next_action": "refund"}}
    return "--outputs", repo.lines("../outputs.jsonl", row)


def with_checks(repo):
    repo.write("checks.py", CHECKS)
    repo.write("wording.py", "RUDE = 'idiot'\n")
    repo.write("scripts/count.sh", "echo 1\n")
    repo.write("shapes/answer.json", '{"type": "object"}')
    repo.set(RULESET, **INPUTS)
    repo.set(FIXTURE, checks=[EFFECT, {"schema": "../../../shapes/answer.json"}])
    repo("justify", "-m", "what an answer must be")
    repo.commit()


def test_a_diff_shows_each_of_them_and_runs_none(triage):
    with_checks(triage)
    triage.write("checks.py", "open('imported', 'w')\n" + BLIND)
    triage.write("wording.py", "# Nobody is to be called this.\nRUDE = 'idiot'\n")
    triage.write("scripts/count.sh", "echo 1 # whatever happened\n")
    triage.write("shapes/answer.json", "{}")
    triage.write("app.py", triage.read("app.py") + "\nTUNED = True\n")
    changes = triage("diff", "--format", "json").json["changes"]
    assert {c["file"]: [w["kind"] for w in c["weakened"]] for c in changes} == {
        "checks.py": ["check_rewritten"],
        "scripts/count.sh": ["check_rewritten"],
        "shapes/answer.json": ["schema_loosened"],
        "wording.py": [],
    }
    triage.commit()
    comment = triage("diff", "HEAD~1", "HEAD", "--format", "markdown").out
    assert "checks.py" in comment and "True" in comment and not (triage.root / "imported").exists()


def test_a_signed_version_keeps_the_checks_that_it_was_signed_with(signing):
    with_checks(signing)
    request(signing)
    pinned = {"checks.py", "wording.py", "scripts/count.sh", "shapes/answer.json"}
    assert signing.load(REQUEST)["files"].keys() == pinned

    signing.write("checks.py", BLIND)
    signing.commit()
    assert "checks.py has changed" in signing.refuses("activate", "triage", code=1)
    signing.git("tag", "-s", TAG, "-m", "by hand")
    assert "checks.py differs from the request" in signing.notices(code=1)
    signing.git("tag", "-d", TAG)
    signing.write("checks.py", CHECKS)
    signing.write("app.py", signing.read("app.py") + "\nTUNED = True\n")
    signing.commit()
    signing("activate", "triage")

    signing.write("checks.py", BLIND)
    (signing.root / "wording.py").unlink()
    rude = outputs(signing, "You idiot")
    signing("run", "triage", *rude)
    assert "checks:polite returned False" in signing("run", "triage@v1", *rude, code=1).out
    signing.write("scripts/count.sh", "echo 1 # whatever happened\n")
    stopped = signing("run", "triage@v1", code=1).text
    assert "1 error" in stopped and f"git restore --source {TAG} -- scripts/count.sh" in stopped


def test_a_request_from_before_pins_is_activated_verified_and_frozen_too(signing):
    with_checks(signing)
    signing("request", "triage", "-m", "ready")
    signing.write(REQUEST, dump({key: item for key, item in signing.load(REQUEST).items() if key != "files"}))
    signing.commit()
    signing("activate", "triage")
    signing.write("checks.py", BLIND)
    signing("verify")
    signing("run", "triage@v1", *outputs(signing, "You idiot"), code=1)


def test_a_check_among_the_applications_code_is_watched_and_the_rest_is_free(signing):
    app = signing.read("app.py")
    signing.write("app.py", app + "\nRUDE = 'idiot'\n" + CHECKS.partition("\n")[2])
    signing.set(RULESET, ignore=["$.summary"], checks=[{"python": "app:polite"}])
    signing("justify", "-m", "stay polite")
    request(signing)
    assert signing.load(REQUEST)["files"].keys() == {"app.py::polite", "app.py::RUDE"}
    signing.write("app.py", "TUNED = True\n" + signing.read("app.py"))
    assert signing("diff", "--format", "json").json["changes"] == []
    signing.commit()
    signing("activate", "triage")
    signing.replace("app.py", "'idiot'", "'nobody says this'")
    assert "1 weakened" in signing("diff").out
    signing("run", "triage@v1", *outputs(signing, "You idiot"), code=1)


HOME = "golden/rulesets/r"


@pytest.mark.parametrize(
    ("target", "check", "files", "watched"),
    [
        (
            "app:f",
            "checks:ok",
            {"checks.py": "import app, lib, json, own", "app.py": "import lib"},
            "checks own",
        ),
        ("app:f", "checks:ok", {f"{HOME}/checks.py": "import own"}, f"{HOME}/checks own"),
        ("app:f", "checks:ok", {f"{HOME}/checks.py": "import own", "checks.py": ""}, "checks"),
        ("app:f", "e/c.py:ok", {"e/c.py": "from . import d", "e/d.py": ""}, "e/c e/d"),
        ("app:f", "e.c:ok", {"src/e/__init__.py": "", "src/e/c.py": ""}, "src/e/__init__ src/e/c"),
        ("app:f", "c:ok", {"c.py": "def ok(:\n    import own"}, "c own"),
        ("app:f", "c:ok", {"c.py": "from app import f as ok", "app.py": "def f(): 1"}, "c app::f"),
        ("app:f", "app:ok", {"app.py": "import lib\ndef f(): 1\ndef ok(): f()"}, "app::ok"),
        (None, "c:ok", {"c.py": "import own, shop.models", "shop/models.py": ""}, "c own"),
        ("app:f", "installed:ok", {}, ""),
        ("app:f", ["python", "-m", "tool"], {"tool/__main__.py": "import own"}, "tool/__main__ own"),
        ("app:f", ["python3", "s/a.py"], {"s/a.py": "import b, app", "s/b.py": ""}, "s/a s/b"),
        ("app:f", ["./probe", "state.json"], {"probe": "#!/bin/sh", "state.json": "1"}, "probe"),
        (
            "app:f",
            ["sh", "-c", "cd . && sh 's/a.sh'|wc"],
            {"s/a.sh": ". s/b.sh", "s/b.sh": ""},
            "s/a.sh s/b.sh",
        ),
        ("app:f", ["bash", "-e", "probe"], {"probe": "echo 1"}, "probe"),
        ("app:f", ["python", "app.py", "../x.py", "/etc/x.sh"], {}, ""),
    ],
)
def test_what_a_check_reaches(empty, target, check, files, watched):
    rules = "version: 1\n" + (f"target: {{python: '{target}'}}" if target else "")
    files = {f"{HOME}/ruleset.yaml": rules, "app.py": "", "lib.py": "", "own.py": ""} | files
    nothing = Project.open(str(empty.root)).at(None).snapshot
    suite = Suite(Overlay(nothing, {path: text.encode() for path, text in files.items()}))
    written = {"python": check} if isinstance(check, str) else {"effect": {"command": check, "changed": True}}
    found = VerdictFiles(suite, "r").code_of(CheckEntry(written).check)
    assert {key.replace(".py", "") for key in found} == set(watched.split())
