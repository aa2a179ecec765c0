import rfc8785
from hypothesis import given, settings

from goldentool.core import digest
from goldentool.core.values import nodes
from tests.strategies import json_values


def test_the_canonical_form_is_that_of_the_test_vectors():
    value = {"b": [1.0, 1e21, 1e-7, -0.0, 2**64], "\U0001f600": "\n\x1f\x7fé", "\ufb33": None, "a": True}
    assert digest.canonical(value) == (
        '{"a":true,"b":[1,1e+21,1e-7,0,18446744073709551616],"\U0001f600":"\\n\\u001f\x7fé","\ufb33":null}'
    )


def test_digests_are_those_of_the_test_vectors():
    fixture = digest.of_value({"input": "hi", "expect": {"output": 1}})
    assert fixture == "sha256:87877d314beed354054a5f08f016335ac655a3ecb7019cf88667775ec907f3ac"
    assert digest.of_manifest({"fixtures/a.yaml": fixture}) == (
        "sha256:74662f10d694cd245a1ffb33df28dd58edac6b8c6f326118aaf2e551fe0eca67"
    )
    assert (
        digest.salted(b"a", b"bc")
        == "salted-sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    )


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(json_values)
def test_it_agrees_with_the_reference_library_wherever_that_can_go(value):
    if all(type(node) is not int or abs(node) < 2**53 for _, node in nodes(value)):
        assert digest.canonical(value).encode() == rfc8785.dumps(value)
