import json

import jsonschema
import pytest

from goldentool.store.yaml.reading import parse_file
from scripts.write_schemas import FOLDER, KINDS, schema_text
from tests.checkout import SOURCE


def validator(name):
    return jsonschema.Draft202012Validator(json.loads((FOLDER / f"{name}.schema.json").read_text()))


@pytest.mark.parametrize("name", KINDS)
def test_a_shipped_schema_is_that_of_its_model(name):
    shipped = (FOLDER / f"{name}.schema.json").read_text()
    assert json.loads(shipped) == json.loads(schema_text(KINDS[name])), "run scripts/write_schemas.py"


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("ruleset", "ruleset.yaml"), ("fixture", "fixtures/*.yaml"), ("recording", "recordings/*.yaml")],
)
def test_an_editor_accepts_the_examples_and_flags_an_unknown_key(name, pattern):
    values = [parse_file(path.read_bytes(), str(path)) for path in (SOURCE / "examples").rglob(pattern)]
    assert values
    for value in values:
        validator(name).validate(value)
        assert not validator(name).is_valid(value | {"chekcs": []})
