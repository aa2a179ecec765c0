"""A loopback HTTP server that answers as a test tells it to."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict
    body: object

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: dict = {}


def chat(text, finish="stop", model="m-2025-01-01", usage=True, **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    tokens = {"usage": {"prompt_tokens": 7, "completion_tokens": 2}} if usage else {}
    return {"object": "chat.completion", "model": model, "choices": [choice], **tokens}


def events(*data):
    text = "".join(f"data: {item if isinstance(item, str) else json.dumps(item)}\n\n" for item in data)
    return Reply(text, headers={"content-type": "text/event-stream"})


def chat_stream(*pieces):
    chunks = [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in pieces]
    return events(*chunks, {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}, "[DONE]")


class Service(ThreadingHTTPServer):
    """`answer` takes what was seen, and gives a Reply or a body."""

    request_queue_size = 64

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen, self.connections = [], 0
        self.answer = lambda seen: chat(f"re: {seen.prompt}")
        self.over = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answers(self, *replies):
        waiting = iter(replies)
        self.answer = lambda _: next(waiting)

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        """Some tests hang up on purpose."""

    def stop(self):
        self.over.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        seen = Seen(self.command, self.path, headers, json.loads(body) if body else None)
        self.server.seen.append(seen)
        reply = self.server.answer(seen)
        body, status, headers = reply if isinstance(reply, Reply) else Reply(reply)
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(body),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = _handle

    def log_message(self, *_):
        pass


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
