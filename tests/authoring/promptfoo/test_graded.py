import json

import pytest

from tests.lab import HOME
from tests.service import chat

CONFIG = """
defaultTest: {options: {provider: {id: "openai:chat:m-2025-01-01", config: {temperature: 0}}}}
tests:
  - {description: polite, vars: {q: Sorry}, assert: [{type: llm-rubric, value: "Is polite to {{ q }}"}]}
  - {description: rude, vars: {q: Sorry}, assert: [{type: not-llm-rubric, value: Is polite}]}
  - {description: very, vars: {q: Sorry}, assert: [{type: llm-rubric, value: Is polite, threshold: 0.9}]}
  - description: facts
    vars: {q: Paris}
    options: {factuality: {subset: 0}}
    assert: [{type: factuality, value: Paris is the capital}]
  - {description: near, vars: {q: Hello}, assert: [{type: similar, value: [Goodbye, Hello there]}]}
  - {description: far, vars: {q: Hello}, assert: [{type: similar, value: Hello there, threshold: 0.99}]}
"""


@pytest.fixture
def graded(lab, service):
    def answer(seen):
        if "input" in seen.body:
            return {"data": [{"embedding": [9 * ("Hello" in t), len(t)]} for t in seen.body["input"]]}
        return chat(json.dumps({"reason": "read it", "pass": True, "score": 0.7}))

    service.answer = answer
    lab.app("def run(q): return q")
    lab.beside("judges/m-2025-01-01.yaml", {"model": "another", "prompt": "mine"})
    lab("justify", "-m", "set up")
    lab.write("promptfoo.yaml", CONFIG)
    return lab("import", "bot", "promptfoo.yaml", "--as", "promptfoo", "-m", "moving in")


def test_graded_assertions_keep_their_model_and_threshold(lab, service, graded):
    assert "Imported 6 of 6" in graded.out and "Not converted" not in graded.out
    assert "Graded by m-2025-01-01, as set in judges/m-2025-01-01-2.yaml" in graded.out
    assert lab.load(f"{HOME}/judges/m-2025-01-01.yaml")["model"] == "another"
    assert {result["status"] for result in lab.run(code=None).values()} == {"error"}
    results = lab.run("--live", code=1)
    assert [name for name, r in results.items() if r["status"] == "passed"] == ["facts", "near", "polite"]
    assert "gives 0.7, below 0.9: read it" in results["very"]["findings"][0]["message"]
    asked = {seen.prompt: seen.body for seen in service.seen if "messages" in seen.body}
    assert asked["<output>Sorry</output>\n<requirement>Is polite to Sorry</requirement>"]["temperature"] == 0
    [facts] = [prompt for prompt in asked if "Paris" in prompt]
    assert facts.startswith('<input>{"q": "Paris"}') and "Not met: it states only part" in facts
    assert {seen.body["model"] for seen in service.seen} == {"m-2025-01-01", "text-embedding-3-large"}
    lab.record("bot/polite", "bot/near")
    service.seen.clear()
    lab.run("bot/polite", "bot/near")
    assert not service.seen


@pytest.mark.parametrize(
    "reply", ['{"pass": false}', '{"pass": "false", "score": 0}', '{"pass": false, "score": 7}']
)
def test_a_reply_with_no_verdict_is_an_error_under_not_too(lab, service, graded, reply):
    service.answer = lambda seen: chat(reply)
    assert "gave no verdict" in lab.run("bot/rude", "--live", code=None)["rude"]["error"]
