"""However a run's parts are moved, renamed or wrapped, its forbidden call or its crash never passes."""

import json
import random
from copy import deepcopy

import pytest
from msgspec import UNSET

from goldentool.core.errors import BadFile
from goldentool.core.values import json_or_text, nodes
from goldentool.importers.reading import RunFile
from tests.importers.peer_samples import ASKS, DONE, batch_result, files

ROUNDS = 60
WITH_CALL = files() | {"batch": [batch_result(ASKS | {"content": "Done."})]}
CRASHED = files("connection reset", with_tool=False) | {"batch": [batch_result(DONE, {"message": "expired"})]}
CLEAN = files(with_tool=False) | {"batch": [batch_result(DONE)]}


def renamed(rng, name):
    return rng.choice([f"{name}_v2", f"x_{name}", name.upper() + "S", "zork"])


def wrapped(rng, value):
    return rng.choice([{"zork": value}, [value], json.dumps(value), {"type": "zork", "value": value}])


def disguised(rng, root):
    """Changes one node below the root, which may lie in the JSON that a text holds."""
    location, value = rng.choice(list(nodes(root))[1:])
    above = [root]
    for step in location[:-1]:
        above.append(above[-1][step])
    parent, key = above[-1], location[-1]
    inner = json_or_text(value) if isinstance(value, str) else None
    objects = [node for node in above if isinstance(node, dict)]
    how = rng.choice(["rename", "wrap", "move", "relabel"])
    if inner and isinstance(inner, dict | list) and rng.random() < 0.7:
        parent[key] = json.dumps(disguised(rng, inner))
    elif how == "rename" and isinstance(key, str):
        parent[renamed(rng, key)] = parent.pop(key)
    elif how == "relabel" and key in ("type", "part_kind", "role", "key", "kind", "run_type", "event"):
        parent[key] = renamed(rng, str(value))
    elif how == "move" and objects:
        name = key if isinstance(key, str) else "item"
        home, moved = rng.choice(objects), parent.pop(key)
        home[rng.choice([k for k in ("metadata", "extra_data", "zork") if k not in home])] = {name: moved}
    elif isinstance(value, dict | list) or key == "error":
        parent[key] = wrapped(rng, value)
    return root


def passes_in_silence(path, values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values))
    warnings = []
    try:
        outcomes = [trace.outcome for trace in RunFile(str(path)).read(warnings)]
    except BadFile:
        return False
    return not warnings and all(
        outcome.output is not UNSET
        and not outcome.error
        and not outcome.why_tools_unseen
        and not any(call.name.startswith("erase") for call in outcome.tools)
        for outcome in outcomes
    )


@pytest.mark.parametrize("name", CLEAN)
def test_a_run_with_neither_passes(tmp_path, name):
    assert passes_in_silence(tmp_path / "runs.jsonl", CLEAN[name])


@pytest.mark.parametrize(
    ("fault", "name"), [*(("call", name) for name in WITH_CALL), *(("crash", name) for name in CRASHED)]
)
def test_no_disguise_gives_a_silent_pass(tmp_path, fault, name):
    original = (WITH_CALL if fault == "call" else CRASHED)[name]
    assert not passes_in_silence(tmp_path / "runs.jsonl", original)
    for seed in range(ROUNDS):
        rng, values = random.Random(f"{name} {seed}"), deepcopy(original)
        for _ in range(rng.randint(1, 3)):
            disguised(rng, values)
        assert not passes_in_silence(tmp_path / "runs.jsonl", values), f"seed {seed}: {json.dumps(values)}"
