"""Stands in for an MCP server on stdio, and passes its lines to the seal: relay PORT LOGIN COMMAND..."""

import json
import os
import socket
import sys
import threading


def main(port: str, login: str, *command: str) -> None:
    server = json.dumps({"argv": command, "env": dict(os.environ), "cwd": os.getcwd()}).encode()
    with socket.create_connection(("127.0.0.1", int(port))) as seal:
        seal.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        head = f"MCP / HTTP/1.1\r\nProxy-Authorization: {login}\r\nContent-Length: {len(server)}\r\n\r\n"
        seal.sendall(head.encode() + server)

        def send() -> None:
            while data := os.read(0, 2**16):
                seal.sendall(data)
            seal.shutdown(socket.SHUT_WR)

        threading.Thread(target=send, daemon=True).start()
        while data := seal.recv(2**16):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
