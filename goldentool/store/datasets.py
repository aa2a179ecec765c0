"""Datasets: reference data that a target reads, in versions that never change."""

from goldentool.core import digest, layout
from goldentool.core.errors import BadFile, GoldenError
from goldentool.core.fixture import Dataset
from goldentool.core.names import require_pin
from goldentool.core.values import Json
from goldentool.store.suite import Suite
from goldentool.store.yaml.reading import parse_file

EXTENSIONS = (".json", ".yaml", ".yml", ".csv")


def parse_dataset(data: bytes, path: str) -> Json:
    if path.lower().endswith(".csv"):
        from goldentool.store.table import read_table

        return read_table(data, path)
    if not path.lower().endswith(EXTENSIONS):
        raise BadFile(path, "a dataset is a .csv, .json or .yaml file")
    return parse_file(data, path)


class Datasets:
    """A pin's digest is of the data as the target gets it, so the file's layout does not matter."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._versions: dict[str, tuple[str, Json, str]] = {}

    def path_of(self, pin: str) -> str | None:
        stem = f"{layout.DATASETS}/{pin.replace('@', '/', 1)}"
        found = [stem + end for end in EXTENSIONS if self._suite.has(stem + end)]
        if len(found) > 1:
            raise BadFile(found[1], f"is the same version as {found[0]}")
        return found[0] if found else None

    def _version(self, pin: str) -> tuple[str, Json, str]:
        if pin not in self._versions:
            path = self.path_of(pin)
            if path is None:
                advice = "see: goldentool dataset add"
                raise GoldenError(f"there is no dataset {pin} in {layout.DATASETS}/; {advice}")
            data = parse_dataset(self._suite.read(path), path)
            self._versions[pin] = path, data, digest.of_value(data)
        return self._versions[pin]

    def pin(self, pin: str) -> Dataset:
        require_pin(pin)
        return Dataset(pin, self._version(pin)[2])

    def data(self, dataset: Dataset) -> Json:
        if dataset.pin is None:
            return dataset.inline
        path, data, actual = self._version(dataset.pin)
        if actual != dataset.digest:
            raise BadFile(path, f"was altered: {dataset.pin} is pinned as {dataset.digest}, but is {actual}")
        return data
