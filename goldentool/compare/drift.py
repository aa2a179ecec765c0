"""Drift: where a fixture's input or expected output no longer fits the contract."""

from msgspec import UNSET

from goldentool.compare.contracts import Schema
from goldentool.core.fixture import FixtureFile
from goldentool.core.paths import format_path


def drift(fixture: FixtureFile, input_schema: Schema | None, output_schema: Schema | None) -> list[str]:
    output = fixture.expect.output if fixture.expect else UNSET
    # A fixture that expects a failure may well hold an input that the contract forbids.
    input = UNSET if fixture.expect and fixture.expect.failure else fixture.input
    return [
        f"{side} contract: {format_path(breach.location)} "
        + ("is now required" if breach.keyword == "required" else f"does not fit: {breach.message}")
        for side, schema, value in (("input", input_schema, input), ("output", output_schema, output))
        if schema and value is not UNSET
        for breach in schema.breaches(value)
    ]
