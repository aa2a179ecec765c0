"""From approved draws to the strictest rules that they all pass. docs/learning.md has the method."""

from goldentool.checks.learning.learner import learn
from goldentool.checks.learning.proposal import Approved, Choice, Decision, Draw, Evidence, Proposal
from goldentool.checks.learning.rulebook import with_rules
from goldentool.checks.learning.steadiness import FieldStability, Stability, ToolStability, stability

__all__ = [
    "Approved",
    "Choice",
    "Decision",
    "Draw",
    "Evidence",
    "FieldStability",
    "Proposal",
    "Stability",
    "ToolStability",
    "learn",
    "stability",
    "with_rules",
]
