"""All that a plug-in imports. docs/extending.md shows how each is used."""

from msgspec import UNSET as UNSET

from goldentool.compare.check import Check as Check
from goldentool.compare.check import Violation as Violation
from goldentool.compare.evidence import Evidence as Evidence
from goldentool.compare.rule import Difference as Difference
from goldentool.compare.rule import Pair as Pair
from goldentool.compare.rule import Rule as Rule
from goldentool.core.errors import BadFile as BadFile
from goldentool.core.errors import NoVerdict as NoVerdict
from goldentool.core.outcome import Outcome as Outcome
from goldentool.core.outcome import ToolCall as ToolCall
from goldentool.core.outcome import Trace as Trace
from goldentool.importers.importer import Importer as Importer
from goldentool.targets.target import Site as Site
from goldentool.targets.target import Target as Target
from goldentool.targets.target import TargetCall as TargetCall
