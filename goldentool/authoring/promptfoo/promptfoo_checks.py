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
    # jsonschema would pass over each format whose optional library is missing.
    from jsonschema_rs import Draft7Validator, Draft202012Validator

    def unfetched(uri: str) -> Any:
        raise LookupError(f"the $ref {uri} is not fetched")

    later = ("uuid", "duration")
    formats = {name: Draft202012Validator({"format": name}, validate_formats=True).is_valid for name in later}
    validator = Draft7Validator(schema, formats=dict(formats), validate_formats=True, retriever=unfetched)
    breach = next(validator.iter_errors(parsed), None)
    if breach is None:
        return True
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in breach.instance_path)
    return False, f"${path}: {breach.message}"


def equals_json(output: Any, /, value: Any) -> Any:
    try:
        return _typed(_parsed(output)) == _typed(value) or (False, f"is not {json.dumps(value)}")
    except ValueError as error:
        return False, f"is not JSON: {error}"
