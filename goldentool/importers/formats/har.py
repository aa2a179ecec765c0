"""HTTP Archives, as browsers, mitmproxy and Playwright save them."""

import base64
from collections.abc import Iterator
from urllib.parse import urlencode

from goldentool.core.accounting import Account, Fields, keys
from goldentool.core.outcome import Trace
from goldentool.core.values import Json
from goldentool.importers.built_in import BuiltInFormat
from goldentool.importers.exchanges import Exchange, Unzipper, headers_of, traces_of
from goldentool.providers.transport import Request, Response

_OF_THE_LOG = keys("version creator browser pages comment")
_OF_AN_ENTRY = keys("pageref startedDateTime time cache timings serverIPAddress connection comment")
_OF_A_MESSAGE = keys("httpVersion cookies queryString headersSize bodySize statusText redirectURL comment")


class HttpArchive(BuiltInFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        return isinstance(log := value.get("log"), dict) and isinstance(log.get("entries"), list)

    def runs_in(self, value: Json, line: int, account: Account) -> Iterator[Trace]:
        archive, unzipper = account.fields(value, "$"), Unzipper()
        log = archive.inner("log")
        entries = [account.fields(*item) for item in log.each("entries")]
        entries.sort(key=lambda entry: str(entry.rest.get("startedDateTime", "")))
        exchanges = [_exchange(entry, unzipper) for entry in entries]
        _close(log, _OF_THE_LOG)
        archive.close()
        return traces_of(exchanges, line, account)


def _close(fields: Fields, defined: frozenset[str]) -> None:
    """A name that starts with _ is the saving tool's own."""
    fields.drop([name for name in fields.rest if name in defined or name.startswith("_")])
    fields.close()


def _exchange(entry: Fields, unzipper: Unzipper) -> Exchange:
    asked, answered = entry.inner("request"), entry.inner("response")
    url, method = asked.take("url"), str(asked.take("method")).upper()
    status, fault = answered.take("status"), answered.take("_error", "_failureText")
    messages = []
    for fields, key in ((asked, "postData"), (answered, "content")):
        body, headers = fields.inner(key), headers_of(_pairs(fields, "headers"))
        if kind := body.take("mimeType"):
            headers.setdefault("content-type", str(kind))
        text, form = body.take("text"), urlencode(_pairs(body, "params"))
        data = str(text or form).encode()
        data = base64.b64decode(data) if body.take("encoding") == "base64" else data
        if not data and fields is answered and body.take("size", "_file"):
            fault = fault or "its reply was saved without its content"
        messages.append(unzipper.plain(headers, data, fields.place))
        _close(body, keys("size compression comment"))
        _close(fields, _OF_A_MESSAGE)
    _close(entry, _OF_AN_ENTRY)
    request, response = Request(method, "", *messages[0]), Response(status, *messages[1])
    return Exchange.of(entry.place, url, request, response, str(fault) if fault else None)


def _pairs(fields: Fields, key: str) -> list[tuple[str, Json]]:
    items = (fields.account.fields(*item) for item in fields.each(key))
    return [(str(item.take("name")), item.take("value", default="")) for item in items]
