"""A loopback server that stands for the world, over HTTP or TLS, and logs what it is asked."""

import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme

PICTURE = bytes(range(256)) * 4
TOKEN, COOKIE, SIGNATURE = "granted-7d1f0c2b9a", "cookie-51be77a0c3", "signed-93aa10fe42"


class Shop(ThreadingHTTPServer):
    """With `authority`, a file, it speaks TLS and writes there the certificate that vouches for it."""

    def __init__(self, authority=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"{'localhost' if authority else '127.0.0.1'}:{self.server_port}"
        self.url, self.log, self.bodies = f"http{'s' * bool(authority)}://{self.address}", [], []
        if authority:
            ca, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            ca.issue_cert("localhost").configure_cert(context)
            ca.cert_pem.write_to_path(authority)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    @property
    def refunds(self):
        return sum(line.startswith("POST /refunds") for line in self.log)


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.headers.get("content-encoding") == "aws-chunked":
            body = body.split(b"\r\n")[1]
        self.server.log.append(f"{self.command} {self.path}")
        self.server.bodies.append(body)
        status, headers, reply = 200, [], {"path": self.path.partition("?")[0], "size": len(body)}
        match reply["path"]:
            case "/picture":
                headers, reply = [("content-type", "image/png")], PICTURE
            case "/old":
                status, headers = 302, [("location", f"/orders/1?X-Amz-Signature={SIGNATURE}")]
            case "/login":
                headers = [("set-cookie", f"session={COOKIE}; HttpOnly"), ("set-cookie", "theme=dark")]
                reply = {"access_token": TOKEN}
            case "/echo":
                reply = {"saw": [self.headers.get("authorization"), self.headers.get("cookie")]}
            case "/files/a%20b":
                reply = b""
            case "/spaced":
                reply = b'{ "total":  19.90 }'
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in [*headers, ("content-length", len(data)), ("x-total-count", 7)]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data * (self.command != "HEAD"))

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = _handle

    def log_message(self, *_):
        pass
