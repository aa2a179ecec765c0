"""Runs in JSON, one a line."""

from goldentool.importers.formats.json import JsonRuns


class JsonLines(JsonRuns, frozen=True):
    endings = (".jsonl", ".ndjson")
