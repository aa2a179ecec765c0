"""Where CI gets goldentool. It is not on PyPI, where its bare name could be anybody's package."""

import json
import re
from importlib.metadata import PackageNotFoundError, distribution

from goldentool.core.errors import GoldenError

_EXAMPLE = "git+https://HOST/PATH@COMMIT"
_PLACE = re.compile(r"(goldentool(?:\[[\w, ]+\])? ?@ ?)?((?:git\+)?(?:https|ssh|file)://\S+)|\.?/[^\n]+")
_LOGIN = re.compile(r"(?<=https://)[^/@]+@")


def require_source(text: str) -> str:
    """The source as pip takes it."""
    found = _PLACE.fullmatch(text.strip())
    if not found or "${{" in text or not text.isprintable():
        raise GoldenError(
            f"--install-from takes a URL such as {_EXAMPLE}, or a path that starts with ./ in this "
            "repository. goldentool is not on PyPI, so a bare name would install somebody else's package."
        )
    name, url = found[1] or "", found[2]
    if not url:
        return found[0]
    if _LOGIN.search(url):
        raise GoldenError(
            "--install-from holds a login, which would be committed; leave it out, "
            "and give git its credentials in a step of the workflow"
        )
    is_repository = not url.startswith("git+") and re.search(r"\.git(@[^#]+)?(#.*)?$", url)
    return name + ("git+" if is_repository else "") + url


def own_source() -> str | None:
    """The commit that the running copy was installed from, if pip noted one that CI could reach."""
    try:
        origin = json.loads(distribution("goldentool").read_text("direct_url.json") or "{}")
    except (PackageNotFoundError, ValueError):
        return None
    control, url = origin.get("vcs_info", {}), origin.get("url", "")
    if control.get("vcs") != "git" or not url.startswith(("https://", "ssh://")):
        return None
    folder = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    return f"git+{_LOGIN.sub('', url)}@{control['commit_id']}{folder}"
