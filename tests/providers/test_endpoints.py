import pytest

from goldentool.providers.cloud_logins import DUMMY_KEY, dummy_token
from goldentool.providers.endpoints import Upstream, target_environment
from goldentool.providers.model_names import floats, same_model

VERTEX = "https://aiplatform.googleapis.com"
GEMINI = "https://generativelanguage.googleapis.com"
OWN = "/v1beta/models/m:generateContent"
MODEL = "/publishers/google/models/m:generateContent"
AZURE = "https://r.example/openai/deployments/d"


def at(place, version="v1"):
    return f"/{version}/projects/p/locations/{place}"


@pytest.mark.parametrize(
    ("api", "url", "path", "expected"),
    [
        ("gemini", VERTEX, at("global") + MODEL, VERTEX + at("global") + MODEL),
        (
            "gemini",
            VERTEX + "/",
            at("us-east5") + MODEL,
            "https://us-east5-aiplatform.googleapis.com" + at("us-east5") + MODEL,
        ),
        ("gemini", VERTEX, at("eu") + MODEL, "https://aiplatform.eu.rep.googleapis.com" + at("eu") + MODEL),
        ("gemini", GEMINI, OWN, GEMINI + OWN),
        ("gemini", GEMINI, at("global") + MODEL, VERTEX + at("global") + MODEL),
        ("gemini", VERTEX, OWN, VERTEX + "/v1" + MODEL),
        ("gemini", VERTEX + at("us"), OWN, "https://aiplatform.us.rep.googleapis.com" + at("us") + MODEL),
        ("gemini", VERTEX + at("global") + "/publishers/google", OWN, VERTEX + at("global") + MODEL),
        ("gemini", "https://g.example/v1beta", OWN, "https://g.example" + OWN),
        ("gemini", "https://g.example/v1/team/google", OWN, "https://g.example/v1/team/google" + OWN),
        (
            "anthropic",
            "https://a.example/anthropic/v1/",
            "/v1/messages",
            "https://a.example/anthropic/v1/messages",
        ),
        ("openai", AZURE + "?api-version=1", "/chat/completions", AZURE + "/chat/completions?api-version=1"),
        (
            "openai",
            AZURE + "/chat/completions?api-version=1",
            "/chat/completions",
            AZURE + "/chat/completions?api-version=1",
        ),
        ("openai", AZURE + "?a=1&b=2", "/embeddings?b=3", AZURE + "/embeddings?a=1&b=3"),
        ("openai", "https://s.example/search", "/?q=1", "https://s.example/search?q=1"),
        ("service", "https://s.example/critic/?code=1", "", "https://s.example/critic/?code=1"),
    ],
)
def test_a_path_joins_the_endpoints_url(api, url, path, expected):
    assert Upstream(api, url).url_of(path) == expected


def test_azure_gets_its_key_in_its_own_header(monkeypatch):
    monkeypatch.setenv("KEY", "FAKE")
    assert Upstream("openai", AZURE, key_env=("KEY",)).headers()["api-key"] == "FAKE"


def test_vertex_configured_by_environment_keeps_its_project(lab, service, monkeypatch):
    login = target_environment({}, "", live=False, sealed=True)["GOOGLE_APPLICATION_CREDENTIALS"]
    for name, value in {
        "GOOGLE_APPLICATION_CREDENTIALS": login,
        "NO_GCE_CHECK": "true",
        "GOOGLE_GENAI_USE_VERTEXAI": "true",
        "GOOGLE_CLOUD_PROJECT": "p",
        "GOOGLE_CLOUD_LOCATION": "eu",
        "GOOGLE_GEMINI_BASE_URL": service.url + "/like.googleapis.com",
    }.items():
        monkeypatch.setenv(name, value)
    lab.app("""
    from google import genai
    client = genai.Client()
    def run(text):
        return client.models.generate_content(model="m", contents=text).text
    """)
    lab.fixture("a", "hi", "ho")
    service.answers({"candidates": [{"content": {"parts": [{"text": "ho"}]}, "finishReason": "STOP"}]})
    lab.record()
    assert lab.recording("a")[0]["path"] == at("eu", "v1beta1") + MODEL
    assert service.seen[0].path == "/like.googleapis.com" + at("eu", "v1beta1") + MODEL
    assert lab.run()["a"]["status"] == "passed" and len(service.seen) == 1


def test_only_a_sealed_replay_loses_its_cloud_logins(no_cloud, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "FAKE")
    for options in ({"live": False}, {"live": True, "sealed": True}):
        assert target_environment({}, "", **options).keys() == {"NO_PROXY", "no_proxy"}
    env = target_environment({}, "", live=False, sealed=True)
    assert env["AWS_SESSION_TOKEN"] == DUMMY_KEY and "AWS_BEARER_TOKEN_BEDROCK" not in env
    assert dummy_token("POST", "shop.example", "/token") is None


@pytest.mark.parametrize(
    "model",
    [
        *(
            "claude-sonnet-4-6",
            "claude-opus-5",
            "us.anthropic.claude-opus-4-6-v1",
            "claude-haiku-4-5-20251001",
        ),
        *("gpt-6.1-sol", "gpt-5.6-luna", "gpt-5.5-2026-04-23", "gemini-3.5-flash", "amazon.nova-pro-v1:0"),
    ],
)
def test_a_name_that_cannot_be_pinned_further_does_not_float(model):
    assert not floats(model)


@pytest.mark.parametrize(
    "model",
    [
        "claude-haiku-4-5",
        "gpt-4o",
        "gpt-5.5",
        "gpt-35-turbo",
        "gpt-6-chat-latest",
        "gemini-3.1-pro-preview",
        "llama3",
    ],
)
def test_an_alias_floats(model):
    assert floats(model)


def test_a_model_is_the_same_on_every_cloud():
    assert same_model("us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5@20251001")
    assert not same_model("anthropic.claude-opus-5", "anthropic.claude-sonnet-5")
    assert not same_model("actor.gguf", "critic.gguf") and not same_model("gpt-5.4", "gpt-5.5")
