import re
import subprocess
import sys

import pytest
import typer

from goldentool.cli.app import COMMANDS, app, run_app
from goldentool.cli.boundary import guarded


def leaves():
    group = typer.main.get_command(app)
    for name in COMMANDS:
        command = group.get_command(None, name)
        yield from ([name, inner] for inner in command.commands) if hasattr(command, "commands") else [[name]]


@pytest.mark.parametrize("words", list(leaves()), ids=" ".join)
def test_every_command_has_help_with_an_example(words, capsys):
    assert run_app([*words, "--help"]) == 0
    shown = capsys.readouterr().out
    assert "Example" in shown
    assert f"goldentool {' '.join(words)}" in shown.partition("Example")[2]
    assert not re.search(r"<(list|str|int)|\{[A-Z]|\[\[", shown)


def test_the_overview_leads_with_the_commands_of_an_ordinary_day(empty):
    first = empty("--help").out.split(":\n")[1]
    assert re.findall(r"^  (\w+)", first, re.M) == ["run", "accept", "review", "add", "compare"]


def test_help_spells_values_as_they_are_typed(empty):
    shown = empty("sample", "-h").out
    assert "goldentool sample [OPTIONS] [SELECTOR]...\n" in shown
    assert "-j, --jobs N " in shown
    assert "--format text|json " in shown
    assert "By default 5." in " ".join(shown.split())
    assert "pre-commit|pre-push|pre-receive" in empty("hook", "-h").out


def test_the_overview_groups_the_commands_and_a_typo_is_answered(empty):
    assert "Release:\n  request" in empty("--help").out
    assert "Did you mean 'run'" in empty("rnu", code=2).err
    assert "goldentool init" in empty("run", code=2).err
    assert "inside a git repository" in empty("status", code=2, cwd="../home").err


def test_the_shell_completes_commands_and_selectors(triage):
    def complete(line):
        env = {
            "_GOLDENTOOL_COMPLETE": "complete_bash",
            "COMP_WORDS": line,
            "COMP_CWORD": str(line.count(" ")),
        }
        return triage(env=env).out.split()

    assert complete("goldentool ver") == ["verify", "version"]
    assert complete("goldentool run triage/d") == ["triage/double-charge"]


def test_a_bug_is_exit_3(capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert guarded(lambda: 1 // 0) == 3
    assert "this is a bug in goldentool" in capsys.readouterr().err


def test_a_commit_that_touches_no_fixture_loads_no_library(triage):
    triage.write("app.py", "")
    triage.git("add", "app.py")
    command = [sys.executable, "-X", "importtime", "-m", "goldentool", "hook", "pre-commit"]
    done = subprocess.run(
        command, cwd=triage.root, env=triage.env, capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "goldentool.git.repo" in loaded
    assert not loaded & {"typer", "msgspec", "yaml_rs", "git", "rich"}
