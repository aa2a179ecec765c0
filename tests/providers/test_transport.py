import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from goldentool.providers.transport import Request, send


class ClosesLate(BaseHTTPRequestHandler):
    """It heeds `Connection: close`, and does not say so in its reply."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response_only(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        time.sleep(0.2)


def test_no_request_is_sent_on_a_connection_that_the_server_is_about_to_close():
    with ThreadingHTTPServer(("127.0.0.1", 0), ClosesLate) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            for body in (b"one", b"two", b"three"):
                reply = send(f"http://127.0.0.1:{server.server_port}", Request("POST", "/", {}, body), 30)
                assert reply.body == body
        finally:
            server.shutdown()
