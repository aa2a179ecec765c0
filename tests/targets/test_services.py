import socket
import sys

import pytest

from tests.lab import is_gone

SERVICE = """
import http.server, json, os, sys, threading, time, llm

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self, body=b""):
        self.send_response(200)
        self.send_header("content-length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.do_GET(llm.ask(question).encode())
        time.sleep(0.05)
        llm.ask("afterwards " + question)

print(os.getpid(), file=open("../pids", "a"), flush=True)
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def serve(lab, port, source=SERVICE):
    lab.write("service.py", source)
    url = f"http://127.0.0.1:{port}"
    http = {"url": f"{url}/ask", "start": [sys.executable, "service.py", str(port)], "ready": f"{url}/health"}
    lab.ruleset(target={"http": http}, network={"mode": "sealed"})


@pytest.mark.parametrize("is_fixed", [False, True])
def test_a_service_is_started_in_the_seal_and_no_run_gets_anothers_recording(lab, service, is_fixed):
    with socket.create_server(("127.0.0.1", 0)) as free:
        serve(lab, free.getsockname()[1] if is_fixed else "${PORT}")
    for name in "abcd":
        lab.fixture(name, name, f"re: {name}")
    lab.record("--jobs", "2")
    asked = [[call["request"]["messages"][0]["content"] for call in lab.recording(name)] for name in "abcd"]
    assert asked == [[name, f"afterwards {name}"] for name in "abcd"]
    lab.run("--jobs", "2")
    pids = (lab.root / "../pids").read_text().split()
    assert (len(service.seen), len(pids)) == (8, 2 if is_fixed else 4)
    assert all(map(is_gone, pids))


def test_a_service_that_does_not_start_or_whose_port_is_taken_is_an_error(lab, service):
    lab.fixture("a", "a", "x")
    serve(lab, "${PORT}", "raise SystemExit('no database')")
    assert "the service exited with 1: no database" in lab.run(code=1)["a"]["error"]
    serve(lab, service.server_port)
    assert "already, and is not inside the seal" in lab.run(code=1)["a"]["error"]
    assert service.seen == []


def test_record_says_so_where_it_cannot_see_a_service(lab, service):
    service.answer = lambda _: "x"
    lab.ruleset(target={"http": {"url": service.url}})
    lab.fixture("a", "a", "x")
    assert "a service that goldentool did not start" in lab.record().err
