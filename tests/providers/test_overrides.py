import json

import pytest

from goldentool.core.errors import NoVerdict
from goldentool.providers.apis import requested_model
from goldentool.providers.aws_signing import signed_again
from goldentool.providers.overrides import Overrides
from goldentool.providers.transport import Request

VERTEX = "/v1/projects/p/locations/l/publishers"


def applied(path, body, *overrides):
    request = Overrides(*overrides).applied(Request("POST", path, {}, json.dumps(body).encode()))
    return request.path, json.loads(request.body)


@pytest.mark.parametrize(
    ("path", "in_body"),
    [
        ("/chat/completions", True),
        ("/responses", True),
        ("/v1/messages?beta=true", True),
        ("/v1beta/interactions", True),
        ("/openai/deployments/{}/chat/completions?api-version=1", True),
        ("/v1beta/models/{}:streamGenerateContent?alt=sse", False),
        (VERTEX + "/anthropic/models/{}:rawPredict", False),
        ("/model/{}/converse-stream", False),
        ("/model/{}/invoke-with-response-stream", False),
    ],
)
def test_the_model_is_swapped_wherever_an_api_has_it(path, in_body):
    sent = applied(path.format("old%3A0"), {"x": 1, **({"model": "old"} if in_body else {})}, "new@1:0")
    assert sent == (path.format("new@1%3A0"), {"x": 1, **({"model": "new@1:0"} if in_body else {})})
    assert requested_model(*sent) == "new@1:0"


def test_a_request_that_cannot_be_varied_does_not_go_out():
    with pytest.raises(NoVerdict, match="names no model"):
        applied("/v1/projects/p/locations/l/endpoints/1:generateContent", {"contents": []}, "new")
    with pytest.raises(NoVerdict, match="not plain JSON"):
        Overrides("new").applied(Request("POST", "/chat/completions", {}, b"\x1f\x8b"))


def test_a_usual_setting_goes_where_the_api_wants_it():
    def body(path, given):
        return applied(path, given, None, {"max_tokens": 5})[1]

    assert body("/models/m:generateContent", {"generationConfig": {"seed": 1}}) == {
        "generationConfig": {"seed": 1, "maxOutputTokens": 5}
    }
    assert body("/model/m/converse", {}) == {"inferenceConfig": {"maxTokens": 5}}
    assert body("/responses", {}) == {"max_output_tokens": 5}
    assert body("/chat/completions", {"max_completion_tokens": 9}) == {"max_completion_tokens": 5}
    assert body("/v1/messages", {"max_tokens": 9}) == {"max_tokens": 5}


def test_a_request_to_bedrock_is_signed_as_botocore_would_sign_it(monkeypatch):
    auth, aws = pytest.importorskip("botocore.auth"), pytest.importorskip("botocore.awsrequest")
    login = pytest.importorskip("botocore.credentials").Credentials("FAKEID", "FAKESECRET", "FAKETOKEN")
    signer, origin = (
        auth.SigV4Auth(login, "bedrock", "eu-west-1"),
        "https://bedrock-runtime.eu-west-1.amazonaws.com",
    )
    first = aws.AWSRequest("POST", f"{origin}/model/old/converse", {"Content-Type": "a/b"}, b'{"a":1}')
    signer.add_auth(first)
    headers = {name.lower(): value for name, value in first.headers.items()}
    varied = Overrides("us.amazon.nova-pro-v1:0").applied(
        Request("POST", "/model/old/converse", headers, first.data)
    )

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "FAKESECRET")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHER")
    with pytest.raises(NoVerdict, match="export-credentials"):
        signed_again(varied, origin + varied.path)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "FAKEID")
    ours = signed_again(varied, origin + varied.path).headers["authorization"]

    del first.headers["Authorization"]
    first.url, first.data = origin + varied.path, varied.body
    expected = signer.signature(signer.string_to_sign(first, signer.canonical_request(first)), first)
    assert ours == f"{headers['authorization'].rpartition('=')[0]}={expected}" != headers["authorization"]
