"""From the options of `add` and `edit` to the parts of a fixture that they set."""

from collections.abc import Mapping

from msgspec import UNSET

from goldentool.authoring.fixtures import FixtureFields
from goldentool.cli.options import json_option


def fields_from(
    input: str | None,
    output: str | None,
    failure: str | None,
    tools: str | None,
    documents: Mapping[str, bytes | None],
    pins: list[str] | None,
    ignore: list[str] | None,
    tags: list[str] | None,
    description: str | None,
) -> FixtureFields:
    return FixtureFields(
        input=UNSET if input is None else json_option(input, "--input"),
        output=UNSET if output is None else json_option(output, "--output"),
        failure=failure,
        tools=UNSET if tools is None else json_option(tools, "--tools"),
        documents=documents,
        pins=pins or [],
        ignore=ignore or [],
        tags=tags or [],
        description=description,
    )
