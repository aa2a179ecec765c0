import json

import jsonschema
import pytest

from goldentool.compare.contracts import Schema
from goldentool.core.errors import BadFile
from goldentool.core.values import nodes
from goldentool.providers.apis import build_request
from goldentool.providers.apis.fitting import fit
from tests.service import chat

ASK = [{"role": "user", "content": "u"}]


def having(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


FILES = {
    "shapes/money.json": having(cents={"$ref": "#/definitions/n"})
    | {"definitions": {"n": {"type": "integer"}}}
}
ORDER = having(
    total={"$ref": "money.json", "description": "With tax"},
    link={"type": "string", "format": "uri"},
    paid={"oneOf": [having(card={"type": "string"}), having(voucher={"type": "integer"})]},
)
GOOD = {"total": {"cents": 1}, "link": "https://shop.example", "paid": {"voucher": 7}}


def request(api, schema):
    turns, fitted = fit(api, ASK, Schema(schema, "shapes/order.json", FILES.__getitem__).standalone())
    return build_request(api, "m", turns, schema=fitted)[1]


def sent(api, schema):
    found = [
        node for at, node in nodes(request(api, schema)) if at[-1:] in (("schema",), ("responseJsonSchema",))
    ]
    return found[0] if found else None


@pytest.mark.parametrize("root", [ORDER, {"$ref": "#/$defs/order", "$defs": {"order": ORDER}}])
@pytest.mark.parametrize("api", ["openai", "anthropic", "gemini"])
def test_references_are_local_and_alone_and_still_bind(api, root):
    schema = sent(api, root)
    refs = [node for _, node in nodes(schema) if isinstance(node, dict) and "$ref" in node]
    assert refs and all(len(ref) == 1 and ref["$ref"].startswith("#/$defs/") for ref in refs)
    assert (schema["type"], schema["properties"]["total"]["description"]) == ("object", "With tax")
    validator = jsonschema.Draft202012Validator(schema)
    assert validator.is_valid(GOOD)
    assert not any(validator.is_valid(GOOD | bad) for bad in ({"total": {"cents": "1"}}, {"paid": {}}))


def test_openai_stays_strict_without_one_of_or_a_format_that_it_refuses():
    form = request("openai", ORDER)["response_format"]["json_schema"]
    assert form["strict"] and "oneOf" not in json.dumps(form)
    assert form["schema"]["properties"]["link"] == {"type": "string", "description": '{"format": "uri"}'}


def test_anthropic_keeps_its_formats_and_reads_the_rest():
    code = {"type": "string", "pattern": "^(?!0)", "not": {"const": "x"}}
    schema = sent("anthropic", having(order=ORDER, code=code))["properties"]
    assert schema["order"]["properties"]["link"]["format"] == "uri" and "oneOf" not in json.dumps(schema)
    assert schema["code"].keys() == {"type", "description"} and "(?!0)" in schema["code"]["description"]


def test_a_bare_object_stays_open_for_openai():
    form = request("openai", {"type": "object"})["response_format"]["json_schema"]
    assert (form["strict"], form["schema"]) == (
        False,
        {"type": "object", "properties": {}, "additionalProperties": True},
    )


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "object"},
        having(extra={"type": "object"}),
        having(any={}),
        having(child={"anyOf": [{"$ref": "#"}, {"type": "null"}]}),
    ],
)
def test_what_anthropic_cannot_enforce_is_asked_for_in_words(schema):
    body = request("anthropic", schema)
    assert "output_config" not in body and '"type": "object"' in body["system"]


def test_a_reference_that_leads_nowhere_is_named():
    with pytest.raises(BadFile, match="leads nowhere"):
        request("openai", having(a={"$ref": "#/$defs/missing"}))


@pytest.fixture
def prompted(lab, service):
    lab.ruleset(target={"prompt": {"file": "prompt.txt", "model": "m", "schema": "order.json"}})
    lab.beside("prompt.txt", "{{ input }}")
    lab.beside("order.json", json.dumps(ORDER))
    lab.beside("money.json", json.dumps(FILES["shapes/money.json"]))
    lab.fixture("a", "u", GOOD)
    service.answer = lambda seen: chat(json.dumps(GOOD))
    return lab


def test_a_referenced_file_is_sent_and_pinned(prompted, service):
    prompted.record()
    assert service.seen[0].body == request("openai", ORDER)
    assert prompted.run()["a"]["status"] == "passed"
    prompted.beside("money.json", json.dumps(having(euros={"type": "number"})))
    assert "differs from its recording" in prompted.run(code=1)["a"]["error"]


def test_a_recording_of_the_schema_as_it_was_written_still_replays(prompted, service):
    form = {"name": "reply", "strict": False, "schema": ORDER}
    body = {"model": "m", "messages": ASK, "response_format": {"type": "json_schema", "json_schema": form}}
    call = {"role": "target", "draw": 0, "endpoint": "openai", "path": "/chat/completions", "status": 200}
    prompted.beside(
        "recordings/a.yaml", {"calls": [call | {"request": body, "response": chat(json.dumps(GOOD))}]}
    )
    assert prompted.run()["a"]["status"] == "passed" and not service.seen


def test_an_extracted_facts_references_move_to_the_root(lab, service):
    lab.app("def run(text): return text")
    lab.beside("judges/j.yaml", {"model": "j-q8", "prompt": "Compare."})
    days = {"$ref": "#/$defs/days", "$defs": {"days": {"type": "integer"}}}
    extract = {"judge": "j", "question": "How many days?", "schema": days}
    lab.fixture("a", "In five days", checks=[{"fact": {"extract": extract, "equals": 5}}])
    service.answers(chat('{"values": [5]}'))
    assert lab.run("--live")["a"]["status"] == "passed"
    validator = jsonschema.Draft202012Validator(
        service.seen[0].body["response_format"]["json_schema"]["schema"]
    )
    assert validator.is_valid({"values": [5]}) and not validator.is_valid({"values": ["five"]})
