import pytest

from goldentool.providers.apis import is_generation, is_model_call

TURNS = [{"role": "user", "content": "Hello"}]
CHAT = {"model": "m", "messages": TURNS}
CLAUDE = {"anthropic_version": "v", "max_tokens": 9, "messages": TURNS}
VERTEX = "/v1/projects/p/locations/eu/publishers"
PROFILE = "arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Aapplication-inference-profile%2Fab12"


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/api/v1/chat/completions", CHAT),
        ("POST", "/chat/completions", {"messages": TURNS}),
        ("POST", "/openai/deployments/d/chat/completions?api-version=1", {"messages": TURNS}),
        ("POST", "/v1/completions", {"model": "m", "prompt": "Hello"}),
        ("POST", "/responses", {"model": "m", "input": "Hello"}),
        ("POST", "/openai/responses?api-version=1", {"model": "m", "input": "Hello"}),
        ("POST", "/v1/responses", {"prompt": {"id": "pmpt_1"}}),
        ("POST", "/serving-endpoints/responses", {"model": "m", "input": TURNS}),
        ("GET", "/v1/responses/resp_0a1b?stream=true", None),
        ("POST", "/anthropic/v1/messages?beta=true", CHAT),
        ("POST", f"{VERTEX}/anthropic/models/claude@1:streamRawPredict", CLAUDE),
        ("POST", "/v1beta/models/m:streamGenerateContent?alt=sse", {"contents": []}),
        ("POST", "/v1beta/interactions", {"model": "m", "input": "Hello"}),
        ("POST", "/v1/interactions", {"model": "gemini-x", "input": "Hello"}),
        ("GET", "/v1beta/interactions/v1_abc", None),
        ("POST", "/model/us.amazon.nova-pro-v1%3A0/converse-stream", {"messages": TURNS}),
        ("POST", f"/model/{PROFILE}/converse", {"promptVariables": {}}),
        ("POST", f"/model/{PROFILE}/invoke", CLAUDE),
        ("POST", "/model/meta.llama3-8b-instruct-v1:0/invoke-with-response-stream", {"prompt": "Hello"}),
    ],
)
def test_a_generation_is_known_on_any_host(method, path, body):
    assert is_generation(method, path, body) and is_model_call(method, path, body)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/embeddings", {"model": "m", "input": ["a"]}),
        ("/openai/deployments/d/embeddings?api-version=1", {"input": "a"}),
        ("/v1/moderations", {"input": "a"}),
        ("/v1/messages/count_tokens", CHAT),
        ("/v1/responses/input_tokens", {"model": "m", "input": "a"}),
        (f"{VERTEX}/anthropic/models/count-tokens:rawPredict", CHAT),
        (f"{VERTEX}/google/models/text-embedding-005:predict", {"instances": []}),
        ("/v1beta/models/m:batchEmbedContents", {"requests": []}),
        ("/model/amazon.titan-embed-text-v2%3A0/invoke", {"inputText": "a"}),
        ("/model/stability.sd3-5-large-v1%3A0/invoke", {"prompt": "a cat"}),
        (f"/model/{PROFILE}/invoke", {"texts": ["a"]}),
        ("/upload/v1beta/files?upload_id=1", "[body sha256:0]"),
    ],
)
def test_other_work_of_a_model_is_no_generation(path, body):
    assert is_model_call("POST", path, body) and not is_generation("POST", path, body)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/orders/1/messages", {"text": "Your refund is on its way"}),
        ("POST", "/conversations/1/messages", CHAT),
        ("POST", "/v1/messages", {"to": "+15550100", "messages": [{"text": "Hello"}]}),
        ("POST", "/survey/responses", {"model": "X100", "input": "Good camera"}),
        ("POST", "/v1/responses", {"survey": 1, "input": "Good camera"}),
        ("POST", "/courses/1/completions", {"model": "self-paced", "prompt": "Well done"}),
        ("POST", "/chat/completions", {"chat": 1}),
        ("POST", "/v1/interactions", {"agent": "Sam", "input": "Asked for a refund"}),
        ("POST", "/v1/moderations", {"input": "spam", "ban": 7}),
        ("POST", "/model/order/invoke", {"prompt": "refund"}),
        ("POST", "/documents/embeddings", {"model": "m", "input": "a"}),
        ("POST", "/v1/files", "[body sha256:0]"),
        ("POST", "/refunds?next=/v1/chat/completions", CHAT),
        ("PUT", "/v1/chat/completions", CHAT),
        ("DELETE", "/v1/responses/resp_1", None),
        ("GET", "/v1/interactions/17", None),
        ("GET", "/survey/responses/17", None),
    ],
)
def test_an_applications_own_request_is_no_model_call(method, path, body):
    assert not is_model_call(method, path, body, "shop.example")


def test_a_providers_host_vouches_for_an_upload():
    assert is_model_call("POST", "/v1/files", "[body sha256:0]", "api.openai.com")
    assert not is_model_call("POST", "/v1/files", "[body sha256:0]", "api.openai.com.shop.example")
