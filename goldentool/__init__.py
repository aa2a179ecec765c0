"""Golden fixtures for LLM features and agents."""

# The git hook imports this package on every commit, so nothing is loaded until it is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from goldentool.api import Finding, Fixture, GoldenError, Ruleset, Verdict, load_ruleset

__all__ = ["Finding", "Fixture", "GoldenError", "Ruleset", "Verdict", "load_ruleset"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from goldentool import api

        return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__} - {"TYPE_CHECKING"})
