from hypothesis import strategies as st

_PIECES = [
    *" \n\t\r#:-'\"[]{},!&*|>%@`?\\_.",
    "a",
    "e",
    "1",
    "0",
    "0x",
    "no",
    "null",
    "<<",
    "---",
    "é",
    "\x85",
]
texts = st.one_of(st.text(max_size=12), st.lists(st.sampled_from(_PIECES), max_size=6).map("".join))
scalars = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False, allow_infinity=False), texts
)
keys = st.one_of(st.sampled_from("abc"), texts)
json_values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=10,
)
objects = st.dictionaries(st.sampled_from("abc"), json_values, max_size=3)
