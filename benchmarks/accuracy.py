"""False alarms and faults caught, on public data: python -m benchmarks.accuracy DATA_FOLDER"""

import argparse
from pathlib import Path

from benchmarks import learning, meaning
from goldentool.providers.entailment import DEFAULT

PARTS = ("learning", "strength", "meaning")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cli", action="store_true", help="learn through import --learn, the hooks and run")
    parser.add_argument("--model", default=DEFAULT, help="for `meaning`")
    options = parser.parse_args()
    tables = {
        "learning": learning.table(options.data, options.cli),
        "strength": learning.strength_table(options.data),
        "meaning": meaning.table(options.data, options.model),
    }
    for part in options.only:
        print(f"\n# {part}\n")
        for line in tables[part]:
            print(line, flush=True)


if __name__ == "__main__":
    main()
