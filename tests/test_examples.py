import shutil

import pytest

from tests.checkout import SOURCE


def test_only_the_effects_layer_catches_a_refund_that_was_never_committed(project):
    shutil.copytree(SOURCE / "examples/refunds", project.root, dirs_exist_ok=True)
    assert project.report()["summary"]["passed"] == 2
    project.replace("agent.py", "        db.commit()\n", "")
    findings = [finding for result in project.report(code=1)["results"] for finding in result["findings"]]
    assert [(f["technique"], f["expected"], f["actual"]) for f in findings] == [("effect", 1, 0)]


@pytest.mark.parametrize(
    ("template", "file", "old", "new"),
    [
        ("ticket-triage", "system.md", "short", "long"),
        ("invoice-extraction", "documents/with-tax/invoice.txt", "119.00", "120.00"),
        ("tool-agent", "order_agent.py", "status not in", "status in"),
    ],
)
def test_a_shipped_template_passes_offline_and_can_fail(project, template, file, old, new):
    project("new", "mine", "--from", template)
    project("verify")
    assert project.report()["summary"]["passed"] >= 2
    project.replace(f"golden/rulesets/mine/{file}", old, new)
    project("run", code=1)
