"""Templates, and the datasets that they carry."""

import pytest

from tests.checkout import Checkout
from tests.release.keys import release

APP = """
def quote(item, datasets, documents):
    return {"prices": datasets["prices"], "documents": sorted(documents)}
"""
PRICES = [{"item": "tea", "code": "007"}]
BASE, QUOTES = "golden/rulesets/base", "golden/rulesets/quotes"


def add_quote(ruleset, *options):
    output = {"prices": PRICES, "documents": ["terms.txt"]}
    case = "--input", {"item": "tea"}, "--output", output, "--document", "terms.txt"
    return "add", f"{ruleset}/tea", *case, *options, "-m", "a quote"


@pytest.fixture
def shop(signing):
    signing.write("shop.py", APP)
    signing.write("terms.txt", "Thirty days.")
    signing.write("prices.yaml", "- {item: tea, code: '007'}\n")
    assert signing("dataset", "add", "prices", "prices.yaml").out.startswith("prices@v1 sha256:")
    return signing


@pytest.fixture
def template(shop):
    shop("new", "base", "--template", "--python", "shop:quote")
    shop.write("schemas/quote.json", '{"$ref": "shared.json"}')
    shop.write("schemas/shared.json", '{"required": ["prices"]}')
    shop.set(f"{BASE}/ruleset.yaml", contract={"output": "/schemas/quote.json"})
    shop("justify", "-m", "a contract")
    shop(*add_quote("base", "--dataset", "prices@v1"))
    shop.write(f"{BASE}/recordings/tea.yaml", "calls: []\n")
    shop("justify", "-m", "a recording")
    release(shop, "base")
    return shop


def test_the_target_gets_exactly_the_pinned_version_and_the_evidence_names_it(shop):
    shop("new", "quotes", "--python", "shop:quote")
    for pin, cause in {"prices": "floats", "prices@latest": "floats", "prices@v9": "no dataset"}.items():
        assert cause in shop.refuses(*add_quote("quotes", "--dataset", pin))
    shop(*add_quote("quotes", "--dataset", "prices@v1"))
    shop.write("newer.csv", b"\xef\xbb\xbfitem;code\r\ncoffee;008\r\n")
    pin, digest = shop("dataset", "add", "prices", "newer.csv").out.split()
    assert pin == "prices@v2"
    release(shop, "quotes")
    evidence = shop.load(f"{QUOTES}/versions/v1.yaml")
    assert evidence["datasets"] == {
        "prices@v1": shop.load(f"{QUOTES}/fixtures/tea.yaml")["datasets"]["prices"]["digest"]
    }
    assert digest not in evidence["datasets"].values()
    shop("version", "new", "quotes")
    shop("edit", "quotes/tea", "--dataset", pin, "-m", "newer prices")
    findings = shop.report("quotes", code=1)["results"][0]["findings"]
    assert sorted(finding["actual"] for finding in findings) == ["008", "coffee"]


def test_a_dataset_version_never_changes_and_a_floating_missing_or_altered_one_is_an_error(shop):
    shop("new", "quotes", "--python", "shop:quote")
    shop(*add_quote("quotes", "--dataset", "prices@v1"))
    shop.commit()
    data, fixture = "golden/datasets/prices/v1.yaml", f"{QUOTES}/fixtures/tea.yaml"
    assert "never changes" in shop.refuses("dataset", "add", "prices@v1", "prices.yaml")
    assert "never changes" in shop.refuses("edit", data, "-m", "a", code=1)
    assert "portable" in shop.refuses("dataset", "add", "../x", "prices.yaml")
    assert ".csv, .json or .yaml" in shop.refuses("dataset", "add", "terms", "terms.txt")
    for change, cause in [
        (lambda: shop.replace(data, "007", "009"), "was altered"),
        (lambda: shop.git("rm", "-q", data), "no dataset prices@v1"),
        (lambda: shop.replace(fixture, "prices@v1", "prices@latest"), "floats"),
    ]:
        change()
        run = shop("run", "quotes", code=None)
        assert run.code in (1, 2)
        assert cause in run.text
        shop.commit()
        assert cause in shop.notices("--base", "HEAD~1", code=1)
        shop.git("reset", "-q", "--hard", "HEAD~1")
    shop.set(fixture, datasets={"prices": {"inline": PRICES}})
    assert "only a template holds inline data" in shop.refuses("justify", "-m", "inline")


def test_a_templates_inline_data_is_bounded(shop):
    shop("new", "base", "--template", "--python", "shop:quote")
    for name, text in {"rows": "n\n" + "1\n" * 201, "bytes": "n\n" + "a" * 70_000}.items():
        shop.write(f"{name}.csv", text)
        shop("dataset", "add", name, f"{name}.csv")
        assert "the limit is 200 rows and 65536 bytes" in shop.refuses(
            *add_quote("base", "--dataset", f"{name}@v1")
        )


def test_adoption_copies_the_tagged_version_and_then_neither_side_touches_the_other(template):
    assert template.load(f"{BASE}/fixtures/tea.yaml")["datasets"] == {"prices": {"inline": PRICES}}
    template("version", "new", "base")
    template("edit", "base/tea", "--tag", "later", "-m", "after the tag")
    assert "signed by first@signers.org" in template("new", "quotes", "--from", "base@v1").err
    template("new", "twin", "--from", "base@active")
    rules, fixture = template.load(f"{QUOTES}/ruleset.yaml"), template.load(f"{QUOTES}/fixtures/tea.yaml")
    assert "template" not in rules
    assert rules["adopted_from"]["tag"] == template.git("rev-parse", "golden/base/v1").out.strip()
    assert "tags" not in fixture
    assert fixture["source"] == {"template": "base@v1"}
    assert fixture["datasets"]["prices"]["pin"].startswith("prices@base-v1-")
    assert template.read(f"{QUOTES}/recordings/tea.yaml") == "calls: []\n"
    assert [entry["action"] for entry in template.entries("quotes/tea")] == ["adopt"]
    template("rm", "base/tea", "-m", "the template moves on")
    template.write("schemas/shared.json", '{"required": ["more"]}')
    template("run", "quotes", "twin")
    template("edit", "quotes/tea", "--output", 1, "-m", "the copy moves on")
    template("run", "base@v1")
    template.commit()
    template("verify", "--base", "HEAD~1")


def test_adoption_from_another_repository_verifies_its_tag(template, adopter):
    url = template.root.as_uri()
    adopter.write("mine.py", APP)
    adopter("new", "quotes", "--from", "base@v1", "--repo", url, "--python", "mine:quote")
    assert adopter.load(f"{QUOTES}/ruleset.yaml")["adopted_from"]["repo"] == url
    adopter("run")
    adopter("verify")
    release(template, "triage")
    assert "is not a template" in adopter.refuses("new", "b", "--from", "triage@v1", "--repo", url)
    assert "no tag golden/base/v2" in adopter.refuses("new", "b", "--from", "base@v2", "--repo", url)
    assert "git clone failed" in adopter.refuses("new", "b", "--from", "base@v1", "--repo", f"{url}/absent")
    assert "exists already" in adopter.refuses("new", "quotes", "--from", "base@v1", "--repo", url)
    assert "no template absent" in adopter.refuses("new", "b", "--from", "absent@v1")
    template.git("tag", "-fam", "unsigned", "golden/base/v1", "golden/base/v1^{}")
    assert "not signed" in adopter.refuses("new", "b", "--from", "base@v1", "--repo", url)
    assert "not signed" in template.refuses("new", "b", "--from", "base@v1")


@pytest.fixture
def adopter(triage, tmp_path):
    (tmp_path / "adopter").mkdir()
    adopter = Checkout(tmp_path / "adopter", triage.env)
    adopter.git("init", "-q")
    adopter("init", "--no-hooks")
    return adopter
