"""Strategies that damage a valid sample."""

import copy
import json
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from goldentool.core.values import nodes

fuzz = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("GOLDENTOOL_FUZZ_EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)

_ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    10**400,
    "",
    "x",
    "{",
    "[1]",
    [],
    [None],
    [[]],
    [{}],
    {},
    {"type": []},
    {"a": 1},
]
_BYTES = [
    b"",
    b"\0",
    b"\xff",
    b"\r",
    b"\n",
    b"\n\n",
    b'"',
    b",",
    b";",
    b"[",
    b"{",
    b"}",
    b"\\ud800",
    b"9" * 5000,
]


@st.composite
def damaged_values(draw, samples):
    """One of the samples (each a list), with nodes removed, replaced, or copied from elsewhere in it."""
    value = json.loads(json.dumps(draw(st.sampled_from(samples))))
    for _ in range(draw(st.integers(1, 3))):
        found = list(nodes(value))[1:]
        if not found:
            break
        places = st.integers(0, len(found) - 1).map(found.__getitem__)
        *above, last = draw(places)[0]
        holder = value
        for step in above:
            holder = holder[step]
        if draw(st.integers(0, 3)):
            holder[last] = copy.deepcopy(draw(st.sampled_from(_ODD) | places.map(lambda pair: pair[1])))
        else:
            del holder[last]
    return value


@st.composite
def damaged_bytes(draw, samples):
    data = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data = (
            data[:at] + draw(st.sampled_from(_BYTES)) + data[at + draw(st.sampled_from([0, 1, 9, 10**6])) :]
        )
    return data
