"""The base of everything that is read from a file or written to one."""

from typing import Annotated, TypeAlias

import msgspec

from goldentool.core.values import Json

Text: TypeAlias = Annotated[str, msgspec.Meta(min_length=1)]
Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Positive: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Seconds: TypeAlias = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
Argv: TypeAlias = Annotated[list[str], msgspec.Meta(min_length=1)]
Texts: TypeAlias = Annotated[list[Text], msgspec.Meta(min_length=1)]
FunctionName: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"^[^:\s]+:[\w.]+$")]


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    def plain(self) -> Json:
        """The record as JSON values, without the fields that have their default."""
        return msgspec.json.decode(msgspec.json.encode(self, enc_hook=lambda choice: choice.plain()))

    def one_of_keys(self, *fields: str) -> str:
        """The one field among these that is set. Raises ValueError if there are none or several."""
        given = [field for field in fields if getattr(self, field) not in (None, msgspec.UNSET)]
        if len(given) != 1:
            names, found = (", ".join(name.rstrip("_") for name in group) for group in (fields, given))
            raise ValueError(f"needs exactly one of {names}" + (f", but has {found}" if given else ""))
        return given[0]
