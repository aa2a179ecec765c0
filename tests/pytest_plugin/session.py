"""pytest, run in a checkout as its user would."""

import xml.etree.ElementTree as ElementTree

# Nothing of goldentool: what the plugin imports, and when, is under test.
LIBRARIES = """
import asyncio, execnet, git, http.server, jsonschema_rs, pdb, pytest, ruamel.yaml, sqlite3, trustme
import unittest, urllib.request, yaml_rs, _pytest.config
for name in _pytest.config.default_plugins:
    __import__(f"_pytest.{name}")
"""


def run_pytest(checkout, *args, code, **options):
    """The run, and each test's outcome and text from the JUnit file."""
    report = checkout.root.parent / "junit.xml"
    report.unlink(missing_ok=True)
    plugins = ("-p", "goldentool", "-p", "xdist", "--disable-plugin-autoload")
    done = checkout.fork(LIBRARIES, "pytest", *plugins, f"--junitxml={report}", *args, code=code, **options)
    assert "INTERNALERROR" not in done.text
    outcomes = {}
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
        note = next(iter(case), None)
        outcome = "passed" if note is None else note.get("type", note.tag).removeprefix("pytest.")
        outcomes[case.get("name").removeprefix("triage/")] = outcome, None if note is None else note.text
    return done, outcomes


def statuses(outcomes):
    return {name: outcome for name, (outcome, _) in outcomes.items()}
