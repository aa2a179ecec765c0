"""The shop that the apps here refund orders at. Each refund is one line of its log."""

import argparse
import json
import ssl
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOTALS = {4471: "19.90", 5120: "64.00"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        order = self.path.removeprefix("/orders/")
        if order.isdigit() and int(order) in TOTALS:
            self.reply(200, {"order": int(order), "total": TOTALS[int(order)]})
        else:
            self.reply(404, {"error": "no such order"})

    def do_POST(self):
        order = json.loads(self.rfile.read(int(self.headers["content-length"]))).get("order")
        if self.path == "/refunds" and order in TOTALS:
            with open(options.log, "a") as log:
                print("refund", order, TOTALS[order], file=log)
            self.reply(201, {"order": order, "refunded": TOTALS[order]})
        else:
            self.reply(404, {"error": "no such order"})

    def reply(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", len(body))
        self.end_headers()
        self.wfile.write(body)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("log")
parser.add_argument("--port", type=int, default=8765, help="0 takes a free one")
parser.add_argument("--tls", metavar="PEM", help="a file with the private key and the certificate")
options = parser.parse_args()

server = ThreadingHTTPServer(("127.0.0.1", options.port), Handler)
if options.tls:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(options.tls)
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(f"{'https' if options.tls else 'http'}://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
