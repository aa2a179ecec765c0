import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldentool.calibration.pairs import read_pairs
from goldentool.calibration.rates import LabelledPair, Rates, best_cut, digest_of, split
from goldentool.core.errors import BadFile

ROWS = [
    {"approved": "a, b", "actual": "b, a", "acceptable": True},
    {"a": "a, b", "b": "é", "same_meaning": False},
]


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_pairs(str(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.jsonl", "\ufeff\r\n" + "\r\n\r\n".join(map(json.dumps, ROWS))),
        ("p.json", json.dumps(ROWS, indent=2)),
        ("p.csv", 'approved,actual,acceptable\n"a, b","b, a",true\n"a, b",é,false\n'),
        ("p.csv", "\ufeffOur pairs\r\n\r\nA;B;Same meaning;Note\r\na, b;b, a;TRUE;\r\na, b;é;No;x\r\n"),
    ],
)
def test_every_form_gives_the_same_pairs(tmp_path, name, text):
    assert [pair[1:4] for pair in read(tmp_path, name, text)] == [
        ("a, b", "b, a", True),
        ("a, b", "é", False),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "it is empty"),
        ("[]", "it has none"),
        ("a,b,same_meaning\nx,y,true\n", "all are acceptable"),
        ("a,b,same_meaning\nx,y,true\nx,z,\n", 'p:3: same_meaning is true or false, not ""'),
        ('{"a": "x", "b": "y"}', "p:1: a pair has approved"),
        ('{"a": "x", "b": null, "same_meaning": true}', "b is text, not null"),
        (b"a,b,same_meaning\n\xe9,y,true\n", "p:2: not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(BadFile, match=cause):
        read(tmp_path, "p", text)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(
        st.builds(
            LabelledPair, st.just(1), st.sampled_from("abcdefg"), st.just("x"), st.booleans(), st.none()
        )
    )
)
def test_a_split_keeps_an_approved_text_on_one_side_in_any_order(pairs):
    halves = split(pairs)
    assert not {pair.approved for pair in halves[0]} & {pair.approved for pair in halves[1]}
    assert digest_of(halves[0] + halves[1]) == digest_of(pairs)
    assert list(map(digest_of, split(pairs[::-1]))) == list(map(digest_of, halves))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(*[st.lists(st.integers(0, 9), min_size=1, max_size=8)] * 2)
def test_no_cut_between_the_scores_does_better(good, bad):
    scored = [
        (LabelledPair(1, "", "", kind), n / 10) for kind, group in ((True, good), (False, bad)) for n in group
    ]

    def cost(cut):
        return sum(rate.value for rate in Rates.of((pair, score >= cut) for pair, score in scored))

    assert all(cost(best_cut(scored)) <= cost(n / 10) + 1e-9 for n in sorted({*good, *bad})[1:])


def test_no_verdict_is_wrong_for_both_kinds():
    assert Rates.of((LabelledPair(1, "", "", kind), None) for kind in (True, False)) == ((1, 1), (1, 1))
