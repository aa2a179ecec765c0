"""Times the HTML report of 10,000 fixtures: python -m benchmarks.report_page"""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.checkout import RULESET, Checkout, isolated_environment
from tests.chromium import Chromium, find_chromium

FIXTURES = 10_000
LOAD = "performance.getEntriesByType('navigation')[0].loadEventEnd"
FILTER = """{
  const field = document.getElementById(%r), start = performance.now();
  field.value = %r;
  field.dispatchEvent(new Event('input', {bubbles: true}));
  document.body.offsetHeight;
  const spent = performance.now() - start;
  field.form.reset();
  spent
}"""


def answer(number, amount="38.50"):
    return {"summary": f"Customer was charged GBP {amount} twice for order {number} and wants a refund."}


def write_report(folder):
    checkout = Checkout(folder / "repo", isolated_environment(folder / "home"))
    checkout.write(RULESET, "version: 1\n")
    checkout.git("init", "-q")
    checkout("init", "--no-hooks")
    for n in range(FIXTURES):
        value = {"tags": [f"tag{n % 7}"], "input": n, "expect": {"output": answer(n)}}
        checkout.write(f"golden/rulesets/triage/fixtures/f{n}.yaml", json.dumps(value))
    for failing in (10, 5):
        rows = (
            {"id": f"f{n}", "output": answer(n, "38.50" if n % failing else "35.80")} for n in range(FIXTURES)
        )
        checkout("run", "--outputs", checkout.lines("outputs.jsonl", *rows), code=1)
    started = time.monotonic()
    checkout("report", "--compare", "-o", folder / "report.html")
    print(f"report --compare: {time.monotonic() - started:.1f} s")
    return folder / "report.html"


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = write_report(Path(folder))
        print(f"size: {file.stat().st_size / 1e6:.1f} MB")
        browser, times = Chromium(find_chromium(), Path(folder, "profile")), {}
        for _ in range(5):
            browser.open(file.as_uri())
            times.setdefault("load", []).append(browser.evaluate(LOAD))
            for field in (
                ("text", "order 77"),
                ("severity", "major"),
                ("technique", "exact"),
                ("tag", "tag3"),
            ):
                times.setdefault(f"filter by {field[0]}", []).append(browser.evaluate(FILTER % field))
        browser.close()
    for name, spent in times.items():
        print(f"{name}: median {median(spent):.0f} ms, most {max(spent):.0f} ms")


if __name__ == "__main__":
    main()
