"""What `import --dry-run` shows."""

from typing import NamedTuple

from goldentool.core.plain import clipped, count, safe, some_of
from goldentool.core.values import Json, map_text
from goldentool.store.yaml.writing import yaml_text

SHOWN = 3


class ImportPreview(NamedTuple):
    """`first` has the first fixtures, by their labels and lines. `refusal` is what would stop the import."""

    format: str
    runs: int
    fixtures: int
    first: list[tuple[str, int, dict[str, Json]]]
    unknown: list[str]
    passed_over: list[str]
    warnings: list[str]
    refusal: Exception | None


def preview_text(preview: ImportPreview) -> str:
    counts = f"{count(preview.runs, 'run')}, for {count(preview.fixtures, 'fixture')}"
    lines = [f"Read as {preview.format}: {counts}{', before it stopped' if preview.refusal else ''}.", ""]
    for label, line, value in preview.first:
        lines += [
            f"# {label}, from line {line}",
            yaml_text(map_text(value, lambda text: clipped(text, 400))).rstrip(),
            "",
        ]
    if preview.fixtures > len(preview.first):
        lines += [f"and {preview.fixtures - len(preview.first)} more", ""]
    for heading, names in (("not understood", preview.unknown), ("of no use here", preview.passed_over)):
        lines += [f"Left out, {heading}: {some_of(sorted(names), 60)}"] if names else []
    return safe("\n".join([*lines, "Nothing was written."]))
