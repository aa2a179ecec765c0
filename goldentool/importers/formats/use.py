"""A plug-in's input format."""

from collections.abc import Iterator

from goldentool.core.outcome import Trace, made_by_plugin
from goldentool.core.plugins import Plugin, blaming
from goldentool.core.registry import IMPORTERS
from goldentool.importers.importer import Importer


class PluginImporter(Plugin, Importer, frozen=True):
    def loaded(self) -> Importer:
        return self.load(IMPORTERS, Importer)

    def recognises(self, head: str) -> bool:
        importer = self.loaded()
        with blaming(self.use):
            return bool(importer.recognises(head))

    def read(self, lines: Iterator[str], path: str) -> Iterator[Trace]:
        importer = self.loaded()
        with blaming(self.use):
            yield from (made_by_plugin(trace, Trace) for trace in importer.read(lines, path))
