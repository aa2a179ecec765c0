import multiprocessing
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from goldentool.core.errors import GoldenError
from goldentool.store import results
from goldentool.store.project import Project
from goldentool.store.results import Results, Row
from tests.checkout import SOURCE

RELEASE = "7020fe2"
# Neither can be applied twice, and the second needs the first.
NOTES = ("CREATE TABLE notes (text TEXT)", "INSERT INTO notes VALUES ('migrated')")
AUTHORS = ("ALTER TABLE notes ADD COLUMN author TEXT",)
CURRENT = len(results._MIGRATIONS)


def opened(checkout):
    return Results(Project(str(checkout.root), checkout.env))


def file_of(checkout):
    return Path(checkout.root, ".git/goldentool/results.sqlite")


def query(checkout, sql):
    with closing(sqlite3.connect(file_of(checkout))) as db, db:
        return db.execute(sql).fetchall()


def version(checkout):
    return query(checkout, "PRAGMA user_version")[0][0]


def dump(checkout):
    with closing(sqlite3.connect(file_of(checkout))) as db:
        return list(db.iterdump())


@pytest.fixture
def stored(project):
    database = opened(project)
    batch = database.open_batch("run")
    database.add([Row("run-1", batch.id, 0, batch.time, "triage", "a", "passed", "passed")])
    return project


@pytest.fixture
def later(monkeypatch):
    """Makes this a later goldentool, with these further migrations."""
    return lambda *steps: monkeypatch.setattr(
        results, "_MIGRATIONS", [*results._MIGRATIONS[:CURRENT], *steps]
    )


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Runs the first release's command line."""
    folder = tmp_path_factory.mktemp("released")
    command = "git", "archive", "-o", folder / "source.tar", RELEASE, "goldentool"
    if subprocess.run(command, cwd=SOURCE, capture_output=True).returncode:
        pytest.skip(f"this clone lacks the commit {RELEASE}")
    with tarfile.open(folder / "source.tar") as archive:
        archive.extractall(folder)

    def released(checkout, *args):
        # It knows neither key.
        checkout.set("golden/rulesets/triage/ruleset.yaml", network=None)
        checkout.set("golden/rulesets/triage/fixtures/double-charge.yaml", origin=None)
        return checkout(*args, warm=True, env={"PYTHONPATH": str(folder)})

    return released


def test_a_new_database_has_the_current_version(stored):
    assert version(stored) == CURRENT
    assert query(stored, "PRAGMA journal_mode") == [("wal",)]


def test_migrations_are_applied_in_order_once_and_keep_the_rows(stored, later, caplog):
    before = opened(stored).history()
    later(NOTES, AUTHORS)
    with caplog.at_level("DEBUG", "goldentool.store.results"):
        assert opened(stored).history() == opened(stored).history() == before != []
    assert version(stored) == CURRENT + 2
    assert query(stored, "SELECT text, author FROM notes") == [("migrated", None)]
    logged = [message for message in caplog.messages if "migrating" in message]
    assert logged == [f"migrating the results to schema version {CURRENT + n}" for n in (1, 2)]


def test_a_failed_migration_changes_nothing_not_even_by_the_steps_before_it(stored, later):
    before = dump(stored)
    later(NOTES, ("DELETE FROM runs", "DROP TABLE batches", "DROP TABLE absent"))
    with pytest.raises(GoldenError, match=r"cannot use the results in .*no such table: absent"):
        opened(stored)
    assert (version(stored), dump(stored)) == (CURRENT, before)
    later(NOTES)
    assert len(opened(stored).history()) == 1


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_newer_database_is_refused_and_left_untouched(stored, journal):
    query(stored, f"PRAGMA journal_mode = {journal}")
    query(stored, f"PRAGMA user_version = {CURRENT + 1}")
    before = file_of(stored).read_bytes()
    said = stored("runs", "list", code=2).err
    assert f"from a newer goldentool (schema version {CURRENT + 1}, " in said
    assert "upgrade goldentool" in said
    assert file_of(stored).read_bytes() == before


def test_a_file_that_is_no_database_is_an_error_and_is_kept(stored):
    file_of(stored).write_bytes(b"not a database" * 100)
    assert "cannot use the results" in stored("runs", "list", code=2).err
    assert file_of(stored).read_bytes() == b"not a database" * 100


def test_a_schema_that_was_cut_short_is_completed(stored):
    query(stored, "DROP TABLE runs")
    query(stored, "PRAGMA user_version = 0")
    assert (len(opened(stored).batches()), opened(stored).history()) == (1, [])
    assert version(stored) == CURRENT


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("is_new", [True, False])
def test_concurrent_openers_migrate_once_and_all_succeed(project, later, is_new):
    if not is_new:
        opened(project)
    later(NOTES, AUTHORS)
    context, clone = multiprocessing.get_context("fork"), Project(str(project.root), project.env)
    barrier = context.Barrier(8)

    def use():
        barrier.wait()
        Results(clone).open_batch("run")

    processes = [context.Process(target=use) for _ in range(barrier.parties)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 8
    assert query(project, "SELECT text FROM notes") == [("migrated",)]
    assert len(opened(project).batches(limit=-1)) == 8


def test_the_first_release_and_this_one_take_turns(triage, released):
    listing = "runs", "list", "--format", "json"
    released(triage, "run")
    assert version(triage) == 1
    first = released(triage, *listing).json["runs"]
    assert triage(*listing).json["runs"] == first
    triage("run")
    released(triage, "run")
    runs = triage(*listing).json["runs"]
    assert [run["status"] for run in runs] == ["passed"] * 3
    assert [run["raw"] for run in runs] == ["kept"] * 3
    # It cannot read a pack, and does destroy one.
    unread = runs[1] | {"raw": "purged", "why_not": "its raw content was purged"}
    assert released(triage, *listing).json["runs"] == [runs[0], unread, runs[2]]
    assert version(triage) == CURRENT
    released(triage, "runs", "erase", runs[1]["run"], "-m", "asked for", "--yes")
    triage.sh("grep", "-r", runs[1]["run"], ".git/goldentool/runs", code=1)


def test_the_first_release_uses_a_database_that_this_one_made(triage, released):
    triage("run")
    released(triage, "run")
    assert len(opened(triage).history("triage", "double-charge")) == 2
