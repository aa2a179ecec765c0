"""The providers' own clients, with no change to them."""

from tests.lab import HOME
from tests.service import Reply, events

MODEL = "smollm2-360m-instruct-q8"
BOTH = f"""
import anthropic, openai

def run(text):
    messages = [{{"role": "user", "content": text}}]
    gpt, claude = openai.OpenAI(), anthropic.Anthropic()
    chat = dict(model="{MODEL}", messages=messages, max_tokens=6)
    responses = dict(model="{MODEL}", input=text, max_output_tokens=6)
    with claude.messages.stream(**chat) as stream:
        streamed = stream.get_final_text()
    chunks = gpt.chat.completions.create(**chat, stream=True)
    events = gpt.responses.create(**responses, stream=True)
    return [
        streamed,
        "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices),
        "".join(event.delta for event in events if event.type == "response.output_text.delta"),
        gpt.chat.completions.create(**chat).choices[0].message.content,
        gpt.responses.create(**responses).output_text,
        claude.messages.create(**chat | dict(max_tokens=400, stop_sequences=["!", ".", "?"])).content[0].text,
    ]
"""


def test_openai_and_anthropic_record_from_a_real_model_and_replay_without_it(
    lab, local_model, point_at, closed_url, monkeypatch
):
    keys = {"OPENAI_API_KEY": "FAKE-for-the-first", "ANTHROPIC_API_KEY": "FAKE-for-the-second"}
    for name, key in keys.items():
        monkeypatch.setenv(name, key)
    point_at(local_model)
    lab.app(BOTH, timeout=600)
    lab("justify", "-m", "why")
    assert "6 live calls used" in lab("add", "bot/a", "--input", '"Say hi"', "--call", "-m", "why").err
    texts, calls = lab.load(f"{HOME}/fixtures/a.yaml")["expect"]["output"], lab.recording("a")
    assert len(texts) == 6 and all(texts) and [call["says"] for call in calls[:3]] == texts[:3]
    assert {call["path"] for call in calls} == {"/v1/messages", "/chat/completions", "/responses"}
    for name in keys:
        monkeypatch.delenv(name)
    point_at(closed_url)
    lab.fixture("b", "Say bye", texts)
    lab.beside("recordings/b.yaml", {"calls": calls})
    results = lab.run("--jobs", 1, code=1)
    assert (results["a"]["status"], results["a"]["models"]) == ("passed", [MODEL])
    assert 'recorded "Say hi", sent "Say bye"' in results["b"]["error"]
    assert not lab.files_holding("FAKE")


def test_google_genai_records_and_replays(lab, service, point_at, closed_url, monkeypatch):
    def says(text, **more):
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, **more}]}

    monkeypatch.setenv("GEMINI_API_KEY", "FAKE")
    lab.app("""
    from google import genai
    def run(text):
        client, request = genai.Client(), {"model": "gemini-x", "contents": text}
        whole = client.models.generate_content(**request).text
        return [whole, *(chunk.text for chunk in client.models.generate_content_stream(**request))]
    """)
    lab.fixture("a", "hi", ["whole", "in ", "parts"])
    service.answers(
        Reply(says("whole", finishReason="STOP")), events(says("in "), says("parts", finishReason="STOP"))
    )
    assert "1 passed" in lab.record().out
    assert [seen.headers["x-goog-api-key"] for seen in service.seen] == ["FAKE"] * 2
    assert service.seen[1].path.endswith("/models/gemini-x:streamGenerateContent?alt=sse")
    monkeypatch.delenv("GEMINI_API_KEY")
    point_at(closed_url)
    lab.run()
    assert not lab.files_holding("FAKE")
