"""A random history of what a team does with git, and a model of it that reads no audit entry.

Each step knows whether the guard must accept it, must ask for a reason, or must settle it without one. Every
rejection's printed fix is then run, and has to end in an accepted commit of the same fixtures.
"""

import itertools
import random
import re
from collections import Counter
from typing import NamedTuple

SUITES = ".", "services/shop"
ACCEPTED, SETTLED, REASON, REJECTED = "accepted", "settled without a reason", "needs a reason", "rejected"
IN_A_COMMIT = {"GIT_INDEX_FILE": ".git/index"}


class Case(NamedTuple):
    suite: str
    name: str

    def file(self, area="fixtures", ending=".yaml"):
        return f"{self.suite}/golden/rulesets/r/{area}/{self.name}{ending}".removeprefix("./")


def output(**values):
    """The lines that two sides write are far apart, so git merges them and only the rule can object."""
    return {"main": 0, "p": 0, "q": 0, "r": 0, "topic": 0, "s": 0, "t": 0, "u": 0, "extra": 0} | values


def set_up(repo):
    """In a repository with no commit: two suites of three fixtures, of which two have a recording."""
    for suite in SUITES:
        (repo.root / suite).mkdir(parents=True, exist_ok=True)
        repo("init", "--here", "--no-hooks", cwd=suite)
        repo("new", "r", cwd=suite)
        for case in (Case(suite, name) for name in "abc"):
            repo.write(case.file(), "input: 0\n")
            repo.set(case.file(), input=f"{suite} {case.name}", expect={"output": output()})
            if case.name != "c":
                repo.write(case.file("recordings"), "calls: []\n")
        repo("justify", "-m", "the first cases", cwd=suite)
    repo.commit()


class Teamwork:
    def __init__(self, repo, seed):
        self.repo, self.random, self.seed = repo, random.Random(seed), seed
        self.steps, self.drawn, self.names = [], Counter(), (f"n{number}" for number in itertools.count())
        self.revertible, self.uncommitted, self.stashed = [], [], []

    def play(self, steps):
        """One branch, from its start to its landing."""
        git = self.repo.git
        if self.random.random() < 0.4:
            self.on_main(self.random.choice(self.cases()))
        git("switch", "-qC", "topic", "main")
        for _ in range(steps):
            self.random.choice([self.work, self.work, self.work, self.revert, self.catch_up])()
        self.land()

    def note(self, step, *about):
        self.drawn[step] += 1
        self.steps.append((step, *about))

    def check(self, holds, what):
        assert holds, f"seed {self.seed}, after {self.steps}: {what}"

    def cases(self):
        files = self.repo.root.glob("**/golden/rulesets/r/fixtures/*.yaml")
        return sorted(Case(str(file.parents[4].relative_to(self.repo.root)), file.stem) for file in files)

    def value(self, case):
        return self.repo.load(case.file())["expect"]["output"]

    def changed(self, case, key):
        """Few values, so that a fixture often returns to one that an old entry explains."""
        old = self.value(case)
        return old | {key: self.random.choice([number for number in range(3) if number != old[key]])}

    def command(self, case, *args):
        self.repo(args[0], f"r/{case.name}", *args[1:], "-m", "a reason", cwd=case.suite)

    def by_hand(self, case, key="topic"):
        self.repo.set(case.file(), expect={"output": self.changed(case, key)})

    # What can be done to one fixture before a commit. Each returns what the guard has to make of it.

    def edit(self, case, key="topic"):
        self.command(case, "edit", "--output", self.changed(case, key))
        self.uncommitted.append((case, self.value(case)))
        return ACCEPTED

    def move(self, case):
        self.command(case, "mv", next(self.names))
        return ACCEPTED

    def remove(self, case):
        self.command(case, "rm")
        return ACCEPTED

    def hand_edit(self, case):
        self.by_hand(case)
        self.repo.git("add", case.file())
        # The reason for this very value may be waiting in a stash.
        return REJECTED if (case, self.value(case)) in self.stashed else REASON

    def hand_edit_after_a_command(self, case):
        self.edit(case)
        self.by_hand(case, "extra")
        self.repo.git("add", case.file())
        return REASON

    def hand_add(self, case):
        new = case._replace(name=next(self.names))
        self.repo.write(new.file(), "input: 0\n")
        self.repo.set(new.file(), input=new.name, expect={"output": output()})
        self.repo.git("add", new.file())
        return REASON

    def git_mv(self, case):
        self.repo.git("mv", case.file(), case._replace(name=next(self.names)).file())
        return REASON

    def git_rm(self, case):
        self.repo.git("rm", "-q", case.file())
        return REASON

    def partial_staging(self, case):
        expected = self.hand_edit(case)
        self.by_hand(case, "extra")
        return expected

    def unstaged_edit(self, case):
        self.by_hand(case)
        return ACCEPTED

    def restore_the_edit(self, case):
        self.edit(case)
        self.repo.git("restore", "--staged", *self.random.choice([(), ("--worktree",)]), case.file())
        return SETTLED

    def unstage_the_entry(self, case):
        self.edit(case)
        self.repo.git("restore", "--staged", case.file("audit", ""))
        return SETTLED

    def stash_half(self, case):
        self.edit(case)
        self.stashed += self.uncommitted  # A stash holds the whole index.
        self.repo.git("stash", "push", "-q", self.random.choice([case.file(), case.file("audit", "")]))
        return SETTLED

    def stash_and_pop(self, case):
        self.edit(case)
        self.repo.git("stash", "-q")
        self.repo.git("stash", "pop", "-q", "--index")
        return ACCEPTED

    # The steps of a branch.

    def work(self):
        cases = self.cases()
        acts = [
            self.edit,
            self.move,
            self.hand_edit,
            self.hand_edit_after_a_command,
            self.hand_add,
            self.git_mv,
        ]
        acts += [self.partial_staging, self.unstaged_edit, self.restore_the_edit, self.unstage_the_entry]
        acts += [self.stash_half, self.stash_and_pop] + [self.remove, self.git_rm] * (len(cases) > 3)
        expected = {}
        for case in self.random.sample(cases, self.random.randint(1, 2)):
            act = self.random.choice(acts)
            self.note(act.__name__, *case)
            expected[case] = act(case)
        verdict = next((v for v in (REASON, REJECTED, SETTLED) if v in expected.values()), ACCEPTED)
        if self.random.random() < 0.25:
            self.note("--no-verify")
            self.commit()
            self.verify(REJECTED if verdict == SETTLED else verdict)
        else:
            self.hook(verdict)
            self.commit()
            self.revertible.append((self.head(), *expected))

    def revert(self):
        if not self.revertible:
            return self.work()
        git, at = self.repo.git, self.random.randrange(len(self.revertible))
        commit, *cases = self.revertible.pop(at)
        hooked, is_last = self.random.random() < 0.5, commit == self.head()
        if git("revert", "--no-commit" if hooked else "--no-edit", commit, code=None).code:
            return git("reset", "-q", "--hard")
        self.note("revert", *cases, hooked)
        present = [case for case in cases if case in self.cases()]
        expected = {ACCEPTED, SETTLED} if is_last else None
        if present and self.random.random() < 0.3:
            self.note("an edit within a revert")
            self.smuggle(present[0])
            expected = REASON
            if not hooked:
                git("commit", "-q", "--amend", "--no-edit")
        if hooked:
            self.hook(expected)
            git("commit", "-q", "--no-edit", "--allow-empty")
            self.tidy()
        # A revert may undo on the branch what is sound there, and lose an entry that main has.
        return self.verify(None if hooked else expected)

    def smuggle(self, case):
        """A value that no entry explains."""
        self.repo.set(case.file(), expect={"output": self.value(case) | {"extra": next(self.names)}})
        self.repo.git("add", case.file())

    def on_main(self, case):
        act = self.random.choice([self.edit] * 4 + [self.move] + [self.remove] * (len(self.cases()) > 4))
        self.note(f"{act.__name__} on main", *case)
        act(case, "main") if act == self.edit else act(case)
        self.commit()
        self.revertible.append((self.head(), case))
        return act

    def catch_up(self):
        """Main changes a fixture, as a rule one that the branch has just edited, and is brought in."""
        git, ours = self.repo.git, self.cases()
        touched = git("diff", "--name-only", "main...").out
        git("switch", "-q", "main")
        case, reverts = self.random.choice(self.cases()), list(self.revertible)
        git("switch", "-q", "topic")
        if is_edited := case in ours and self.random.random() < 0.8:
            self.note("edit", *case)
            self.edit(case)
            self.commit()
        git("switch", "-q", "main")
        act, self.revertible = self.on_main(case), reverts
        git("switch", "-q", "topic")
        is_plain = act == self.edit and f"/{case.name}" not in touched
        expected = (SETTLED if is_edited else ACCEPTED) if is_plain else None
        way = self.random.choice(["merge", "rebase", "as verify says"])
        # A rebase drops the branch's merges, and with them the entries that settled those.
        has_merges = way == "rebase" and git("rev-list", "--merges", "main..").out
        if way == "rebase" and not git("rebase", "-q", "main", code=None).code:
            self.note("rebase")
            self.revertible = []
            return self.verify(None if has_merges else expected)
        git("rebase", "--abort", code=None)
        if way == "as verify says" and not git("merge-tree", "--write-tree", "main", "topic", code=None).code:
            self.note("behind main")
            self.verify(expected)
            expected = None
        self.note("merge")
        if git("merge", "--no-commit", "--no-ff", "main", code=None).code:
            self.note("conflict")
            for path in git("diff", "--name-only", "--diff-filter=U").out.splitlines():
                is_kept = not git("checkout", "--ours", path, code=None).code
                git(*(("add",) if is_kept else ("rm", "-qf")), path)
        elif case in self.cases() and self.random.random() < 0.25:
            self.note("an edit within a merge")
            self.smuggle(case)
            expected = REASON
        self.hook(expected)
        self.commit()
        return None

    def land(self):
        git, landing = self.repo.git, self.random.choice(["--squash", "--no-ff"])
        self.verify(ACCEPTED)
        before = git("rev-parse", "main").out.strip()
        git("switch", "-q", "main")
        git("merge", "--no-commit", landing, "topic")
        self.note(landing)
        self.hook(ACCEPTED)
        self.commit()
        self.check(self.repo("verify", code=None).code == 0, "main does not verify")
        lost = git("diff", "--no-renames", "--name-only", "--diff-filter=DM", before, "--", "*/audit/*").out
        self.check(not lost, f"main's trail lost {lost}")

    # The guard, and its fixes.

    def head(self):
        return self.repo.git("rev-parse", "HEAD").out.strip()

    def commit(self):
        self.repo.git("commit", "-q", "--allow-empty", "-m", "change")
        self.tidy()

    def tidy(self):
        self.uncommitted = []
        self.repo.sh("sh", "-c", "git reset -q --hard && git clean -qfd")

    def fixtures(self):
        """As they are staged, and what is left unstaged of them."""
        return self.repo.sh("sh", "-c", "git ls-files -s '*/fixtures/*' && git diff '*/fixtures/*'").out

    def hook(self, expected):
        def ask():
            return self.repo("hook", "pre-commit", env=IN_A_COMMIT, code=None)

        if self.mend(ask(), expected):
            self.check((again := ask()).code == 0, f"the fix was not enough:\n{again.text}")

    def verify(self, expected):
        def ask():
            return self.repo("verify", "--base", "main", code=None)

        if self.mend(ask(), expected):
            self.hook(ACCEPTED)
            self.commit()
            self.check((again := ask()).code == 0, f"the fix was not enough:\n{again.text}")

    def mend(self, done, expected):
        """`expected` is a verdict or a set of them, or None where the model cannot tell."""
        fixes = re.findall(r"fix: (.*)", done.text.partition("warning   ")[0])
        verdict = ACCEPTED if done.code == 0 else REASON if any(" -m " in fix for fix in fixes) else SETTLED
        allowed = (
            {REASON, SETTLED}
            if expected == REJECTED
            else {expected}
            if isinstance(expected, str)
            else expected
        )
        self.check(
            done.code in (0, 1) and verdict in (allowed or [verdict]),
            f"not {expected}, but {done.code}:\n{done.text}",
        )
        self.drawn[verdict] += 1
        if verdict == ACCEPTED:
            return False
        before = self.fixtures()
        if "git merge" not in done.text:
            self.follow([fix for fix in fixes if " -m " not in fix])
            fixes = [fix for fix in fixes if " -m " in fix]
        if fixes and "git merge" not in done.text:
            self.follow([fix.replace(' -m "why this changed"', "") for fix in fixes], code=None)
            said = self.again(done)
            self.check(" -m " in said or "is in stash" in said, f"justify settled it with no reason:\n{said}")
        self.follow([fix.replace("why this changed", "a reason") for fix in fixes])
        self.check("git merge" in done.text or self.fixtures() == before, "the fix changed a fixture")
        return True

    def again(self, done):
        """What still needs a reason, by the hook's word or else by that of the whole work tree."""
        said = self.repo("hook", "pre-commit", env=IN_A_COMMIT, code=None).text
        return said if "--staged" in done.text else said + self.repo("verify", code=None).text

    def follow(self, fixes, code=0):
        for fix in fixes:
            self.repo.obey(fix, code)
