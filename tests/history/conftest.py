import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Echo(BaseHTTPRequestHandler):
    """A model that repeats its prompt, which is how a marker is planted in a reply."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        message = {"role": "assistant", "content": json.dumps({"echo": request["messages"][-1]["content"]})}
        body = json.dumps(
            {"model": "echo-1", "choices": [{"message": message, "finish_reason": "stop"}]}
        ).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


APP = """
import json, os, pathlib, urllib.request

def handle(question, documents):
    text = " ".join([question, *(pathlib.Path(path).read_text() for path in documents.values())])
    body = json.dumps({"model": "echo-1", "messages": [{"role": "user", "content": text}]}).encode()
    reply = json.load(urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body))
    echo = json.loads(reply["choices"][0]["message"]["content"])["echo"]
    return echo if question.startswith("Repeat") else {"words": len(echo.split())}
"""


@pytest.fixture
def reader(project):
    """The ruleset `reader`, whose target sends its documents to a model."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        project.env["OPENAI_BASE_URL"] = f"http://127.0.0.1:{server.server_port}/v1"
        project.write("app.py", APP)
        project("new", "reader", "--python", "app:handle")
        yield project
        server.shutdown()
