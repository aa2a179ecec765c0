import random

import pytest

from goldentool.compare.text.sentences import Passages, around_the_edit, sentences


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("It shipped. It came late!  Why?", ["It shipped.", "It came late!", "Why?"]),
        ("Dr. J. Byron paid $3.50 to Acme Ltd. Monday.", ["Dr. J. Byron paid $3.50 to Acme Ltd. Monday."]),
        ('He said "No." She left.', ['He said "No."', "She left."]),
        ("A line that was\r\nwrapped.\r\n\r\n---\r\nMore", ["A line that was wrapped.", "More"]),
        ("已发货。明天到。", ["已发货。", "明天到。"]),
        (
            "**Paid:**\n1. tea\n2. jam\n\n## Owed\n- 2**3\nBye",
            ["Paid: tea", "Paid: jam", "Owed: 2**3", "Bye"],
        ),
        (" \n", []),
    ],
)
def test_sentences(text, parts):
    assert sentences(text) == parts


@pytest.mark.parametrize("joint", ["", " ", ", "])
def test_an_endless_sentence_comes_in_pieces_with_nothing_lost(joint):
    rng = random.Random(1)
    text = joint.join(rng.choice(["tea", "货物", "marmalade"]) for _ in range(3000))
    pieces = sentences(text)
    assert max(len(piece.encode()) for piece in pieces) < 1000
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")


def test_a_passage_of_a_long_text_has_the_sentence_that_is_meant():
    parts = [*(f"The parcel in bay {n} is on its shelf." for n in range(500)), "The piano is lost."]
    passage = Passages(parts).about("The piano was found.")
    assert passage.endswith("The piano is lost.") and len(passage) < 1300


def test_a_twin_has_most_of_the_words_and_few_others():
    parts = Passages(["The lamp was sent.", "The desk was kept, as it is too big for the van."])
    assert parts.twin("The lamp was lost.") == "The lamp was sent."
    assert parts.twin("The desk was kept.") is None


@pytest.mark.parametrize(
    ("one", "other", "parts"),
    [
        ("a b c d e f X g h i j k", "a b c d e f Y g h i j k", ("c d e f X g h i j", "c d e f Y g h i j")),
        ("X a b c d e Y", "a b c d e", ("X a b c d e Y", "a b c d e")),
        ("a a a a a a", "a a a a a a a", ("a a a a", "a a a a a")),
    ],
)
def test_only_what_both_sentences_have_is_left_out(one, other, parts):
    assert around_the_edit(one, other) == parts
