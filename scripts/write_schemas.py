"""Writes schemas/ from the typed models. A test fails when the two differ."""

import json
from pathlib import Path

import msgspec

from goldentool.core.audit import Entry, Erasure, Tombstone
from goldentool.core.choices import TechniqueEntry
from goldentool.core.config import Config
from goldentool.core.fixture import FixtureFile
from goldentool.core.recording import Recording
from goldentool.core.report import Report
from goldentool.core.ruleset import Calibration, Critic, Embedding, Judge, RulesetFile
from goldentool.core.versions import ActivationRequest, FormerSigners, TagNote

FOLDER = Path(__file__).resolve().parent.parent / "schemas"
KINDS = {
    "goldentool": Config,
    "ruleset": RulesetFile,
    "fixture": FixtureFile,
    "recording": Recording,
    "judge": Judge,
    "critic": Critic,
    "embedding": Embedding,
    "calibration": Calibration,
    "audit-entry": Entry,
    "tombstone": Tombstone,
    "erasure": Erasure,
    "request": ActivationRequest,
    "tag-note": TagNote,
    "former-signers": FormerSigners,
    "report": Report,
}


def schema_text(model: type) -> str:
    definitions: dict[str, object] = {}

    def schema_of(kind: object) -> dict[str, object]:
        [schema], found = msgspec.json.schema_components([kind], schema_hook=reference)
        definitions.update(found)
        return schema

    def reference(choice: type[TechniqueEntry]) -> dict[str, object]:
        """A rule, check or target may be any that its registry has."""
        if choice.__name__ not in definitions:
            definitions[choice.__name__] = {}
            definitions[choice.__name__] = schema_of(choice.form(choice.registry.names))
        return {"$ref": f"#/$defs/{choice.__name__}"}

    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema_of(model),
        "$defs": definitions,
    }
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    for name, kind in KINDS.items():
        (FOLDER / f"{name}.schema.json").write_text(schema_text(kind), encoding="utf-8")
