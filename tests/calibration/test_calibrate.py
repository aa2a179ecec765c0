import json
from importlib.util import find_spec
from pathlib import Path

import pytest

import goldentool
from tests.checkout import ANSWER, RULESET

HOME = "golden/rulesets/triage"
MODEL = "judge-2026-01-01"
JUDGE = ("calibrate", "triage", "pairs.jsonl", "--judge", "same")
SIMILAR = ("calibrate", "triage", "pairs.jsonl", "--similar", "same")


def write_pairs(checkout, regressed="WRONG"):
    checkout.lines(
        "pairs.jsonl",
        *(
            {"approved": f"text {n}", "actual": f"{word} {n}", "acceptable": word == "words"}
            for n in range(20)
            for word in ("words", regressed)
        ),
        {"approved": "equal", "actual": "equal", "acceptable": True},
    )


def check(checkout, summary, live=True):
    ruleset = goldentool.load_ruleset("triage", checkout.root)
    return ruleset.check("double-charge", ANSWER | {"summary": summary}, live=live)


def test_similar_has_no_threshold_until_it_is_calibrated_for_its_model(triage, provider):
    write_pairs(triage)
    triage.set(RULESET, compare={"$.summary": {"similar": "same"}})
    assert "goldentool calibrate triage --similar same PAIRS" in check(triage, "Charged twice").error
    done = triage(*SIMILAR, "--model", "embed-1", "--endpoint", "openai", "-m", "first cut")
    assert "expecting 40 live calls" in done.err
    assert "0 of 10 regressed" in done.out and "0.0% (95% interval 0.0% to 27.8%)" in done.out
    assert "warning" not in done.err
    stored = triage.load(f"{HOME}/calibrations/same.yaml")
    assert (stored["model"], stored["miss_rate"]) == ("embed-1", 0)
    assert triage.entries(f"{HOME}/calibrations/same.yaml")[0]["rationale"] == "first cut"
    assert check(triage, "Charged twice")
    (finding,) = check(triage, "WRONG").findings
    assert finding.figures["similarity"] < finding.figures["threshold"] == stored["threshold"]

    triage(*JUDGE, "--model", MODEL, "-m", "a judge of the same name")
    assert triage.load(f"{HOME}/calibrations/same.yaml") == stored

    triage.set(f"{HOME}/embeddings/same.yaml", model="embed-2")
    assert "calibrated for embed-1, not for embed-2" in check(triage, "Charged twice").error
    write_pairs(triage, regressed="wards")
    assert "do not separate" in triage(*SIMILAR, "-m", "the new model").err
    assert triage.load(f"{HOME}/calibrations/same.yaml")["model"] == "embed-2"


def test_a_judge_is_held_to_its_first_measurement(triage, provider):
    write_pairs(triage)
    first = triage(*JUDGE, "--model", MODEL, "-m", "baseline", "--jobs", "3")
    assert first.err.startswith("41 pairs; expecting 40 live calls")
    assert len(provider.requests) == 40
    assert "{{ approved }}" in triage.load(f"{HOME}/judges/same.yaml")["prompt"]
    before = triage.files()

    def lenient_on(*numbers):
        missed = [f"WRONG {n}<" for n in numbers]
        provider.reply = lambda p: json.dumps({"pass": "WRONG" not in p or any(m in p for m in missed)})

    lenient_on(1)
    assert "holds to its baseline" in triage(*JUDGE).out
    assert "misses are at 5.0%, over the limit of 1.0%" in triage(*JUDGE, "--max-misses", "0.01", code=1).out
    lenient_on(1, 2, 3, 4)
    drifted = triage(*JUDGE, "--model", "judge-latest", "-m", "cheaper", code=1)
    assert "the judge has drifted: misses are at 20.0%" in drifted.out
    assert "floating alias" in drifted.err
    assert triage.files() == before
    triage(*JUDGE, "--reset", "-m", "good enough")
    assert triage.load(f"{HOME}/calibrations/judges/same.yaml")["miss_rate"] == 0.2


def test_a_pair_with_no_verdict_is_never_right(triage, provider):
    write_pairs(triage)
    honest = provider.reply
    provider.reply = lambda prompt: "Hard to say." if "text 3<" in prompt else honest(prompt)
    before = triage.files()
    done = triage(*JUDGE, "--model", MODEL, "-m", "baseline", code=1)
    assert "1 of 21 acceptable" in done.out and "1 of 20 regressed" in done.out
    assert "line 7 and 1 more" in done.out and "Hard to say." in done.out
    assert triage.files() == before
    triage(*JUDGE, "--model", MODEL, "-m", "baseline", "--max-errors", "2")
    assert triage.load(f"{HOME}/calibrations/judges/same.yaml")["errors"] == 2


def test_what_cannot_end_well_spends_no_call_and_writes_nothing(triage, provider):
    write_pairs(triage)
    triage.lines("few.jsonl", *({"a": "x", "b": b, "same_meaning": b == "y"} for b in "yz"))
    before = triage.files()
    for cause, arguments in {
        "--meaning PATH, --similar NAME or --judge NAME": JUDGE[:3],
        "name a model with --model": (*JUDGE, "-m", "why"),
        "needs a rationale": (*JUDGE, "--model", MODEL),
        "need 40 live calls": (*JUDGE, "--model", MODEL, "-m", "why", "--max-calls", "39"),
        "no endpoint 'other'": (*SIMILAR, "--model", "e", "--endpoint", "other", "-m", "why"),
        "not a portable file name": (*JUDGE[:4], "../same", "--model", MODEL, "-m", "why"),
        "too few pairs": ("calibrate", "triage", "few.jsonl", "--similar", "s", "--model", "e", "-m", "why"),
    }.items():
        assert cause in triage(*arguments, code=2).err
    assert provider.requests == []
    provider.status = 500
    assert "HTTP 500" in triage(*SIMILAR, "--model", "e", "--endpoint", "openai", "-m", "why", code=2).err
    assert triage.files() == before


@pytest.mark.skipif(not find_spec("onnxruntime"), reason="the `embeddings` extra is not installed")
def test_the_real_embedding_model_tells_a_paraphrase_from_another_subject(triage):
    same = [
        ("My parcel is late", "My package has been delayed"),
        ("I forgot my password", "I cannot remember my password"),
        ("Please cancel my subscription", "I want to end my subscription"),
        ("The app crashes on start", "The application fails when launched"),
    ]
    rows = [{"a": a, "b": b, "same_meaning": True} for a, b in same]
    rows += [{"a": a, "b": same[n - 1][1], "same_meaning": False} for n, (a, _) in enumerate(same)]
    triage.lines("pairs.jsonl", *rows)
    cache = triage.env.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    done = triage(*SIMILAR, "--model", "Xenova/all-MiniLM-L6-v2", "-m", "first cut", env={"HF_HOME": cache})
    assert "0 of 2 acceptable" in done.out and "0 of 2 regressed" in done.out
    assert "add pairs" in done.err
    triage.set(RULESET, compare={"$.summary": {"similar": "same"}})
    assert check(triage, "Order 4471 was charged twice", live=False)
    assert check(triage, "The weather is fine", live=False).status == "failed"
