"""The guard over random histories: python -m benchmarks.histories [COUNT] [--first SEED] [--cpu-seconds N]"""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.audit.teamwork import Teamwork, set_up
from tests.checkout import Checkout, isolated_environment

STEPS = 3


def cpu_seconds():
    return sum(os.times()[:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=10_000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--cpu-seconds", type=float, default=float("inf"), help="stop once these are spent")
    options = parser.parse_args()
    drawn, played, failed = Counter(), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        start = Checkout(Path(folder, "start"), isolated_environment(Path(folder, "home")))
        start.root.mkdir()
        start.git("init", "-q", "--template=")
        set_up(start)
        while played < options.count and cpu_seconds() < options.cpu_seconds:
            repo = Checkout(shutil.copytree(start.root, Path(folder, "repo")), start.env)
            repo.git("update-index", "-q", "--refresh")
            history = Teamwork(repo, options.first + played)
            try:
                history.play(STEPS)
            except AssertionError as error:
                failed += 1
                print(f"seed {history.seed} failed: {error}\n", file=sys.stderr, flush=True)
            drawn += history.drawn
            played += 1
            shutil.rmtree(repo.root)
    for step, times in sorted(drawn.items()):
        print(f"{times:7}  {step}")
    print(f"{played} histories from seed {options.first}, {failed} failed, {cpu_seconds():.0f} CPU seconds")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
