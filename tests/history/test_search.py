"""An erasure request names a person: `runs find` finds them, or says where it could not look."""

import json

import pytest

from goldentool.store.project import Project
from goldentool.store.runs import Runs
from tests.history.test_saving import call

PERSON = {
    "full_name": "Ann McLeod",
    "email": "Ann.McLeod@Corp.example",
    "phone": "+44 7700 900123",
    "address": "12 Long Road, Farville",
}


def find(checkout, text):
    said = checkout("runs", "find", text, "--format", "json").json
    return [run["run"] for run in said["runs"]], {gap["reason"]: gap["items"] for gap in said["not_searched"]}


@pytest.fixture
def imported(triage):
    others = {"note": "bob@corp.example and ann@else.example wrote of Zoë's order 4471-2290-18"}
    triage.lines("../traces.jsonl", {"input": PERSON, "output": "ok"}, {"input": others, "output": "ok"})
    return triage("runs", "import", "triage", "../traces.jsonl").out.split()


def test_a_redacted_person_is_found_by_any_part_in_any_spelling(triage, imported):
    ann, other = imported
    assert "mcleod" not in triage("runs", "show", ann, "--format", "json").out.lower()
    for text in ("mcleod", "McLeod, Ann", "ann.mcleod@corp.example", "07700-900123", "long road"):
        assert find(triage, text) == ([ann], {})
    for text in ("zoe", "4471229018", "bob%40corp.example"):
        assert find(triage, text) == ([other], {})
    for text in ("ann@corp.example", "Bob McLeod", "07700 900124"):
        assert find(triage, text) == ([], {})


def test_it_names_the_runs_that_are_purged_damaged_or_kept_by_an_earlier_release(triage, imported):
    ann, other = imported
    stored, runs = triage.root / f".git/goldentool/runs/{ann}/run.json", Runs(Project(str(triage.root)))
    old = {key: value for key, value in json.loads(runs.stored(ann)).items() if key != "clues"}
    runs.remove([ann])
    triage.write(stored, json.dumps(old))
    triage("runs", "purge", other)
    assert find(triage, "mcleod") == ([], {"whole_values_only": [ann], "purged": [other]})
    assert find(triage, "Ann McLeod")[0] == find(triage, "+44 (7700) 900-123")[0] == [ann]
    stored.write_text('{"input": "Ann McL')
    assert find(triage, "mcleod")[1]["damaged"] == [ann]
    assert find(triage, "Ann")[0] == [ann]


def test_it_names_what_the_vault_hides_from_this_clone(reader, tmp_path):
    run = call(reader, tmp_path, "Count", "Invoice of Quillon, buyer@mail.internal")
    reader("add", "reader/saved", "--from-run", run, "-m", "seen", "--yes", "--no-replace")
    swapped = call(reader, tmp_path, "Count", "From seller@mail.internal")
    reader("add", "reader/swapped", "--from-run", swapped, "-m", "seen", "--yes")
    reader("runs", "purge")
    assert find(reader, "BUYER@mail.internal") == ([run], {"stand_ins": [swapped]})
    reader.commit()
    reader.git("init", "-q", "--bare", tmp_path / "vault.git")
    reader("vault", "push", tmp_path / "vault.git")
    clone = reader.clone(tmp_path / "clone")
    assert find(clone, "Quillon")[1]["not_pulled"] == ["reader/saved", "reader/swapped"]
    clone("vault", "pull", tmp_path / "vault.git")
    assert find(clone, "Quillon")[0] == [run]
    assert find(clone, "buyer@mail.internal") == ([], {"another_clone": [run], "stand_ins": [swapped]})
    assert run in clone("runs", "find", "buyer@mail.internal").err


def test_it_names_a_file_that_it_cannot_read_and_goes_on(triage, imported):
    ann, other = imported
    folder = triage.root / f".git/goldentool/runs/{other}/documents"
    folder.mkdir(parents=True)
    (folder / "scan.pdf").write_bytes(b"%PDF-1.7 \x00\xff")
    (folder / "list.csv").write_bytes("Quillon".encode("utf-16"))
    triage.write("golden/rulesets/triage/fixtures/broken.yaml", "input: [")
    assert find(triage, "mcleod") == (
        [ann],
        {"not_text": [f"{other}/scan.pdf"], "damaged": ["triage/broken"]},
    )
    assert find(triage, "quillon")[0] == [other]
