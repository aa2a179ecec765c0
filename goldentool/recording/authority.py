"""TLS on both sides of the seal: a certificate authority for one batch, and whom the real servers need."""

import os
import ssl
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

# The variables through which programs are told whom to trust.
BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE", "GIT_SSL_CAINFO")
EXTRA = "NODE_EXTRA_CA_CERTS"


class Authority:
    """Its key is never written, and only processes that are given `environment` trust it."""

    def __init__(self) -> None:
        import trustme

        self._ca = trustme.CA(organization_name="goldentool")
        self.certificate = self._ca.cert_pem.bytes().decode()
        self._folder = tempfile.TemporaryDirectory(prefix="goldentool-")
        self._lock = threading.Lock()
        self._servers: dict[str, ssl.SSLContext] = {}
        self._bundles: dict[tuple[str, ...], str] = {}

    def serving(self, host: str) -> ssl.SSLContext:
        with self._lock:
            if host not in self._servers:
                context = self._servers[host] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.set_alpn_protocols(["http/1.1"])
                context.sni_callback = self._for_name
                self._ca.issue_cert(host).configure_cert(context)
            return self._servers[host]

    def _for_name(self, connection: Any, name: str | None, _: object) -> None:
        """A client that looked the name up itself connects to an address, and checks the name."""
        if name:
            connection.context = self.serving(name)

    def environment(self, env: Mapping[str, str], root: str) -> dict[str, str]:
        """The target keeps its own authorities too, for the hosts that `allow` lets it reach."""
        own = files_in(env, root)
        default = () if env.get("SSL_CERT_FILE") else (ssl.get_default_verify_paths().cafile or "",)
        return dict.fromkeys(BUNDLES, self._bundle(*own, *default)) | {
            EXTRA: self._bundle(*files_in(env, root, EXTRA))
        }

    def _bundle(self, *files: str) -> str:
        with self._lock:
            if files not in self._bundles:
                path = self._bundles[files] = f"{self._folder.name}/{len(self._bundles)}.pem"
                parts = [Path(file).read_bytes() for file in files if os.path.isfile(file)]
                Path(path).write_bytes(b"\n".join([self.certificate.encode(), *parts]))
            return self._bundles[files]

    def close(self) -> None:
        self._folder.cleanup()


def files_in(env: Mapping[str, str], root: str, *names: str) -> list[str]:
    return list(
        dict.fromkeys(os.path.join(root, env[name]) for name in names or (*BUNDLES, EXTRA) if env.get(name))
    )


class Trusted:
    """The authorities that a target trusts, which the seal trusts in its place."""

    def __init__(self, env: Mapping[str, str], root: str) -> None:
        self._waiting: list[tuple[str | None, ...]] = [(file,) for file in files_in(env, root)]
        self._known = set(self._waiting)
        self._lock = threading.Lock()
        self._context: ssl.SSLContext | None = None
        self.unverified: set[str] = set()

    def add(self, *source: str | None) -> None:
        """A file, a folder and PEM text, as `load_verify_locations` takes them."""
        with self._lock:
            self._waiting += [] if source in self._known else [source]
            self._known.add(source)

    def context_for(self, host: str) -> ssl.SSLContext:
        """Loading certificates is slow, and a replay needs none."""
        if host in self.unverified:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            return context
        with self._lock:
            self._context = self._context or ssl.create_default_context()
            while self._waiting:
                with suppress(OSError):
                    self._context.load_verify_locations(*self._waiting.pop())
            return self._context
