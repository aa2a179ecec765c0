import io

import pytest

from goldentool.core.errors import NoVerdict
from goldentool.providers.event_stream import to_bytes, to_text
from goldentool.providers.streams import read_events
from tests.providers.aws_frames import chunks, event, events, frame

CONVERSE = [
    {"messageStart": {"role": "assistant"}},
    {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": "Grüße\n\n\u2028"}}},
    {"messageStop": {"stopReason": "end_turn"}},
]
OWN = [{"type": "ping"}, {"type": "content_block_delta", "delta": {"text": "Grüße\n\u2028"}}]


def read_by_boto(operation, data):
    session = pytest.importorskip("botocore.session")
    from botocore.exceptions import EventStreamError
    from botocore.parsers import create_parser
    from urllib3 import HTTPResponse

    shape = session.get_session().get_service_model("bedrock-runtime").operation_model(operation).output_shape
    body = HTTPResponse(io.BytesIO(data), preload_content=False)
    response = {"status_code": 200, "headers": {}, "body": body, "context": {"operation_name": operation}}
    parsed, seen = create_parser("rest-json").parse(response, shape), []
    try:
        for item in parsed.get("stream") or parsed["body"]:
            seen.append(item)
    except EventStreamError as error:
        seen.append(error.response["Error"])
    return seen


@pytest.mark.parametrize(
    ("operation", "data", "count"),
    [
        ("ConverseStream", events(CONVERSE), 3),
        ("ConverseStream", events(CONVERSE)[:-5], 2),
        ("ConverseStream", event("throttlingException", {"message": "Slow down"}, "exception"), 1),
        ("ConverseStream", frame({":message-type": "error", ":error-code": "X", ":error-message": "No"}), 1),
        ("InvokeModelWithResponseStream", chunks(OWN), 2),
        ("InvokeModelWithResponseStream", chunks(OWN, indent=1, ensure_ascii=False), 2),
    ],
    ids=["converse", "cut", "exception", "error", "chunks", "chunks of several lines"],
)
def test_boto_reads_the_round_trip_as_it_reads_the_original(operation, data, count):
    original = read_by_boto(operation, data)
    assert len(original) == count
    assert read_by_boto(operation, to_bytes(to_text(data))) == original


def test_the_text_holds_the_events_in_the_clear():
    assert read_events(to_text(events(CONVERSE))) == CONVERSE
    assert read_events(to_text(chunks(OWN))) == OWN


@pytest.mark.parametrize(
    "data", [b"<html>Bad gateway</html>", events(CONVERSE).replace(b"role", b"rule"), frame({})]
)
def test_a_damaged_stream_is_an_error(data):
    with pytest.raises(NoVerdict, match="not a valid AWS event stream"):
        to_text(data)


@pytest.mark.parametrize("text", ["data: [DONE]\n\n", 'data: {"a": 1, "b": 2}\n\n', "data: []\n\n"])
def test_a_damaged_recording_is_an_error(text):
    with pytest.raises(NoVerdict, match="recorded stream"):
        to_bytes(text)
