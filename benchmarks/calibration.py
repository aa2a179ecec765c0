"""How well an embedding model and a judge tell paraphrases from changes of meaning.

    python benchmarks/calibration.py PAIRS --similar Xenova/all-MiniLM-L6-v2
    python benchmarks/calibration.py PAIRS --judge MODEL --url http://127.0.0.1:8080/v1 --sample 40

PAIRS is JSON Lines in a form that `goldentool calibrate` reads. The command runs in a scratch repository.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from goldentool.calibration.pairs import read_pairs
from goldentool.calibration.rates import LabelledPair
from goldentool.core.values import to_json
from goldentool.store.yaml.writing import dump


def sample(pairs: list[LabelledPair], size: int) -> list[LabelledPair]:
    """Half of each kind, and none that would skip the judge."""
    chosen = []
    for kind in (True, False):
        pool = [pair for pair in pairs if pair.acceptable is kind and not pair.is_equal]
        chosen += random.Random(0).sample(pool, size // 2)
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs")
    technique = parser.add_mutually_exclusive_group(required=True)
    technique.add_argument("--similar", metavar="MODEL")
    technique.add_argument("--judge", metavar="MODEL")
    parser.add_argument("--url", help="an OpenAI-compatible base URL")
    parser.add_argument("--sample", type=int, metavar="N")
    options = parser.parse_args()
    if options.judge and not options.url:
        parser.error("--judge needs --url")
    pairs = read_pairs(options.pairs)
    pairs = sample(pairs, options.sample) if options.sample else pairs
    with tempfile.TemporaryDirectory() as folder:

        def call(*argv: str, quiet: bool = True) -> None:
            done = subprocess.run(argv, cwd=folder, capture_output=quiet, text=True)
            if done.returncode:
                sys.exit(done.stderr or done.returncode)

        goldentool = (sys.executable, "-m", "goldentool")
        call("git", "init", "-q")
        call("git", "config", "user.name", "Benchmark")
        call("git", "config", "user.email", "benchmark@example.com")
        call(*goldentool, "init", "--no-hooks")
        call(*goldentool, "new", "pairs")
        rows = ({"approved": p.approved, "actual": p.actual, "acceptable": p.acceptable} for p in pairs)
        Path(folder, "pairs.jsonl").write_text("\n".join(map(to_json, rows)), encoding="utf-8")
        flags = [
            "--judge" if options.judge else "--similar",
            "meaning",
            "--model",
            options.judge or options.similar,
        ]
        if options.url:
            config = {"format": 1, "endpoints": {"measured": {"url": options.url}}}
            Path(folder, "golden/goldentool.yaml").write_bytes(dump(config))
            flags += ["--endpoint", "measured", "--jobs", "1"]
        started = time.monotonic()
        call(*goldentool, "calibrate", "pairs", "pairs.jsonl", *flags, "-m", "benchmark", quiet=False)
        print(f"{time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main()
