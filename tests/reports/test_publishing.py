import json

from goldentool.cli.reporting import emit
from goldentool.reports.formats import FORMATS
from goldentool.reports.stored import Archive
from goldentool.store.project import Project
from tests.checkout import RULESET

SEALED = "golden/rulesets/triage/fixtures/sealed.yaml"
APP = """
def handle(ticket):
    if ticket == "zebra crash":
        raise ValueError(ticket)
    return {"summary": f"About {ticket}", "notes": {"zebra one": 1, "zebra_key": "zebra"}}
"""


def test_vault_content_shows_only_as_digests_and_erased_content_not_at_all(triage, capsys, monkeypatch):
    triage.write("app.py", APP)
    triage.set(RULESET, compare={"$.summary": "prose"})
    triage("justify", "-m", "wording is free")
    run = triage("call", "triage", "--input", {"ticket": "zebra order"}).out.split()[0]
    triage("add", "triage/sealed", "--from-run", run, "--sealed", "--yes", "-m", "from a real ticket")
    assert "zebra" not in triage.read(SEALED)
    triage.set(
        SEALED, checks=[{"contains": {"path": "$.summary", "text": "refund"}}, {"forbidden_fields": ["z*"]}]
    )
    triage.write("app.py", APP.replace("zebra one", "zebra two").replace("About", "Zebra 99 about"))

    live = triage("run", "triage/sealed", "--format", "json", code=1, env={"GITHUB_ACTIONS": "true"})
    findings = live.json["results"][0]["findings"]
    assert "zebra" not in live.text.lower() and "::error file=" in live.err
    assert {finding["technique"] for finding in findings} == {
        "prose",
        "exact",
        "contains",
        "forbidden_fields",
    }
    assert findings[0]["path"] == "$.summary" and findings[0]["actual"].startswith("salted-sha256:")

    def in_every_format():
        project = Project.open(str(triage.root))
        archive = Archive(project)
        report = archive.report(archive.results.batch())
        for format in FORMATS:
            emit(project, report, format, None)
            yield report, "".join(capsys.readouterr()).lower()

    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    for report, text in in_every_format():
        assert "zebra" in repr(report) and "zebra" not in text and "withheld" in text

    kept = triage.read(SEALED)
    (triage.root / SEALED).unlink()
    assert "zebra" not in triage("report", "--format", "html").text.lower()
    triage.write(SEALED, kept)

    triage.write("app.py", APP.replace("zebra crash", "zebra order"))
    assert "zebra" not in triage("run", "triage/sealed", code=1).text

    triage("runs", "erase", run, "--yes", "-m", "the customer asked")
    for report, text in in_every_format():
        assert [(r.status, r.findings, r.error) for r in report.results] == [("erased", [], None)]
        assert "erased" in text and "zebra" not in text
    earlier = triage("report", "--batch", live.json["batch"], "--format", "json").out
    assert json.loads(earlier)["summary"] == {"passed": 0, "failed": 0, "errors": 0, "erased": 1}
