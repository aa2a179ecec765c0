import re
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from scripts import write_reference
from tests.checkout import SOURCE

README = SOURCE / "README.md"
MANUAL = sorted(SOURCE.glob("docs/*.md"))


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    return [link for token in inline if (link := token.attrGet("href") or token.attrGet("src"))]


def anchors(page):
    """As GitHub and GitLab make them."""
    found = []
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            words = "".join(child.content for child in heading.children)
            found.append(re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if n else name for name in found for n in range(found.count(name))}


def dead_links(page):
    for link in links(page):
        scheme, _, path, _, anchor = urlsplit(link)
        target = (page.parent / unquote(path)).resolve() if path else page
        if not scheme and not (target.exists() and (not anchor or anchor in anchors(target))):
            yield link


def test_a_dead_link_or_anchor_is_found(tmp_path):
    page = tmp_path / "a.md"
    live = "[a](#the-run-command) [b](a.md#the-run-command-1) [c](https://example.com/x) `[d](code.md)`"
    dead = "| x |\n| - |\n| [e](b.md) ![f](c.png) [g](a.md#comment) |"
    page.write_text(f"# The `run` command\n## The run command?\n```\n# comment\n```\n{live}\n\n{dead}\n")
    assert list(dead_links(page)) == ["b.md", "c.png", "a.md#comment"]


def test_no_link_is_dead():
    pages = [README, *MANUAL, *SOURCE.glob("examples/**/*.md")]
    assert [(str(page.relative_to(SOURCE)), link) for page in pages for link in dead_links(page)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in MANUAL} - set(links(README)) == set()


def test_the_command_reference_is_current():
    assert write_reference.PAGE.read_text() == write_reference.page(), "run scripts/write_reference.py"


def test_a_recipes_code_is_that_of_an_app_which_is_tested():
    def flat(text):
        return " ".join(text.split())

    apps = [*SOURCE.glob("examples/frameworks/*/app.py"), SOURCE / "golden/rulesets/fastapi/ruleset.yaml"]
    tested = [flat(app.read_text()).replace("examples.frameworks.fastapi_service.", "") for app in apps]
    blocks = [each for each in tokens(SOURCE / "examples/README.md") if each.info in ("python", "yaml")]
    assert len(blocks) == len(list(SOURCE.glob("examples/frameworks/*/app.py")))
    assert [each.content for each in blocks if not any(flat(each.content) in app for app in tested)] == []
