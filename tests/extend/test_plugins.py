import shutil
import sys
from pathlib import Path

import pytest

import goldentool
from tests.lab import HOME

POINTS = """
[goldentool.rules]
near = sample_plugin:Near
caseless = sample_plugin:Caseless
short = sample_plugin:Short
unruly = sample_plugin:Unruly
broken = sample_plugin:Gone
[goldentool.targets]
letters = sample_plugin:Letters
unruly = sample_plugin:Unruly
[goldentool.importers]
arrows = sample_plugin:Arrows
rival = sample_plugin:Rival
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    shutil.copy(Path(__file__).with_name("sample_plugin.py"), folder)
    (info := folder / "sample_plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: sample-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(POINTS)
    return folder


@pytest.fixture
def lab(lab, site, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(site)])
    lab.ruleset()
    return lab


def judged(lab, code, **outputs):
    lab.checkout.lines(
        "../outputs.jsonl", *({"id": name, "output": value} for name, value in outputs.items())
    )
    return lab.run("--outputs", "../outputs.jsonl", code=code)


def test_a_rule_gets_its_options_and_the_whole_value_which_it_cannot_alter(lab):
    lab.ruleset(compare={"$.at": {"use": "near", "with": {"metres": 5}}})
    for name in "ab":
        lab.fixture(name, 0, {"at": {"x": 0}})
    results = judged(lab, 1, a={"at": {"x": 4}}, b={"at": {"x": 6}})
    assert results["a"]["status"] == "passed"
    assert results["b"]["findings"] == [
        {
            "kind": "change",
            "technique": "near",
            "in": "output",
            "path": "$.at",
            "severity": "major",
            "requirement": "is near the approved point",
            "expected": {"x": 0},
            "actual": {"x": 6},
            "message": "6 m away",
            "figures": {"metres": 6, "plugin": "near"},
        }
    ]
    lab("justify", "-m", "set up")
    judged(lab, 1, a={"at": {"x": 4}}, b={"at": {"x": 6}})
    lab("review", "--accept", "*", "-m", "it moved", "--yes")
    assert lab.load(f"{HOME}/fixtures/b.yaml")["expect"]["output"] == {"at": {"x": 6}}


def test_a_rule_for_texts_applies_below_its_path_and_leaves_the_rest_exact(lab):
    lab.fixture("a", 0, {"names": ["Ada", "Bo"], "n": 1}, compare={"$": {"use": "caseless"}})
    findings = judged(lab, 1, a={"names": ["ADA", "Cy"], "n": 2})["a"]["findings"]
    assert [(f["path"], f["technique"]) for f in findings] == [("$.names[1]", "caseless"), ("$.n", "exact")]


def test_a_check_holds_plain_or_under_not_and_its_words_are_redacted(lab):
    short = {"use": "short", "with": {"most": 3}}
    lab.fixture("plain", 0, checks=[short | {"severity": "critical"}])
    lab.fixture("inverted", 0, checks=[{"not": short}])
    results = judged(lab, 1, plain="long", inverted="long")
    [finding] = results["plain"]["findings"]
    assert (finding["kind"], finding["technique"], finding["severity"]) == ("violation", "short", "critical")
    assert results["inverted"]["status"] == "passed"
    assert lab.files_holding("lead@firm.org") == []
    results = judged(lab, 1, plain="ok", inverted="ok")
    assert results["plain"]["status"] == "passed"
    assert results["inverted"]["findings"][0]["message"] == 'holds, and must not: short {"most": 3}'


@pytest.mark.parametrize("place", ["compare", "checks", "not", "target"])
@pytest.mark.parametrize(
    ("use", "cause"),
    [
        ({"use": "absent"}, "is not installed"),
        ({"use": "unruly"}, "missing required field how"),
        ({"use": "unruly", "with": {"hwo": 1}}, "did you mean 'how'"),
        ({"use": "unruly", "with": {"how": "raises"}}, "crashed: KeyError"),
        ({"use": "unruly", "with": {"how": "exits"}}, "crashed: SystemExit"),
        ({"use": "unruly", "with": {"how": "unsure"}}, "the database is down"),
        *(({"use": "unruly", "with": {"how": how}}, "it must") for how in ("none", "true", "texts")),
    ],
)
def test_a_plugin_that_gives_no_verdict_is_an_error_that_names_it(lab, place, use, cause):
    keys = {"compare": {"$": use}, "checks": [use], "target": use}
    lab.ruleset(**{"checks": [{"not": use}]} if place == "not" else {place: keys[place]})
    lab.fixture("a", 0, "old")
    result = (lab.run(code=1) if place == "target" else judged(lab, 1, a="new"))["a"]
    assert result["status"] == "error"
    assert f"plug-in {use['use']}" in result["error"] and cause in result["error"]


@pytest.mark.parametrize(
    ("use", "cause"), [("absent", "not installed"), ("broken", "cannot be loaded"), ("short", "is no rule")]
)
def test_an_unusable_plugin_is_an_error_on_equal_values_too_and_costs_no_call(lab, use, cause):
    lab.app("def run(x): open('../called', 'w'); return 'same'", compare={"$": {"use": use}})
    lab.fixture("a", 0, "same")
    assert cause in lab.run(code=1)["a"]["error"]
    assert not (lab.root / "../called").exists()
    assert goldentool.load_ruleset("bot", lab.root).check("a", "same").status == "error"


def test_a_check_of_the_output_is_not_passed_over_in_a_fixture_that_expects_a_failure(lab):
    short = [{"use": "short", "with": {"most": 9}}]
    lab.ruleset(target={"use": "letters"}, failure_codes={"EMPTY": "No letters."}, checks=short)
    lab.fixture("a", "", expect={"failure": "EMPTY"})
    lab.fixture("b", "", expect={"failure": "EMPTY"}, checks=short)
    results = lab.run(code=1)
    assert results["a"]["status"] == "passed"
    assert "has no output to check" in results["b"]["error"]


def test_a_target_gives_python_values_and_what_it_keeps_is_closed(lab):
    lab.ruleset(target={"use": "letters"})
    for name in ("cab", "fed"):
        calls = [{"name": "split", "args": {"as": ["a", "set"]}}]
        lab.fixture(name, name, expect={"output": sorted(name), "tools": calls})
    lab.fixture("empty", "", [])
    results = lab.run("--jobs", "1", code=1)
    assert [results[name]["status"] for name in ("cab", "fed")] == ["passed", "passed"]
    assert "EMPTY, which is not in the ruleset's failure_codes" in results["empty"]["error"]
    assert (lab.root / "../connection.log").read_text() == "open\nclosed\n"


def test_an_importer_is_found_by_content_or_by_name(lab):
    lab("justify", "-m", "set up")
    lab.write("../runs.csv", "a -> one\nb -> two\n")
    lab("import", "bot", "../runs.csv", "-m", "why")
    assert lab.load(f"{HOME}/fixtures/b.yaml") == {
        "input": "b",
        "expect": {"output": "two"},
        "origin": "recorded",
    }
    lab.write("../runs.csv", "a -> one\nb -> rival\n")
    assert "arrows and rival both claim it" in lab("run", "--outputs", "../runs.csv", code=2).err
    results = lab.run("--outputs", "../runs.csv", "--as", "arrows", code=1)
    assert [result["status"] for result in results.values()] == ["passed", "failed"]
    assert len(lab("runs", "import", "bot", "../runs.csv", "--as", "rival").out.split()) == 2
    assert "yaml, arrows, rival" in lab("run", "--outputs", "../runs.csv", "--as", "x", code=2).err
    lab.checkout.lines("../own.jsonl", {"id": "a", "output": "one", "description": "a -> one"})
    lab.run("bot/a", "--outputs", "../own.jsonl")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("c -> d\nnone\n", ":2: the plug-in arrows: no arrow"), ("c -> d -> e\n", "arrows crashed")],
)
def test_an_importers_fault_imports_nothing(lab, text, cause):
    lab("justify", "-m", "set up")
    lab.write("../runs.txt", text)
    assert cause in lab.checkout.refuses("import", "bot", "../runs.txt", "-m", "why")


NEAR, SHORT = {"use": "near", "with": {"metres": 2}}, {"use": "short", "with": {"most": 2}}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, {"compare": {"$": NEAR}}),
        ({"compare": {"$": NEAR}}, {"compare": {"$": NEAR | {"with": {"metres": 1}}}}),
        ({"compare": {"$": NEAR}}, {"compare": {"$": "exact"}}),
        ({"checks": [SHORT]}, {"checks": [SHORT | {"with": {"most": 1}}]}),
        ({"target": {"use": "letters"}}, {"target": {"use": "letters", "with": {"a": 1}}}),
    ],
)
def test_the_guard_and_diff_import_no_plugin_and_any_change_to_one_may_weaken(lab, site, old, new):
    lab.ruleset(**old)
    lab.fixture("a", 0, {"x": 1})
    lab("justify", "-m", "set up")
    lab.checkout.commit()
    lab.ruleset(**new)
    lab("justify", "-m", "another setting")
    script = (
        "import sys\nfrom goldentool.__main__ import main\n"
        "for sys.argv[1:] in (['hook', 'pre-commit'], ['verify'], ['diff']):\n"
        "    try: main()\n    except SystemExit as leaving: assert not leaving.code\n"
        "assert 'sample_plugin' not in sys.modules"
    )
    assert "WEAKENED" in lab.checkout.sh("python", "-c", script, env={"PYTHONPATH": str(site)}).out.upper()


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"with": {}}, "needs exactly one of"),
        ({"within": 1, "with": {}}, "goes with use"),
        ({"use": "near", "with": [1]}, "$.compare['$.a'].with: expected object"),
        ({"use": "near", "metres": 1}, "unknown key 'metres'"),
    ],
)
def test_the_form_of_a_plugins_entry_is_checked(lab, rule, cause):
    lab.ruleset(compare={"$.a": rule})
    assert cause in lab("verify", code=1).text
