import copy
import random
import subprocess
import sys

import pytest
from msgspec import UNSET

from goldentool.core.differences import structural_edits
from goldentool.core.values import equal
from goldentool.diff.values import aligned_edits

SCALARS = [None, True, False, 0, 1, 1.0, 1.5, 2**70, "", "a", "b", "1", "two\nlines"]
KEYS = ["a", "b", "c", "__private", "0", 'it\'s "so"', "x.y", ""]


def random_value(rng, depth=3):
    kind = rng.choice(["scalar", "list", "object"]) if depth else "scalar"
    if kind == "list":
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(5))]
    if kind == "object":
        return {key: random_value(rng, depth - 1) for key in rng.sample(KEYS, rng.randrange(5))}
    return rng.choice(SCALARS)


def mutated(rng, value, resize=True):
    if isinstance(value, dict):
        added = {rng.choice(KEYS): rng.choice(SCALARS)} if rng.random() < 0.3 else {}
        return added | {key: mutated(rng, item, resize) for key, item in value.items() if rng.random() < 0.9}
    if isinstance(value, list):
        items = [mutated(rng, item, resize) for item in value if not resize or rng.random() < 0.85]
        while resize and rng.random() < 0.3:
            items.insert(rng.randint(0, len(items)), random_value(rng, 2))
        return items
    return rng.choice(SCALARS) if rng.random() < 0.2 else value


def holds(value, location, wanted):
    for step in location:
        value = value[step]
    return equal(value, wanted)


def found(old, new):
    return [(edit.path, edit.old, edit.new) for edit in aligned_edits(old, new)]


def test_applying_the_differences_gives_the_new_value():
    rng, applied = random.Random(1), 0
    for _ in range(500):
        old = {"root": random_value(rng)}
        new, result = {"root": mutated(rng, old["root"], resize=False)}, copy.deepcopy(old)
        edits = aligned_edits(old, new)
        # An item that came or went shifts the indexes after it.
        if any(isinstance(e.location[-1], int) and UNSET in (e.old, e.new) for e in edits):
            continue
        for (*parents, last), was, now in edits:
            holder = result
            for step in parents:
                holder = holder[step]
            assert was is UNSET or equal(holder[last], was)
            if now is UNSET:
                del holder[last]
            else:
                holder[last] = now
        assert equal(result, new)
        applied += bool(edits)
    assert applied > 200


def test_each_new_value_is_at_its_path_and_only_equal_values_have_no_difference():
    rng = random.Random(2)
    for _ in range(500):
        old = random_value(rng)
        new = mutated(rng, old)
        edits = aligned_edits(old, new)
        assert bool(edits) == bool(structural_edits(old, new)) == (not equal(old, new))
        assert not any(equal(edit.old, edit.new) for edit in edits)
        assert all(holds(new, edit.location, edit.new) for edit in edits if edit.new is not UNSET)


@pytest.mark.parametrize("differences", [aligned_edits, structural_edits])
def test_values_are_compared_as_json(differences):
    old, new = {"n": 1, "flags": [1], "__meta": "a"}, {"n": 1.0, "flags": [True], "__meta": "b"}
    assert [edit.path for edit in differences(old, new)] == ["$.flags[0]", "$.__meta"]


def test_objects_that_share_no_key_differ_key_by_key_in_the_order_of_the_document():
    assert found({"b": 1, "a": 2}, {"d": 3, "c": 4}) == [
        ("$.b", 1, UNSET),
        ("$.a", 2, UNSET),
        ("$.d", UNSET, 3),
        ("$.c", UNSET, 4),
    ]


def test_a_row_inserted_in_a_long_list_is_one_difference():
    rows = [{"id": number} for number in range(20_000)]
    assert found(rows, [*rows[:7], {"id": -1}, *rows[7:]]) == [("$[7]", UNSET, {"id": -1})]


def test_equal_values_do_not_load_deepdiff():
    code = (
        "import sys; from goldentool.diff.values import aligned_edits as edits; "
        "print(edits({'a': [1]}, {'a': [1.0]}), 'deepdiff' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[] False\n"
