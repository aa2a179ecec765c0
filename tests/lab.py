"""Short ways to write the files of one ruleset, `bot`, in a checkout."""

import time
from pathlib import Path

from goldentool.store.yaml.writing import dump

HOME = "golden/rulesets/bot"
CONFIG = "golden/goldentool.yaml"

# A model client. `ask` sends settings.json along, so a test can change a request. Most targets call that,
# so it does without urllib, whose import would double their start.
CLIENT = r"""
import json, os, socket

def post(body, path="/chat/completions", base="OPENAI_BASE_URL", headers={}):
    import urllib.request
    request = urllib.request.Request(os.environ[base] + path, json.dumps(body).encode(), headers)
    try:
        return urllib.request.urlopen(request).read().decode()
    except urllib.error.HTTPError as error:
        return error.read().decode()

def ask(text, **more):
    settings = json.load(open("settings.json")) if os.path.exists("settings.json") else {}
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": text}], **more, **settings})
    _, _, host, path = f"{os.environ['OPENAI_BASE_URL']}/chat/completions".split("/", 3)
    head = f"POST /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {len(body)}"
    with socket.create_connection(host.split(":")) as line:
        line.sendall(f"{head}\r\n\r\n{body}".encode())
        reply = line.makefile("rb").read().split(b"\r\n\r\n", 1)[1]
    return json.loads(reply)["choices"][0]["message"]["content"]
"""


class Lab:
    def __init__(self, checkout):
        self.checkout = checkout
        self.root, self.write, self.load = checkout.root, checkout.write, checkout.load
        self.write("llm.py", CLIENT)

    def __call__(self, *args, **options):
        return self.checkout(*args, **options)

    def config(self, **keys):
        self.write(CONFIG, dump({"format": 1, **keys}))

    def beside(self, name, value):
        self.write(f"{HOME}/{name}", value.encode() if isinstance(value, str) else dump(value))

    def ruleset(self, **keys):
        self.beside("ruleset.yaml", {"version": 1, **keys})

    def app(self, source, **keys):
        """A Python target, app:run."""
        self.write("app.py", source)
        self.ruleset(**{"target": {"python": "app:run"}, **keys})

    def fixture(self, name, input, output=..., **keys):
        expect = {} if output is ... else {"expect": {"output": output}}
        self.beside(f"fixtures/{name}.yaml", {"input": input, **expect, **keys})

    def record(self, *args, **options):
        self("justify", "-m", "set up", code=None)
        return self("record", *args, "-m", "why", **options)

    def recording(self, name):
        return self.load(f"{HOME}/recordings/{name}.yaml")["calls"]

    def run(self, *args, **options):
        """Each fixture's last result, by id."""
        return _by_id(self("run", *args, "--format", "json", **options))

    def traces(self, *rows, flags=(), code=0):
        self.checkout.lines("../traces.jsonl", *rows)
        return _by_id(
            self("traces", "check", "bot", "../traces.jsonl", *flags, "--format", "json", code=code)
        )

    def files_holding(self, *values):
        """In the work tree, git's directory and git's objects."""
        objects = self.checkout.git("cat-file", "--batch-all-objects", "--batch").out.encode()
        files = {str(path): path.read_bytes() for path in self.root.rglob("*") if path.is_file()}
        return [
            (name, value)
            for name, data in (files | {"git's objects": objects}).items()
            for value in values
            if value.encode() in data
        ]


def _by_id(done):
    return {result["fixture"].removeprefix("bot/"): result for result in done.json["results"]}


def is_gone(pid):
    """A killed process takes a moment to go, and stays a zombie where nothing reaps it."""
    for _ in range(200):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.05)
    return False
