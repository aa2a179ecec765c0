"""A batch with failures of several causes."""

from tests.checkout import ANSWER

APPROVED = ANSWER | {"cost": 10}
REWORDED = APPROVED | {"summary": "Order 4471 was charged twice"}
# In the order of their names, which is that of their positions in a review.
RUNS = {
    "a-reworded": {"output": REWORDED},
    "b-reworded": {"output": REWORDED},
    "c-wrong-order": {"output": APPROVED | {"summary": "Duplicate charge on order 9999"}},
    "d-dearer": {"output": APPROVED | {"cost": 11, "next_action": "reply"}},
    "e-dearer": {"output": APPROVED | {"cost": 13, "next_action": "reply"}},
    "f-crash": {"error": "the target exited with 1"},
}


def path_of(name):
    return f"golden/rulesets/triage/fixtures/{name}.yaml"


def rationales(checkout):
    edits = (entry for entry in checkout.entries("triage") if entry["action"] == "edit")
    return {entry["subject"].removeprefix("triage/"): entry["rationale"] for entry in edits}
