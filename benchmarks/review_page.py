"""Times `review --web` on 1,000 failures: python -m benchmarks.review_page"""

import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.report_page import answer
from tests.checkout import RULESET, Checkout, isolated_environment
from tests.chromium import Chromium, find_chromium

FAILURES = 1000
DRAWN = "lastTurn.then(() => document.body.offsetHeight)"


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
    def timed(name, action, *args):
        started = time.monotonic()
        result = action(*args)
        times.setdefault(name, []).append((time.monotonic() - started) * 1000)
        return result

    def press(*keys):
        browser.press(*keys)
        browser.evaluate(DRAWN)

    argv, pipes = ["goldentool", "review", "--web", "-m", "new amounts"], {"stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        argv, cwd=checkout.root, env=checkout.env, stdout=subprocess.PIPE, **pipes
    ) as server:
        try:
            link = timed("start", server.stdout.readline).decode().strip()
            timed("load", lambda: (browser.open(link), press()))
            for _ in range(20):
                for name, key in (("move", "j"), ("accept one", "a"), ("undo one", "u")):
                    timed(name, press, key)
            press("/")
            for key in "order 77":
                timed("a letter of a search", press, key)
            press("Escape", "g")
            timed("relax all", press, "l", "1")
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
        print(f"{name}: median {median(spent):.0f} ms, most {max(spent):.0f} ms")


if __name__ == "__main__":
    main()
