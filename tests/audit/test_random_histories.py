"""Over random histories, the rule agrees with a model that knows what was done and reads no audit entry."""

import random

import pytest

from tests.audit.teamwork import Teamwork, set_up

NAMES = "a", "b", "c"


def path_of(name):
    return f"golden/rulesets/triage/fixtures/{name}.yaml"


class History:
    """Main and a branch write lines that are far apart, so git merges them and only the rule can object."""

    def __init__(self, repo, seed):
        self.repo, self.random, self.steps = repo, random.Random(seed), []
        for name in NAMES:
            output = {"main": 0, "p": 0, "q": 0, "r": 0, "topic": 0}
            repo("add", f"triage/{name}", "--input", 1, "--output", output, "-m", "a case")
        repo.commit()

    def value(self, name):
        return self.repo.load(path_of(name))["expect"]["output"]

    def edit(self, name, side, by_hand):
        """Few values, so that a fixture often returns to one that an old entry explains."""
        old = self.value(name)
        new = old | {side: self.random.choice([n for n in range(3) if n != old[side]])}
        if by_hand:
            self.repo.set(path_of(name), expect={"output": new})
        else:
            self.repo("edit", f"triage/{name}", "--output", new, "-m", "a reason")

    def commit(self, step):
        self.steps.append(step)
        self.repo.commit("--allow-empty")

    def branch(self):
        """Returns the fixtures that are left unexplained, and those that the branch wrote entries for."""
        repo = self.repo
        repo.git("switch", "-qC", "topic", "main")
        explained = {name: self.value(name) for name in NAMES}
        entered, undo = set(), None

        def unexplained():
            return {name for name in NAMES if self.value(name) != explained[name]}

        for _ in range(self.random.randint(1, 4)):
            name, before = self.random.choice(NAMES), (dict(explained), set(entered))
            step = self.random.choice(["command", "command", "hand", "hand", "justify", "revert"])
            if step == "revert" and undo:
                repo.git("revert", "--no-commit", "HEAD")
                explained, entered = undo
            elif step == "justify":
                entered |= unexplained()
                repo("justify", "-m", "a reason")
                explained = {name: self.value(name) for name in NAMES}
            elif step == "command" and name not in unexplained():
                self.edit(name, "topic", by_hand=False)
                explained[name] = self.value(name)
                entered.add(name)
            else:
                self.edit(name, "topic", by_hand=True)
            undo = before
            self.commit(f"{step} {name}")
        return unexplained(), entered

    def round(self):
        repo = self.repo
        unexplained, entered = self.branch()
        if self.random.random() < 0.7:
            name = self.random.choice(NAMES)
            repo.git("switch", "-q", "main")
            self.edit(name, "main", by_hand=False)
            self.commit(f"on main {name}")
            repo.git("switch", "-q", "topic")
            unexplained |= {name} & entered
            self.expect(unexplained)
            catch_up = self.random.choice([("merge", "--no-edit"), ("rebase",)])
            repo.git(*catch_up, "main")
            self.steps.append(catch_up[0])
            if name not in entered and self.random.random() < 0.4:
                repo.git("revert", "--no-commit", "main")
                self.commit("revert main")
                unexplained.add(name)
        self.expect(unexplained)
        if unexplained:
            repo("justify", "--base", "main", "-m", "a reason")
            self.commit("mend")
            self.expect(set())
        repo.git("switch", "-q", "main")
        landing = self.random.choice(["--squash", "--no-ff", "--ff"])
        repo.git("merge", "--no-commit", landing, "topic")
        repo("hook", "pre-merge-commit", env={"GIT_INDEX_FILE": ".git/index"})
        self.commit(landing)
        repo("verify")

    def expect(self, names):
        done = self.repo("verify", "--base", "main", "--format", "json", code=None)
        paths = [notice["path"] for notice in done.json["notices"] if notice["level"] == "rejected"]
        rejected = {path.split("/")[4].removesuffix(".yaml") for path in paths}
        assert (rejected, done.code) == (names, 1 if names else 0), self.steps


@pytest.mark.parametrize("seed", range(8))
def test_every_unexplained_change_is_rejected_and_every_explained_one_accepted(triage, seed):
    history = History(triage, seed)
    for _ in range(5):
        history.round()


# Between them these draw most kinds of step, and the last has two suites that need one merge.
# `python -m benchmarks.histories` plays more.
@pytest.mark.parametrize("seed", [3, 5, 9, 33, 1858])
def test_the_printed_fix_always_ends_in_an_accepted_commit(empty, set_up_once, seed):
    Teamwork(set_up_once(empty, "teamwork", lambda: set_up(empty)), seed).play(3)
