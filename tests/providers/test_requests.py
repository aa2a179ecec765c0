import pytest

from goldentool.core.errors import NoVerdict
from goldentool.providers.apis import Attachment, build_request

MESSAGES = [{"role": "system", "content": "s"}, {"role": "user", "content": "u"}]
SCHEMA = {
    "type": "object",
    "properties": {"minimum": {"type": "integer", "minimum": 1}},
    "required": ["minimum"],
}
FILES = [
    Attachment("a.png", "image/png", b"png"),
    Attachment("b.pdf", "application/pdf", b"pdf"),
    Attachment("c.txt", "text/plain", b"txt"),
]


def build(api, **options):
    return build_request(
        api, "m", MESSAGES, **{"schema": SCHEMA, "attachments": FILES, "settings": {}} | options
    )


def test_openai():
    path, body = build("openai", settings={"seed": 1})
    form = {"name": "reply", "strict": True, "schema": SCHEMA | {"additionalProperties": False}}
    assert (path, body["seed"], body["response_format"]) == (
        "/chat/completions",
        1,
        {"type": "json_schema", "json_schema": form},
    )
    assert body["messages"][1]["content"] == [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}},
        {"type": "file", "file": {"filename": "b.pdf", "file_data": "data:application/pdf;base64,cGRm"}},
        {"type": "text", "text": "c.txt:\ntxt"},
        {"type": "text", "text": "u"},
    ]


def test_a_schema_with_optional_fields_is_not_sent_as_strict():
    form = build("openai", schema=SCHEMA | {"required": []})[1]["response_format"]["json_schema"]
    assert (form["strict"], form["schema"]) == (False, SCHEMA | {"required": []})


def test_anthropic():
    path, body = build("anthropic", settings={"max_tokens": 9, "output_config": {"effort": "low"}})
    fitted = SCHEMA | {
        "additionalProperties": False,
        "properties": {"minimum": {"type": "integer", "description": '{"minimum": 1}'}},
    }
    assert (path, body["system"], body["max_tokens"]) == ("/v1/messages", "s", 9)
    assert body["output_config"] == {"effort": "low", "format": {"type": "json_schema", "schema": fitted}}
    assert [block["type"] for block in body["messages"][0]["content"]] == [
        "image",
        "document",
        "text",
        "text",
    ]
    assert SCHEMA["properties"]["minimum"]["minimum"] == 1


def test_gemini_in_the_form_that_its_sdk_accepts():
    from google.genai import types

    path, body = build("gemini", settings={"temperature": 0, "generationConfig": {"topK": 2}})
    config = types.GenerationConfig.model_validate(body["generationConfig"])
    parts = types.Content.model_validate(body["contents"][0]).parts
    assert (path, set(body)) == (
        "/v1beta/models/m:generateContent",
        {"contents", "systemInstruction", "generationConfig"},
    )
    assert (config.temperature, config.top_k, config.response_json_schema) == (0, 2, SCHEMA)
    assert [part.text or part.inline_data.data for part in parts] == [b"png", b"pdf", "c.txt:\ntxt", "u"]


def test_a_plain_request_has_nothing_more():
    assert build("openai", schema=None, attachments=())[1] == {"model": "m", "messages": MESSAGES}


@pytest.mark.parametrize("api", ["openai", "anthropic", "gemini"])
def test_a_file_that_no_model_reads_is_refused(api):
    with pytest.raises(NoVerdict, match=r"a\.zip cannot be attached"):
        build(api, attachments=[Attachment("a.zip", "application/zip", b"\xff")])
