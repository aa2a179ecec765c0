"""The folders that come with goldentool: examples, hooks and schemas."""

from pathlib import Path


def shipped(name: str) -> Path:
    """A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).resolve().parent.parent
    return package / "shipped" / name if (package / "shipped").is_dir() else package.parent / name
