"""A file's value as a typed record, with messages that name the line."""

from typing import TypeVar

from goldentool.core.errors import BadFile
from goldentool.core.typed import Misfit, parse
from goldentool.core.values import Json

T = TypeVar("T")


def convert(value: Json, model: type[T], path: str, data: bytes | None = None) -> T:
    try:
        return parse(value, model)
    except Misfit as misfit:
        if value is None:
            raise BadFile(path, "is empty") from None
        from goldentool.store.yaml.positions import line_of

        line = line_of(data.decode("utf-8-sig"), misfit.location + misfit.key) if data else None
        raise BadFile(path, str(misfit), line) from None
