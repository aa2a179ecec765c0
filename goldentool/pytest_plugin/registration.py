"""The plugin's parts that are registered only once a session needs them."""

from typing import TypeVar

import pytest

T = TypeVar("T")


def registered(config: pytest.Config, name: str, part: type[T]) -> T:
    """The session's one instance, made from its configuration on first use."""
    found = config.pluginmanager.get_plugin(name)
    if not isinstance(found, part):
        found = part(config)  # type: ignore[call-arg]
        config.pluginmanager.register(found, name)
    return found
