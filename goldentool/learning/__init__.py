"""From approved draws to the strictest rules that they all pass. docs/learning.md has the method."""

from goldentool.learning.learner import learn
from goldentool.learning.proposal import Approved, Choice, Disagreement, Draw, Grounds, Proposal
from goldentool.learning.rulebook import with_rules
from goldentool.learning.steadiness import FieldStability, Stability, ToolStability, stability

__all__ = [
    "Approved",
    "Choice",
    "Disagreement",
    "Draw",
    "FieldStability",
    "Grounds",
    "Proposal",
    "Stability",
    "ToolStability",
    "learn",
    "stability",
    "with_rules",
]
