"""Times `review --web` on 1,000 failures, on Linux: python -m benchmarks.review_page"""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean

from benchmarks.report_page import answer
from tests.checkout import RULESET, Checkout, isolated_environment
from tests.chromium import Chromium, find_chromium

FAILURES = 1000
DRAWN = "lastTurn.then(() => new Promise(requestAnimationFrame))"


def failing_checkout(folder):
    checkout = Checkout(folder / "repo", isolated_environment(folder / "home"))
    checkout.write(RULESET, "version: 1\n")
    checkout.git("init", "-q")
    checkout("init", "--no-hooks")
    checkout.lines(
        "cases.jsonl", *({"id": f"f{n}", "input": n, "output": answer(n)} for n in range(FAILURES))
    )
    checkout("import", "triage", "cases.jsonl", "-m", "cases")
    rows = ({"id": f"f{n}", "output": answer(n, "35.80")} for n in range(FAILURES))
    checkout("run", "--outputs", checkout.lines("outputs.jsonl", *rows), code=1)
    return checkout


def measure(checkout, browser, times):
    def clocks():
        """The wall's, and the CPU's for the page's main thread and for the server with its children."""
        page = {m["name"]: m["value"] for m in browser.send("Performance.getMetrics")["metrics"]}
        ticks = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        return time.monotonic(), page["TaskDuration"], sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def timed(name, action, *args):
        before = clocks()
        action(*args)
        times.setdefault(name, []).append([now - then for now, then in zip(clocks(), before, strict=True)])

    def press(*keys):
        browser.press(*keys)
        browser.evaluate(DRAWN)

    def start():
        browser.open(server.stdout.readline().decode().strip())
        press()

    browser.send("Performance.enable", timeDomain="threadTicks")
    argv = ["goldentool", "review", "--web", "-m", "new amounts"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(argv, cwd=checkout.root, env=checkout.env, **pipes) as server:
        try:
            timed("start and load", start)
            for _ in range(20):
                for name, key in (("move", "j"), ("accept one", "a"), ("undo one", "u")):
                    timed(name, press, key)
            press("/")
            for key in "order 77":
                timed("a letter of a search", press, key)
            press("Escape", "g")
            timed("relax all", press, "l", "1")
            assert browser.texts("#said")[0].startswith(f"{FAILURES} fixtures relaxed")
            timed("undo all", press, "u")
            timed("accept all", press, "a")
            press("q")
            timed("write all", press, "Enter")
            assert browser.texts("#ending h1") == [f"{FAILURES} fixtures written"]
        finally:
            server.terminate()


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        checkout, times = failing_checkout(Path(folder)), {}
        browser = Chromium(find_chromium(), Path(folder, "profile"))
        measure(checkout, browser, times)
        browser.close()
    for name, spent in times.items():
        wall, page, server = (mean(column) * 1000 for column in zip(*spent, strict=True))
        print(f"{name}: {wall:.0f} ms; CPU in the page {page:.0f} ms, in the server {server:.0f} ms")


if __name__ == "__main__":
    main()
