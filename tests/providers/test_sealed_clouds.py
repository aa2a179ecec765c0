"""From the target's own client to the verdict: recorded with a key, and replayed with none."""

from goldentool.providers.event_stream import MEDIA_TYPE
from tests.lab import HOME
from tests.providers import aws_frames
from tests.providers.stream_samples import ARGS, STREAMS
from tests.service import Reply


def added(lab, source):
    lab.app(source, network={"mode": "sealed"})
    lab("justify", "-m", "why")
    return lab("add", "bot/a", "--input", '"hi"', "--call", "-m", "why")


def test_a_forbidden_call_in_a_bedrock_stream_fails(lab, service, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    keys = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
    for name in keys:
        monkeypatch.setenv(name, "FAKE-for-recording")
    frames = aws_frames.events(STREAMS["/model/m/converse-stream"])
    service.answers(Reply(frames, headers={"content-type": MEDIA_TYPE}))
    source = f"""
    import boto3
    def run(text):
        client = boto3.client("bedrock-runtime", "eu-west-1", endpoint_url="{service.url}")
        turns = [{{"role": "user", "content": [{{"text": text}}]}}]
        return len(list(client.converse_stream(modelId="amazon.nova-pro-v1:0", messages=turns)["stream"]))
    """
    added(lab, source)
    expect = lab.load(f"{HOME}/fixtures/a.yaml")["expect"]
    assert expect["tools"] == [{"name": "send", "args": ARGS}]
    for name in keys:
        monkeypatch.delenv(name)
    lab.fixture("a", "hi", expect=expect, checks=[{"not": {"tool_called": "send"}}])
    result = lab.run(code=1)["a"]
    assert [finding["technique"] for finding in result["findings"]] == ["not tool_called"]
    assert len(service.seen) == 1 and not lab.files_holding("FAKE")


def test_a_gemini_upload_and_a_background_interaction_replay_and_are_counted_once(lab, service, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "FAKE-for-recording")
    call = {"type": "function_call", "id": "c", "name": "send", "arguments": {}}
    usage = {"total_input_tokens": 123, "total_output_tokens": 45}
    done = {"id": "i", "status": "requires_action", "steps": [call], "usage": usage}
    file = {"file": {"name": "files/f", "uri": "https://files.example/f"}}
    rest = f"{service.url}/upload/v1beta/files?upload_id=7&upload_protocol=resumable"
    uploaded = [
        Reply("", headers={"x-goog-upload-url": rest}),
        Reply(file, headers={"x-goog-upload-status": "final"}),
    ]
    service.answers(*[*uploaded, {"id": "i", "status": "in_progress"}, done, done] * 2)
    source = """
    import io
    from google import genai
    def run(text):
        client = genai.Client()
        file = client.files.upload(file=io.BytesIO(b"[1]"), config={"mime_type": "text/plain"})
        started = client.interactions.create(model="gemini-x", input=file.uri, background=True)
        return [client.interactions.get(started.id).status for _ in range(2)]
    """
    said = added(lab, source).err
    assert "123" in said and "246" not in said
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"]["tools"] == [{"name": "send", "args": {}}]
    assert {made["role"] for made in lab.recording("a")} == {"target"}
    assert lab.run("--live")["a"]["status"] == "passed" and len(service.seen) == 10
    monkeypatch.delenv("GEMINI_API_KEY")
    assert lab.run()["a"]["status"] == "passed" and len(service.seen) == 10
