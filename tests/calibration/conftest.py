import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Provider(ThreadingHTTPServer):
    """Answers as a real model will not on demand. `reply` maps the last message to the reply's text."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.cut_off, self.status = [], False, 200
        self.reply = lambda prompt: json.dumps({"reason": "compared", "pass": "WRONG" not in prompt})

    def answer(self, path, request):
        self.requests.append((path, request))
        if path.endswith("/embeddings"):
            return {"data": [{"embedding": [1, 3 * ("WRONG" in t), len(t) / 100]} for t in request["input"]]}
        text, model = self.reply(json.dumps(request["messages"][-1])), request["model"]
        if path.endswith("/messages"):
            stop = "max_tokens" if self.cut_off else "end_turn"
            content = [{"type": "text", "text": text}]
            return {
                "type": "message",
                "role": "assistant",
                "model": model,
                "content": content,
                "stop_reason": stop,
            }
        message = {"role": "assistant", "content": text}
        choice = {"index": 0, "message": message, "finish_reason": "length" if self.cut_off else "stop"}
        return {"object": "chat.completion", "model": model, "choices": [choice]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        answer = self.server.answer(
            self.path, json.loads(self.rfile.read(int(self.headers["content-length"])))
        )
        body = json.dumps(answer if self.server.status == 200 else {"error": {"message": "down"}}).encode()
        self.send_response(self.server.status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(triage):
    """Every endpoint of `triage` leads to it."""
    server = Provider()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    names = ("openai", "anthropic", "gemini", "vertex")
    triage.set("golden/goldentool.yaml", endpoints={name: {"url": server.url} for name in names})
    yield server
    server.shutdown()
    server.server_close()
