import os

from tests.checkout import FIXTURE, RULESET


def test_a_file_past_the_limit_is_refused(triage):
    os.truncate(triage.root / FIXTURE, 65 * 2**20)
    assert "over the limit of 64 MiB" in triage("run", code=2).err


def test_a_contract_cannot_lead_outside_the_repository(triage):
    outside = triage.write("../outside.json", "{}")
    (triage.root / "link.json").symlink_to(outside)
    for contract in ("../../../../outside.json", "/link.json", "/.git/config"):
        triage.set(RULESET, contract={"output": contract})
        assert "leads outside the repository" in triage("run", code=2).err
    triage.set(RULESET, contract={"output": {"$ref": outside.as_uri()}})
    assert "no such file" in triage("run", code=2).err


def test_a_file_as_windows_saves_it_gives_the_clean_result(triage):
    for path in (FIXTURE, RULESET, "golden/goldentool.yaml"):
        triage.write(path, ("\ufeff\n" + triage.read(path) + "\n\n").replace("\n", "\r\n").encode())
    assert triage.report()["summary"]["passed"] == 1
    triage("verify")


def test_a_newer_format_is_named_as_the_cause(triage):
    triage.set("golden/goldentool.yaml", format=2, something_new=True)
    assert "format 2 needs a newer goldentool" in triage("run", code=2).err


def test_a_misspelt_file_name_is_named_as_the_cause(triage):
    (triage.root / RULESET).rename(triage.root / RULESET.replace(".yaml", ".YML"))
    assert "ruleset.YML: rename it to ruleset.yaml" in triage("run", code=2).err


def test_a_dataset_row_that_is_cut_short_is_refused(triage):
    triage.write("prices.csv", "sku,name,price\n1,a,2\n2,b\n3,c,\n")
    refusal = triage("dataset", "add", "prices", "prices.csv", code=2).err
    assert "prices.csv:3: this row ends before the column 'price'" in refusal
