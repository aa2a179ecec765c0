"""goldentool beside its peers, and against its own targets: python -m benchmarks.speed [JOB...]

It needs npm for promptfoo, and installs the peers under --tools. The two sides of a ratio take turns.
"""

import argparse
import json
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from benchmarks import calls, peers
from benchmarks.measuring import Measured, commit, measure, new_repository, side_by_side
from benchmarks.workload import FAULTS, golden_project, ticket, write_cases

LARGE = 10_000
OUTPUTS = ("goldentool", "run", "--outputs", "outputs.jsonl")
RUN = OUTPUTS[:2]


def row(job: str, measured: str, target: str, met: bool) -> None:
    print(f"| {job} | {measured} | {target} | {'yes' if met else '**no**'} |", flush=True)


def both(measured: Measured) -> str:
    return f"{measured.seconds:.2f} s, {measured.megabytes:.0f} MB"


def faster(job: str, ours: Measured, peer: str, theirs: Measured, factor: int) -> None:
    ratio = theirs.seconds / ours.seconds
    row(job, f"{both(ours)}; {peer} {both(theirs)}: {ratio:.1f}× faster", f"{factor}×", ratio >= factor)


class Jobs:
    def __init__(self, scratch: Path, tools: Path) -> None:
        self._scratch, self._tools = scratch, tools
        self._imports: dict[int, float] = {}
        self.footnote = ""
        self.project = cache(self._project)

    def _project(self, count: int) -> Path:
        """The largest has faults, so that its report has something to tell."""
        self._imports[count] = golden_project(
            folder := self._scratch / f"golden-{count}", count, count > LARGE
        )
        return folder

    def _clone(self, project: Path) -> Path:
        clone = Path(tempfile.mkdtemp(dir=self._scratch))
        measure(self._scratch, "git", "clone", "-q", project, clone)
        os.sync()
        return clone

    def fresh(self, project: Path, *command: str, says: str = "", code: int = 0) -> Callable[[], Measured]:
        """Each run finds a clone that has no state in it."""
        clone = self._clone(project)

        def once() -> Measured:
            shutil.rmtree(clone / ".git/goldentool", ignore_errors=True)
            measured = measure(clone, *command, codes=(code,))
            assert says in measured.output, measured.output[-2000:]
            return measured

        return once

    def _peers(self, count: int, faulty: bool = False) -> tuple[dict[str, Measured], Measured]:
        write_cases(folder := self._scratch / f"peers-{count}", count, faulty)
        writing = peers.write_snapshots(self._tools, folder)
        found = {name: run(self._tools, folder) for name, run in peers.PEERS.items()}
        for name, measured in found.items():
            assert peers.failures(measured) == len(FAULTS) * faulty, f"{name}:\n{measured.output[-2000:]}"
        return found, writing

    def peers(self) -> None:
        peers.install(self._tools)
        self._peers(20, faulty=True)
        golden_project(folder := self._scratch / "faulty", 20, faulty=True)
        for command in (OUTPUTS, RUN):
            assert peers.failures(measure(folder, *command, codes=(1,))) == len(FAULTS)
        (one, _), (many, writing) = self._peers(1), self._peers(LARGE)

        def race(
            times: int, count: int, found: dict[str, Measured], *jobs: tuple[str, tuple[str, ...], int]
        ) -> None:
            name = min(found, key=found.__getitem__)
            peer = partial(peers.PEERS[name], self._tools, self._scratch / f"peers-{count}")
            ours = (self.fresh(self.project(count), *job[1], says=f"{count} passed") for job in jobs)
            found[name], *times_taken = side_by_side(times, peer, *ours)
            for (job, _, factor), measured in zip(jobs, times_taken, strict=True):
                faster(job, measured, name, found[name], factor)

        race(3, LARGE, many, ("10,000 ready outputs", OUTPUTS, 5), ("10,000 with a Python target", RUN, 3))
        race(9, 1, one, ("one fixture, start to exit", OUTPUTS, 2))
        imported = self._imports[LARGE]
        told = f"{imported:.2f} s; syrupy writes its snapshots in {writing.seconds:.2f} s"
        row("`import` of 10,000", told, "no slower", imported <= writing.seconds)
        self.footnote = "\n".join(
            [
                f"\nEach caught the {len(FAULTS)} planted faults. {peers.versions(self._tools)}.\n",
                "| peer | 1 | 10,000 |",
                "| --- | --- | --- |",
                *(f"| {name} | {one[name].seconds:.2f} s | {both(many[name])} |" for name in many),
            ]
        )

    def replay(self) -> None:
        peers.install(self._tools)
        calls.recorded_project(project := self._scratch / "recorded", 1000, self._tools)
        calls.record_with_vcr(theirs := self._scratch / "vcr", 1000, self._tools)
        vcr = partial(calls.replay_with_vcr, theirs, self._tools)
        ours, peer = side_by_side(3, self.fresh(project, *RUN, says="1000 passed"), vcr)
        assert "1000 passed" in peer.output
        for folder in (project, theirs):
            (folder / "app.py").write_text(calls.APP.replace("Triage the ticket.", "Another prompt."))
        assert "1000 errors" in measure(project, *RUN, codes=(1,)).output
        assert peers.failures(calls.replay_with_vcr(theirs, self._tools, "-x")) == 1
        faster("1,000 calls of the `openai` SDK, replayed and sealed", ours, "VCR.py with syrupy", peer, 3)

    def hooks(self) -> None:
        def hook(clone: Path) -> Callable[[], Measured]:
            return partial(
                measure, clone, "goldentool", "hook", "pre-commit", env={"GIT_INDEX_FILE": ".git/index"}
            )

        plain = new_repository(self._scratch / "pre-commit")
        nothing = {"id": "n", "name": "n", "entry": "true", "language": "system", "always_run": True}
        (plain / ".pre-commit-config.yaml").write_text(
            json.dumps({"repos": [{"repo": "local", "hooks": [nothing]}]})
        )
        measure(plain, "git", "add", "-A")
        pre_commit = partial(
            measure, plain, "pre-commit", "run", env={"PRE_COMMIT_HOME": str(self._scratch / "home")}
        )
        clones = [self._clone(self.project(count)) for count in (10, LARGE)]
        for clone in clones:
            for key in ("user.name", "user.email"):
                measure(clone, "git", "config", key, "benchmark@example.com")
            measure(clone, "git", "checkout", "-qb", "change")
            (clone / "app.py").write_text("")
            measure(clone, "git", "add", "app.py")
        bare = partial(measure, plain, sys.executable, "-c", "pass")
        idle, python = (each.seconds for each in side_by_side(9, hook(clones[1]), bare))
        for clone in clones:
            output = json.dumps(ticket(4)["output"])
            measure(clone, "goldentool", "edit", "triage/ticket-3", "--output", output, "-m", "Changed.")
        few, many, theirs = (each.seconds for each in side_by_side(9, *map(hook, clones), pre_commit))
        told = f"{few:.3f} s: {few / theirs:.2f} of pre-commit's {theirs:.3f} s with an idle hook"
        row("the hook, one fixture changed", told, "0.5", few <= theirs / 2)
        told = f"{many:.3f} s: {many / few:.2f}× its time at 10"
        row("the same at 10,000 fixtures", told, "at most 1.5×", many <= 1.5 * few)
        told = f"{idle:.3f} s: {idle / python:.1f}× `python -c pass`"
        row("the same, nothing of ours staged", told, "at most 5×", idle <= 5 * python)
        list(map(commit, clones))
        verifying = (partial(measure, clone, "goldentool", "verify", "--base", "main") for clone in clones)
        few, many = (each.seconds for each in side_by_side(5, *verifying))
        told = f"{few:.2f} s at 10 fixtures, {many:.2f} s at 10,000"
        row("`verify --base`, one fixture changed", told, "follows the change", many <= 1.5 * few)

    def verify(self) -> None:
        project = self.project(LARGE)
        ours, run = side_by_side(
            3, self.fresh(project, "goldentool", "verify"), self.fresh(project, *OUTPUTS)
        )
        ratio = ours.seconds / run.seconds
        row(
            "`verify`, 10,000 fixtures", f"{both(ours)}: {ratio:.2f}× their run", "at most 1.5×", ratio <= 1.5
        )

    def scale(self) -> None:
        huge = self.fresh(self.project(10 * LARGE), *OUTPUTS, says=f"{len(FAULTS)} failed", code=1)
        ours, tenth = side_by_side(3, huge, self.fresh(self.project(LARGE), *OUTPUTS))
        ratio = ours.seconds / tenth.seconds
        told = f"{both(ours)}: {ratio:.1f}× the time of 10,000"
        row("100,000 ready outputs", told, "at most 11×, under 500 MB", ratio <= 11 and ours.megabytes < 500)

    def xdist(self) -> None:
        home = self.project(10 * LARGE)

        def stored() -> object:
            measure(home, "goldentool", "report", "-o", "../report.json", codes=(0, 1))
            report = json.loads((self._scratch / "report.json").read_text())
            results = [{k: v for k, v in r.items() if k not in ("run", "seconds")} for r in report["results"]]
            return report["summary"], report["fixtures"], results

        measure(home, *RUN, "--jobs", 1, codes=(1,))
        alone = stored()
        shutil.rmtree(home / ".git/goldentool")
        workers = [f"--tx=popen//chdir={self._clone(home)}" for _ in range(4)]
        spread = measure(home, "pytest", "-q", "golden", "--dist=load", *workers, codes=(1,))
        job = "100,000 fixtures over four xdist workers, each in its own clone"
        row(job, both(spread), "the report of one process", stored() == alone)

    def traces(self) -> None:
        found = []
        for count in (LARGE, 100 * LARGE):
            with (path := self._scratch / "traces.jsonl").open("w") as file:
                file.writelines(json.dumps(ticket(number)) + "\n" for number in range(count))
            found.append(measure(self.project(10), "goldentool", "traces", "check", "triage", path))
            assert f"{count} passed" in found[-1].output
        few, many = found
        told = f"{both(many)}; {few.megabytes:.0f} MB at 10,000"
        row("`traces check`, 1,000,000 traces", told, "flat memory", many.megabytes <= 1.2 * few.megabytes)

    def live(self) -> None:
        peers.install(self._tools)
        python = {"python": "app:handle", "interpreter": str(self._tools / "py/bin/python")}
        for number, (name, app, target) in enumerate(
            [
                ("a prompt target", "", {"prompt": {"model": "triage-2026-01-01", "file": "prompt.md"}}),
                ("a Python target", calls.PLAIN_APP, python),
                ("a Python target with the `openai` SDK", calls.APP, python),
            ]
        ):
            golden_project(root := self._scratch / f"live-{number}", 200, app=app, target=target)
            with calls.model(1) as env:
                ours = measure(root, *RUN, "--live", "--jobs", 50, env=env)
            assert "200 live calls" in ours.output
            row(
                f"200 live calls of 1 s, `--jobs 50`, {name}",
                f"{ours.seconds:.2f} s",
                "under 7 s",
                ours.seconds < 7,
            )


def main() -> None:
    names = ["peers", "replay", "hooks", "verify", "live", "scale", "xdist", "traces"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(names)}; by default all")
    parser.add_argument("--tools", type=Path, default=Path(".cache/peers"))
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(names):
        parser.error(f"there is no job {min(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}\n")
    print("| job | measured | target | met |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        jobs = Jobs(Path(scratch), options.tools.resolve())
        for name in options.jobs or names:
            getattr(jobs, name)()
        print(jobs.footnote)


if __name__ == "__main__":
    main()
