import json

import pytest

from goldentool.compare.rule import Pair
from goldentool.compare.rules.meaning import Meaning
from goldentool.compare.rules.prose import Prose
from goldentool.compare.text.names import renamings
from goldentool.core.errors import NoVerdict
from goldentool.diff.weakening.rules import is_looser
from goldentool.providers import entailment
from tests.lab import HOME
from tests.learning.test_learner import Learned, approve

SHIPPED = "Order 4471 was shipped."
FILLER = " ".join(f"Parcel {n} is waiting on its shelf in the depot." for n in range(100, 400))
ANSWER = {"may_add": True, "question": "$"}


def fault(approved, actual, **options):
    rule = Meaning(**options)
    threshold = rule.threshold_for(approved)
    score, found = rule.support(Pair(approved, actual), None, ".", threshold)
    return found.message if score < threshold else None


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr(entailment, "infer", lambda *_: pytest.fail("the model was asked"))


def test_other_words_pass_and_another_meaning_is_quoted(entailment_model):
    assert fault(SHIPPED, "We have shipped order 4471.") is None
    assert fault(SHIPPED, "Order 4471 was cancelled.") == f'contradicted: "{SHIPPED}"'
    longer = f"{SHIPPED} You also get a free gift."
    assert fault(SHIPPED, longer) == 'added: "You also get a free gift."'
    assert fault(longer, SHIPPED, may_add=True) == 'lost: "You also get a free gift."'
    assert fault("We have shipped order 4471.", longer, may_add=True) is None


def test_a_pronoun_is_read_with_the_sentences_that_did_not_change(entailment_model):
    assert fault("Ada paid twice. She was refunded.", "Ada paid twice. Ada was refunded.") is None


@pytest.mark.parametrize(
    ("text", "approved", "same", "other"),
    [
        ("The committee met on the usual day and decided to {} the launch.", "postpone", "delay", "cancel"),
        (
            "The flight from the airport is {} to be late in the storm.",
            "likely",
            "expected",
            "certain",
        ),
        (
            "We cannot refund any of the things you bought in {}.",
            "our shop",
            "our store",
            "our big shop",
        ),
    ],
)
def test_one_word_in_a_long_sentence_counts(entailment_model, text, approved, same, other):
    assert fault(text.format(approved), text.format(same)) is None
    assert fault(text.format(approved), text.format(other))


def test_sentences_may_be_joined_and_change_places(entailment_model):
    apart = "The lamp was sent to your home. The desk was kept at the depot."
    assert fault(apart, "The desk was held at the depot. The lamp was shipped to your home.") is None
    assert fault(apart, "The lamp was sent to your home, and the desk was kept at the depot.") is None
    assert fault(apart, "The desk was sent to your home. The lamp was kept at the depot.")


def test_an_item_under_another_title_is_a_change(entailment_model):
    assert fault("Refunded:\n- the lamp\nKept:\n- the desk", "Refunded:\n- the desk\nKept:\n- the lamp")


def test_the_end_of_a_long_text_counts(entailment_model):
    approved = f"{FILLER} The piano was delivered."
    assert fault(approved, f"{FILLER} We delivered the piano.") is None
    assert fault(approved, f"{FILLER} The piano was destroyed.") == 'contradicted: "The piano was delivered."'


def test_an_answer_is_read_with_its_question(entailment_model):
    def answered(actual):
        return Meaning(**ANSWER).support(Pair("Yes.", actual), "Can I return the shoes", ".").score

    assert answered("Of course, you can send them back.") > 0.5 > 0.1 > answered("Sorry, sales are final.")


@pytest.mark.parametrize(
    ("actual", "options", "said"),
    [
        ("Order 4417 was shipped.", {}, f'lost the number 4471: "{SHIPPED}"'),
        (f"{SHIPPED} It costs £5.", {}, 'added the amount £5: "It costs £5."'),
        (" ", {"may_add": True}, f'lost the number 4471: "{SHIPPED}"'),
        (
            f"{SHIPPED} Order 4471 was not shipped.",
            {"may_add": True},
            'contradicted: "Order 4471 was shipped"',
        ),
    ],
)
def test_what_is_plainly_wrong_needs_no_model(no_model, actual, options, said):
    assert fault(SHIPPED, actual, **options).startswith(said)


def test_a_name_with_one_word_changed_is_another(no_model):
    said = "You are on the Gold Family Plan."
    assert fault(said, "You have the Gold Family Deal.") == f'contradicted: "{said}", by "Deal"'


@pytest.mark.parametrize(
    ("old", "new"), [("in Sept", "in September"), ("to Zoë", "to Zoe"), ("to the United States", "to the US")]
)
def test_another_spelling_is_no_other_name(old, new):
    assert not list(renamings([f"It went {old}."], [f"It went {new}."]))


def test_an_empty_text_says_nothing(no_model):
    assert fault("It was shipped.", "---", may_add=True) == 'lost: "It was shipped."'
    assert fault("", "It was shipped.") == 'added: "It was shipped."'


def test_an_english_model_gives_no_verdict_on_another_script():
    with pytest.raises(NoVerdict, match=r"reads English.*mDeBERTa"):
        fault("Заказ отправлен.", "Заказ отменён.")


def test_too_many_changed_sentences_are_refused_and_not_cut_off(no_model):
    with pytest.raises(NoVerdict, match="600 sentences differ"):
        fault(FILLER, FILLER.replace("waiting", "lying"))


def test_a_looser_form_is_a_weakening():
    strict = Meaning()
    for looser in (Meaning(may_add=True), Meaning(threshold=0.01), Meaning(model=entailment.SMALL), Prose()):
        assert is_looser((strict,), (looser,), SHIPPED)
    assert not is_looser((Meaning(may_add=True),), (Meaning(threshold=0.9),), SHIPPED)


def judged(lab, rule, actual, code):
    lab.ruleset(compare={"$.reply": rule})
    lab.fixture("one", {"question": "Where is my order?", "n": 1}, {"reply": SHIPPED})
    lab.checkout.lines("../new.jsonl", {"id": "one", "output": {"reply": actual}})
    return lab.run("--outputs", "../new.jsonl", code=code)["one"]


def test_equal_texts_load_no_model(lab, no_model):
    assert judged(lab, "meaning", SHIPPED, 0)["status"] == "passed"


def test_a_run_needs_no_key_or_recording(lab, entailment_model):
    rule = {"meaning": {"may_add": True, "question": "$.question"}}
    assert judged(lab, rule, "We shipped order 4471 by boat.", 0)["status"] == "passed"
    [finding] = judged(lab, rule, "Order 4471 was cancelled.", 1)["findings"]
    assert (finding["technique"], finding["message"]) == ("meaning", f'contradicted: "{SHIPPED}"')


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"question": "$.ask"}, "$.ask, matches nothing in the input"),
        ({"question": "$.n"}, "is 1, and not text"),
        ({"model": "./nowhere"}, "cannot load the model"),
        ({"model": "./bert"}, "only DeBERTa-v3 models are run, and its model_type is bert"),
    ],
)
def test_what_cannot_be_asked_is_an_error(lab, options, said):
    lab.write("bert/config.json", json.dumps({"model_type": "bert"}))
    result = judged(lab, {"meaning": options}, "We shipped order 4471.", 1)
    assert result["status"] == "error" and said in result["error"]


def test_a_missing_extra_or_model_is_an_error_that_gives_the_command(lab, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("huggingface_hub.constants"), "HF_HUB_OFFLINE", True)
    error = judged(lab, {"meaning": {"model": "org/one@" + "a" * 40}}, "We shipped order 4471.", 1)["error"]
    assert "hf download org/one config.json tokenizer.json model.safetensors --revision aaa" in error
    monkeypatch.setattr(entailment, "find_spec", lambda name: None)
    error = judged(lab, {"meaning": {"model": "org/two@" + "a" * 40}}, "We shipped order 4471.", 1)["error"]
    assert "-m pip install 'goldentool[meaning]'" in error


def test_a_model_that_could_move_is_refused(lab):
    lab.ruleset(compare={"$": {"meaning": {"model": "org/name@main"}}})
    assert "pin the model as org/name@COMMIT" in lab("justify", "-m", "a model", code=None).text


def test_calibrate_writes_the_threshold_into_the_rule(lab, entailment_model):
    lab.ruleset(compare={"$.reply": ["prose", {"meaning": {"may_add": True, "question": "$.text"}}]})
    lab("justify", "-m", "set up")
    rows = [
        f"Who is it?,{name},It is {said}.,{name == said}"
        for name in ("Ada", "Bob")
        for said in (name, "Carol")
    ]
    lab.write("pairs.csv", "\n".join(["question,approved,actual,acceptable", *rows]))
    assert "it is at $.reply" in lab("calibrate", "bot", "pairs.csv", "--meaning", "$", code=2).err
    done = lab("calibrate", "bot", "pairs.csv", "--meaning", "$.reply", "-m", "our answers")
    assert "0 of 1 acceptable" in done.out and "0 of 1 regressed" in done.out
    first, tuned = lab.load(f"{HOME}/ruleset.yaml")["compare"]["$.reply"]
    assert 0.1 < tuned["meaning"].pop("threshold") < 0.9
    assert (first, tuned) == ("prose", {"meaning": {"may_add": True, "question": "$.text"}})
    lab("verify")


def retold(number, other):
    return approve(f"Order {number} was shipped to you by boat.", other.format(number))


def test_learn_proposes_it_where_most_fixtures_draws_agree(entailment_model):
    same, other = "We shipped order {} to you by boat.", "We are still packing order {} for you."
    learned = Learned(retold(4471, same), retold(4472, same), retold(4473, other))
    assert learned.proposal.ruleset == {"compare": {"$": "meaning"}}
    assert learned.proposal.fixtures == {"f2": {"compare": {"$": "prose"}}}
    assert Learned(retold(4473, other)).proposal.ruleset == {"compare": {"$": "prose"}}


def test_without_the_model_learn_says_how_to_get_it(lab):
    lab.ruleset()
    lab("justify", "-m", "set up")
    texts = "Order 4471 was shipped to you by boat.", "We shipped order 4471 to you by boat."
    lab.checkout.lines("../runs.jsonl", *({"id": "one", "input": "Where?", "output": t} for t in texts))
    said = lab("import", "bot", "../runs.jsonl", "--learn", "--yes", "-m", "good draws").out
    assert "To have `meaning` tried on $" in said and f"download {entailment.DEFAULT}" in said
