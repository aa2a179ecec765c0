"""Raw content in packs."""

import threading

import pytest

from goldentool.core.outcome import Outcome
from goldentool.core.run import RawRun
from goldentool.store.project import Project
from goldentool.store.runs import Runs, packed


def raw(run, text="plain"):
    return RawRun(run, "triage", "case", Outcome(f"{text}\n\u2028 of {run}"))


def saved(runs, *raws):
    runs.save({each.id: packed(each) for each in raws})


@pytest.fixture
def runs(project):
    return Runs(Project(str(project.root)))


def held(project):
    files = (path for path in (project.root / ".git/goldentool/runs").rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files)


A, B, C = "20260101T000001Z-aa", "20260101T000059Z-bb", "20260101T000100Z-cc"


def test_a_batch_takes_a_few_files_and_one_run_can_be_destroyed_among_them(triage):
    rows = [{"id": f"c{n}", "input": {"ticket": f"marker-{n}-"}, "output": "x"} for n in range(40)]
    triage.lines("../traces.jsonl", *rows)
    made = triage("runs", "import", "triage", "../traces.jsonl").out.split()
    assert len(list(triage.root.glob(".git/goldentool/runs/*/*"))) <= 2
    triage("runs", "purge", made[7])
    triage("runs", "erase", made[9], "-m", "asked for", "--yes")
    assert [n for n in range(40) if f"marker-{n}-".encode() not in held(triage)] == [7, 9]
    assert "marker-8-" in triage("runs", "show", made[8]).out
    triage("runs", "purge", "--yes")
    assert not list(triage.root.glob(".git/goldentool/runs/*"))


def test_a_reader_sees_what_another_has_saved_or_removed_since(runs, project):
    other = Runs(Project(str(project.root)))
    saved(runs, raw(A), raw(C))
    assert (other.load(A), other.load(B)) == (raw(A), None)
    saved(runs, raw(B))
    runs.save_documents(A, {"letter.txt": b"dear"})
    runs.reject(A)
    assert (other.ids(), other.load(B), other.is_rejected(A)) == ([A, B, C], raw(B), True)
    assert runs.remove([A, "20260101T000002Z-unknown", "../lock"]) == 1
    runs.accept(A)
    assert (other.ids(), other.load(A), other.documents(A)) == ([B, C], None, {})
    assert A.encode() not in held(project)


def test_a_line_that_was_cut_short_spoils_no_other_and_can_be_removed(runs, project):
    runs.save({A: packed(raw(A, "private words"))[:-12]})
    saved(runs, raw(B))
    assert (runs.ids(), runs.load(A), runs.load(B)) == ([A, B], None, raw(B))
    assert b"private words" in runs.stored(A)
    assert runs.remove([A]) == 1 and b"private" not in held(project)


def test_a_removal_loses_nothing_that_is_saved_meanwhile(runs, project):
    ids = [f"20260101T000001Z-{number:04}" for number in range(200)]
    saved(runs, *map(raw, ids[:100]))
    other = Runs(Project(str(project.root)))
    writer = threading.Thread(target=lambda: [saved(other, raw(run)) for run in ids[100:]])
    writer.start()
    for run in ids[:100]:
        runs.remove([run])
    writer.join()
    assert runs.ids() == ids[100:]
