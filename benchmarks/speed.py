"""goldentool beside its peers, and against its own targets: python -m benchmarks.speed [JOB...]

It needs npm for promptfoo, and installs the peers under --tools. All ratios come from the one run.
"""

import argparse
import json
import os
import platform
import sys
import tempfile
import threading
import time
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks import peers
from benchmarks.measuring import Measured, commit, measure, new_repository, typical
from benchmarks.workload import FAULTS, golden_project, ticket, write_cases

LARGE = 10_000
OUTPUTS = ("goldentool", "run", "--outputs", "outputs.jsonl")


def row(job: str, measured: str, target: str, met: bool) -> None:
    print(f"| {job} | {measured} | {target} | {'yes' if met else '**no**'} |", flush=True)


def both(measured: Measured) -> str:
    return f"{measured.seconds:.2f} s, {measured.megabytes:.0f} MB"


class Jobs:
    def __init__(self, scratch: Path, tools: Path) -> None:
        self._scratch, self._tools = scratch, tools
        self._imports: dict[int, float] = {}
        self.footnote = ""
        self.project = cache(self._project)
        self.fresh_run = cache(self._fresh_run)

    def _project(self, count: int) -> Path:
        self._imports[count] = golden_project(folder := self._scratch / f"golden-{count}", count)
        return folder

    def _fresh_run(self, count: int, *command: str) -> Measured:
        """Each run has a clone of its own, with no state in it."""

        def once() -> Measured:
            clone = Path(tempfile.mkdtemp(dir=self._scratch))
            measure(self._scratch, "git", "clone", "-q", self.project(count), clone)
            os.sync()
            measured = measure(clone, *command)
            assert f"{count} passed" in measured.output or command[1] == "verify"
            return measured

        return typical(1 if count > LARGE else 3, once)

    def _peers(self, count: int, faulty: bool = False) -> tuple[dict[str, Measured], Measured]:
        write_cases(folder := self._scratch / f"peers-{count}", count, faulty)
        writing = peers.write_snapshots(self._tools, folder)
        found = {
            name: typical(3 if count == 1 else 1, partial(run, self._tools, folder))
            for name, run in peers.PEERS.items()
        }
        for name, measured in found.items():
            assert peers.failures(measured) == len(FAULTS) * faulty, f"{name}:\n{measured.output[-2000:]}"
        return found, writing

    def peers(self) -> None:
        peers.install(self._tools)
        self._peers(20, faulty=True)
        golden_project(folder := self._scratch / "faulty", 20, faulty=True)
        for command in (OUTPUTS, OUTPUTS[:2]):
            assert peers.failures(measure(folder, *command, codes=(1,))) == len(FAULTS)
        (one, _), (many, writing) = self._peers(1), self._peers(LARGE)
        best = min(many.values())
        for job, command, factor in (
            ("`run --outputs`", OUTPUTS, 5),
            ("`run`, Python target", OUTPUTS[:2], 3),
        ):
            ours = self.fresh_run(LARGE, *command)
            ratio, is_smaller = (
                best.seconds / ours.seconds,
                ours.megabytes < min(m.megabytes for m in many.values()),
            )
            target = f"{factor}× faster than the fastest peer" + ", in less memory" * (factor == 5)
            row(
                f"{job}, 10,000 fixtures, fresh clone",
                f"{both(ours)}: {ratio:.1f}× faster",
                target,
                ratio >= factor and (is_smaller or factor != 5),
            )
        imported = self._imports[LARGE]
        row(
            "`import` of 10,000",
            f"{imported:.2f} s; syrupy writes its snapshots in {writing.seconds:.2f} s",
            "no slower",
            imported <= writing.seconds,
        )
        single = self.fresh_run(1, *OUTPUTS)
        row(
            "one fixture, start to exit",
            f"{single.seconds:.2f} s",
            "no slower than the fastest peer",
            single.seconds <= min(one.values()).seconds,
        )
        self.footnote = "\n".join(
            [
                f"\nEach caught the {len(FAULTS)} planted faults. {peers.versions(self._tools)}.\n",
                "| peer | 1 | 10,000 |",
                "| --- | --- | --- |",
            ]
            + [f"| {name} | {one[name].seconds:.2f} s | {both(many[name])} |" for name in many]
        )

    def hooks(self) -> None:
        committing = {"GIT_INDEX_FILE": ".git/index"}
        hook, branch, idle = {}, {}, {}
        for count in (10, LARGE):
            measure(
                self._scratch,
                "git",
                "clone",
                "-q",
                self.project(count),
                clone := self._scratch / f"hooks-{count}",
            )
            for key in ("user.name", "user.email"):
                measure(clone, "git", "config", key, "benchmark@example.com")
            measure(clone, "git", "checkout", "-qb", "change")
            (clone / "app.py").write_text("")
            measure(clone, "git", "add", "app.py")
            idle[count] = typical(
                15, partial(measure, clone, "goldentool", "hook", "pre-commit", env=committing)
            ).seconds
            output = json.dumps(ticket(4)["output"])
            measure(clone, "goldentool", "edit", "triage/ticket-3", "--output", output, "-m", "Changed.")
            hook[count] = typical(
                9, partial(measure, clone, "goldentool", "hook", "pre-commit", env=committing)
            ).seconds
            commit(clone)
            branch[count] = typical(
                5, partial(measure, clone, "goldentool", "verify", "--base", "main")
            ).seconds
        plain = new_repository(self._scratch / "pre-commit")
        nothing = {"id": "n", "name": "n", "entry": "true", "language": "system", "always_run": True}
        (plain / ".pre-commit-config.yaml").write_text(
            json.dumps({"repos": [{"repo": "local", "hooks": [nothing]}]})
        )
        measure(plain, "git", "add", "-A")
        theirs = typical(
            9,
            partial(
                measure, plain, "pre-commit", "run", env={"PRE_COMMIT_HOME": str(self._scratch / "home")}
            ),
        ).seconds
        python = typical(15, partial(measure, plain, sys.executable, "-c", "pass")).seconds
        row(
            "`hook pre-commit`, one fixture changed",
            f"{hook[10]:.3f} s; pre-commit with an idle hook {theirs:.3f} s",
            "no slower",
            hook[10] <= theirs,
        )
        row(
            "the same at 10,000 fixtures",
            f"{hook[LARGE]:.3f} s: {hook[LARGE] / hook[10]:.2f}× its time at 10",
            "at most 1.5×",
            hook[LARGE] <= 1.5 * hook[10],
        )
        row(
            "the same, nothing of ours staged",
            f"{idle[LARGE]:.3f} s: {idle[LARGE] / python:.1f}× `python -c pass`",
            "at most 5×",
            idle[LARGE] <= 5 * python,
        )
        sizes = f"{branch[10]:.2f} s at 10 fixtures, {branch[LARGE]:.2f} s at 10,000"
        row(
            "`verify --base`, one fixture changed",
            sizes,
            "follows the change",
            branch[LARGE] <= 1.5 * branch[10],
        )

    def verify(self) -> None:
        ours, run = self.fresh_run(LARGE, "goldentool", "verify"), self.fresh_run(LARGE, *OUTPUTS)
        ratio = ours.seconds / run.seconds
        row(
            "`verify`, 10,000 fixtures",
            f"{both(ours)}: {ratio:.2f}× `run --outputs`",
            "at most 1.5×",
            ratio <= 1.5,
        )

    def scale(self) -> None:
        ours = self.fresh_run(10 * LARGE, *OUTPUTS)
        ratio = ours.seconds / self.fresh_run(LARGE, *OUTPUTS).seconds
        row(
            "`run --outputs`, 100,000 fixtures",
            f"{both(ours)}: {ratio:.1f}× the time of 10,000",
            "at most 12×, under 1 GB",
            ratio <= 12 and ours.megabytes < 1024,
        )

    def traces(self) -> None:
        found = []
        for count in (LARGE, 100 * LARGE):
            with (path := self._scratch / "traces.jsonl").open("w") as file:
                file.writelines(json.dumps(ticket(number)) + "\n" for number in range(count))
            found.append(measure(self.project(10), "goldentool", "traces", "check", "triage", path))
            assert f"{count} passed" in found[-1].output
        few, many = found
        row(
            "`traces check`, 1,000,000 traces",
            f"{both(many)}; {few.megabytes:.0f} MB at 10,000",
            "flat memory",
            many.megabytes <= 1.2 * few.megabytes,
        )

    def live(self) -> None:
        root = new_repository(self._scratch / "live")
        (root / "cases.jsonl").write_text(
            "".join(json.dumps({"id": f"c{n}", "input": n, "output": "ok"}) + "\n" for n in range(200))
        )
        (root / "app.py").write_text(_CALLER)
        with _SlowServer(("127.0.0.1", 0), _SlowModel) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            env = {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1"}
            for name, target in (("prompt", ("--model", "slow-1")), ("Python", ("--python", "app:handle"))):
                measure(root, "goldentool", "new", name, *target)
                measure(root, "goldentool", "import", name, "cases.jsonl", "-m", "Approved.")
                ours = measure(root, "goldentool", "run", name, "--live", "--jobs", 50, env=env)
                assert "200 live calls" in ours.output
                row(
                    f"200 live calls of 1 s, `--jobs 50`, {name} target",
                    f"{ours.seconds:.2f} s",
                    "under 8 s",
                    ours.seconds < 8,
                )
            server.shutdown()


_CALLER = """\
import json, os, urllib.request

def handle(number):
    messages = [{"role": "user", "content": str(number)}]
    body = json.dumps({"model": "slow-1", "messages": messages}).encode()
    reply = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
    return json.load(reply)["choices"][0]["message"]["content"]
"""


class _SlowServer(ThreadingHTTPServer):
    request_queue_size = 256


class _SlowModel(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        time.sleep(1)
        body = json.dumps(
            {"choices": [{"message": {"role": "assistant", "content": "ok"}, "finish_reason": "stop"}]}
        ).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    names = ["peers", "hooks", "verify", "scale", "traces", "live"]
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
