"""promptfoo's JSON assertions, as `python` checks. An output may be JSON, or the text of JSON."""

import json
from typing import Any


def _parsed(output: Any) -> Any:
    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    return json.loads(output, parse_constant=refuse) if isinstance(output, str) else output


def _typed(value: Any) -> Any:
    """Python would take true for 1."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    return [_typed(item) for item in value] if isinstance(value, list) else (value, isinstance(value, bool))


def is_json(output: Any, /, schema: Any = None) -> Any:
    try:
        parsed = _parsed(output)
    except ValueError as error:
        return False, f"is not JSON: {error}"
    if schema is None:
        return True
    from jsonschema import Draft7Validator
    from referencing import Registry

    # With a registry of its own, jsonschema fetches no $ref.
    validator = Draft7Validator(schema, registry=Registry(), format_checker=Draft7Validator.FORMAT_CHECKER)
    breach = next(validator.iter_errors(parsed), None)
    return True if breach is None else (False, f"{breach.json_path}: {breach.message}")


def equals_json(output: Any, /, value: Any) -> Any:
    try:
        return _typed(_parsed(output)) == _typed(value) or (False, f"is not {json.dumps(value)}")
    except ValueError as error:
        return False, f"is not JSON: {error}"
