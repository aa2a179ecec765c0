"""`compare`, and the same table in `report --compare`."""

import sys

import pytest

from tests.lab import HOME
from tests.service import Reply, chat

APP = "import llm\ndef run(question):\n    return llm.ask(question)"
PROMPT = {"prompt": {"file": "prompt.txt", "model": "gpt-4o-mini", "settings": {"seed": 1}}}


def by_model(seen):
    """Only `large` knows the answers."""
    model = seen.body["model"]
    return chat("yes" if "large" in model or seen.prompt == "easy" else "no", model=model)


def compare(lab, *vary, flags=(), code=0):
    return lab("compare", "bot", *(f"--vary={text}" for text in vary), *flags, code=code)


@pytest.fixture
def prompted(lab, service):
    service.answer = by_model
    lab.ruleset(target=PROMPT)
    lab.beside("prompt.txt", "{{ input }}")
    lab.fixture("easy", "easy", "yes")
    return lab


def test_two_models_of_a_python_target_are_told_apart_and_nothing_is_written(lab, service):
    service.answer = by_model
    lab.config(prices={"sm*": {"input": 1, "output": 10}})
    lab.app(APP, network={"mode": "sealed"})
    for name in ("easy", *"abcdef"):
        lab.fixture(name, name, "yes")
    before = lab.checkout.git("status", "--porcelain", "-uall").out
    done = compare(lab, "model=small,large", flags=["--repeat", 2, "-j1", "-o", "../board.json"])
    assert [seen.body["model"] for seen in service.seen] == ["small"] * 14 + ["large"] * 14
    assert "model=large against model=small: better, by more than chance (p = 0.031)" in done.out
    assert "They differ on 6 of 7 fixtures" in done.out and "bot/easy" not in done.out
    assert "no price is known for large" in done.out and "$0.000027" in done.out
    small, large = lab.load("../board.json")["variants"]
    assert (small["passed"], small["runs"], small["input_tokens"], small["output_tokens"]) == (2, 14, 7, 2)
    assert large["cost"] is None and large["models"] == ["large"] and large["latency_median"] > 0
    assert lab.checkout.git("status", "--porcelain", "-uall").out == before
    # No variant's output can be accepted by mistake, and each can be read.
    assert "no last batch" in lab("review", code=2).err
    assert lab("report", "--batch", small["batch"], "--format", "json").json["summary"]["failed"] == 12


def test_a_comparison_seals_an_open_ruleset(lab, service):
    source = "def run(question):\n    urllib.request.urlopen(os.environ['SHOP'] + '/refunds', b'{}')"
    target = {"python": "app:run", "env": {"SHOP": service.url}}
    lab.app(f"import os, urllib.request\n{source}", target=target)
    lab.fixture("a", "a", None)
    done = compare(lab, "env.MOOD=kind,stern", flags=["--format", "json"])
    assert service.seen == [] and "sealed for this comparison" in done.err
    assert [(s["passed"], s["latency_median"]) for s in done.json["variants"]] == [(0, None)] * 2


def test_a_command_gets_its_variables_and_its_requests_the_settings(lab, service):
    code = "import llm, os; print(llm.ask(os.environ['WORD']))"
    lab.ruleset(target={"command": [sys.executable, "-c", code]})
    lab.fixture("a", "a", "re: a,b")
    board = compare(lab, 'env.WORD="a,b",c', "temperature=.5", flags=["--format", "json"]).json
    assert [(s["name"], s["passed"]) for s in board["variants"]] == [('env.WORD="a,b"', 1), ("env.WORD=c", 0)]
    assert [seen.body["temperature"] for seen in service.seen] == [0.5, 0.5]


def test_prompts_and_settings_are_crossed(prompted, service):
    prompted.write("drafts/short.txt", "Briefly: {{ input }}")
    vary = "prompt=prompt.txt,drafts/short.txt", 'stop=["a","b"],null'
    done = compare(prompted, *vary, flags=["--format", "markdown"])
    assert [(seen.prompt, seen.body["stop"], seen.body["seed"]) for seen in service.seen] == [
        (prompt, stop, 1) for prompt in ("easy", "Briefly: easy") for stop in (["a", "b"], None)
    ]
    assert done.out.count("cannot tell, as too few fixtures differ") == 6 and "$0.00000225" in done.out


def test_a_model_may_name_its_endpoint_and_one_that_errs_has_no_figures(prompted, service):
    prompted.config(endpoints={"local": {"url": f"{service.url}/local"}})
    service.answer = lambda seen: by_model(seen) if "local" in seen.path else Reply({"error": "gone"}, 404)
    done = compare(prompted, "model=local:qwen:7b,old", flags=["--format", "html"], code=1)
    assert [seen.body["model"] for seen in service.seen] == ["qwen:7b", "old"]
    assert "cannot tell, as runs ended in errors" in done.out and "HTTP 404" in done.out
    assert "<td>1</td>" + "<td>unknown</td>" * 5 in done.out


def test_the_cap_on_calls_is_shared_out(prompted, service):
    board = compare(
        prompted, "model=a,b", flags=["--repeat=3", "--max-calls=4", "--format=json"], code=1
    ).json
    assert len(service.seen) == 4 and [score["errors"] for score in board["variants"]] == [1, 1]


def test_a_service_that_goldentool_did_not_start_needs_a_yes(lab, service):
    service.answer = lambda seen: seen.path
    lab.ruleset(target={"http": {"url": service.url + "/${STAGE}"}})
    lab.fixture("a", "a", "/new")
    assert "does not start this service" in compare(lab, "model=a,b", code=2).err
    assert "--yes" in compare(lab, "env.STAGE=old,new", code=2).err and service.seen == []
    board = compare(lab, "env.STAGE=old,new", flags=["--yes", "--format", "json"]).json
    assert [(s["passed"], s["input_tokens"], s["cost"]) for s in board["variants"]] == [
        (0, None, None),
        (1, None, None),
    ]


def test_a_key_is_not_shown_in_a_variants_name(lab, monkeypatch):
    monkeypatch.setenv("TRIAL_KEY", "FAKE-0123456789abcdef")
    lab.ruleset(target={"command": ["echo", "1"]})
    lab.fixture("a", "a", 1)
    done = compare(lab, "env.SHOP_KEY=FAKE-0123456789abcdef,none")
    assert "FAKE" not in done.text and "env.SHOP_KEY=none against env.SHOP_KEY=[" in done.out


def test_a_model_that_was_never_asked_is_not_compared(lab):
    lab.app("def run(question):\n    return 1")
    lab.fixture("a", "a", 1)
    assert "model=a changed nothing" in compare(lab, "model=a,b", code=2).err
    assert "--vary env.NAME" in compare(lab, "prompt=a,b", code=2).err


def test_a_bad_variant_costs_no_call(prompted, service):
    prompted.write("../outside.txt", "")
    for vary, cause in {
        "model": "KEY=A,B",
        "model=a": "two variants",
        "model=a,a": "twice",
        "model=a,": "empty value",
        "modle=a,b": "did you mean model",
        "prompt=prompt.txt,lost.txt": f"{HOME}/lost.txt",
        "prompt=prompt.txt,../outside.txt": "outside the repository",
        "endpoint=openai,none": "no endpoint 'none'",
        "env.A=1,2": "starts no process",
        "stop=[a],[b]": "not JSON",
        "seed=" + ",".join(map(str, range(25))): "the most is 24",
    }.items():
        assert cause in compare(prompted, vary, code=2).err
    assert service.seen == []


def test_report_has_the_same_table_and_passes_over_a_batch_that_only_erred(prompted):
    first = prompted("run", "--live", "--format", "json").json["batch"]
    prompted.beside("prompt.txt", "Now: {{ input }}")
    prompted("run", code=1)
    prompted("run", "--live", code=1)
    comparison = prompted("report", "--compare", "--format", "json").json["comparison"]
    assert comparison["before"]["batch"] == first
    before, after = comparison["scoreboard"]["variants"]
    assert (before["passed"], after["passed"], after["cost"]) == (1, 0, 2.25e-06) and after["latency_p95"] > 0
    for format in ("text", "markdown", "html"):
        assert "after against before: cannot tell" in prompted("report", "--compare", "--format", format).out
    prompted("runs", "purge", "--yes")
    purged = prompted("report", "--compare", "--format", "json").json["comparison"]["scoreboard"]
    assert [(score["passed"], score["cost"]) for score in purged["variants"]] == [(1, None), (0, None)]
