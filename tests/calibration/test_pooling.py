import json
from types import SimpleNamespace

import pytest

from goldentool.core.errors import GoldenError
from goldentool.providers import local_embeddings
from goldentool.providers.local_embeddings import embed, named_pooling
from tests.checkout import RULESET

numpy = pytest.importorskip("numpy")
HOME = "golden/rulesets/triage"


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A folder whose model gives each word the vector (its length, 1 / its length)."""

    def encode(text):
        return SimpleNamespace(
            ids=list(map(len, text.split())), attention_mask=[], type_ids=[], overflowing=[]
        )

    session = SimpleNamespace(
        get_inputs=lambda: [SimpleNamespace(name="input_ids")],
        run=lambda _, feed: [numpy.stack([feed["input_ids"], 1 / feed["input_ids"]], axis=-1)],
    )
    monkeypatch.setattr(local_embeddings, "_load", lambda model: (SimpleNamespace(encode=encode), session))

    def folder(files):
        for name, value in files.items():
            (tmp_path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "model" / name).write_text(json.dumps(value))
        return str(tmp_path / "model")

    return folder


@pytest.mark.parametrize(
    ("settings", "first"),
    [
        ({}, 3),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, 1),
        ({"pooling_mode_max_tokens": True}, 6),
        ({"pooling_mode_lasttoken": True}, 2),
        ({"pooling_mode_weightedmean_tokens": True}, 19 / 6),
        ({"pooling_mode": "mean_sqrt_len_tokens"}, 3),
    ],
)
def test_tokens_are_pooled_as_the_model_says(model, settings, first):
    modules = [{"type": "sentence_transformers.models.Pooling", "path": "pool"}]
    assert embed(model({"modules.json": modules, "pool/config.json": settings}), "a parcel is")[0] == first


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"modules.json": [{"type": "sentence_transformers.models.Dense", "path": "2"}]}, "Dense layer"),
        ({"1_Pooling/config.json": {"pooling_mode": ["cls", "max"]}}, "cls and max"),
    ],
)
def test_a_model_that_needs_more_is_refused(model, files, why):
    with pytest.raises(GoldenError, match=why):
        named_pooling(model(files))


def test_a_threshold_stays_with_the_pooling_that_it_was_measured_with(triage, model):
    folder = model({"1_Pooling/config.json": {"pooling_mode_cls_token": True}})
    rows = [{"a": f"a {n}", "b": b, "same_meaning": b < "b"} for n in range(8) for b in ("a be", "parcel b")]
    triage.lines("pairs.jsonl", *rows)
    triage("calibrate", "triage", "pairs.jsonl", "--similar", "same", "--model", folder, "-m", "why")
    assert triage.load(f"{HOME}/calibrations/same.yaml")["pooling"] == "cls"
    triage.set(RULESET, compare={"$.summary": {"similar": "same"}})
    output = {"summary": "Duplicate a b c d e f g h i j k", "next_action": "refund"}
    triage.lines("outputs.jsonl", {"id": "double-charge", "output": output})
    triage("run", "--outputs", "outputs.jsonl")
    triage.set(f"{HOME}/calibrations/same.yaml", threshold=0.99)
    triage("run", "--outputs", "outputs.jsonl")
    triage.set(f"{HOME}/calibrations/same.yaml", pooling=None)
    assert "below the threshold" in triage("run", "--outputs", "outputs.jsonl", code=1).out
    triage.set(f"{HOME}/embeddings/same.yaml", pooling="cls")
    assert "calibrated with mean pooling" in triage("run", "--outputs", "outputs.jsonl", code=1).out
