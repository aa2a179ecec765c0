import json
import shutil
from pathlib import Path

import pytest

from goldentool.authoring.promptfoo.assertions import to_check
from goldentool.authoring.promptfoo.importing import convert_config
from goldentool.authoring.promptfoo.omissions import Unconvertible
from goldentool.authoring.promptfoo.promptfoo_checks import is_json
from goldentool.core.errors import BadFile
from goldentool.store.project import Project
from goldentool.store.yaml.reading import parse_file
from tests.programs import need_program

CONFIG = "evals/promptfooconfig.yaml"


def converted(checkout, text):
    return convert_config(Project(str(checkout.root)), str(checkout.write(CONFIG, text)))


def account(result):
    return "\n".join(f"{place} | {what} | {why}" for place, what, why in result.omissions)


def table_of(name):
    return json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def test_a_schema_passes_and_fails_as_it_does_in_promptfoo():
    table = table_of("schema_verdicts.json")
    for case in table["cases"]:
        args = to_check("is-json", case["test"]["assert"][0]["value"], False)["python"]["args"]
        ours = ["+" if is_json(text, **args) is True else "-" for text in table["outputs"]]
        differing = [o for o, a, b in zip(table["outputs"], ours, case["verdicts"], strict=True) if a != b]
        assert not differing, args


@pytest.mark.parametrize("name", ["verdicts.json", "script_verdicts.json"])
def test_checks_pass_and_fail_as_promptfoo_does(triage, name):
    """The verdicts are those of promptfoo 0.121.20; ask_promptfoo.mjs writes them."""
    table = table_of(name)
    if "javascript" in str(table):
        need_program("node")
    tests = [case["test"] | {"description": f"case {n}"} for n, case in enumerate(table["cases"])]
    triage.write("config.json", json.dumps({"defaultTest": {"vars": table["vars"]}, "tests": tests}).encode())
    done = triage("import", "triage", "config.json", "--format", "promptfoo", "-m", "moving in")
    assert f"Imported {len(tests)} of {len(tests)} tests" in done.out
    runs = [{"id": f"case-{n}", "output": text} for n in range(len(tests)) for text in table["outputs"]]
    triage.lines("outputs.jsonl", *runs)
    results = iter(triage.report("triage/case-*", "--outputs", "outputs.jsonl", code=1)["results"])
    marks = {"passed": "+", "failed": "-", "error": "E"}
    ours = [
        {"test": case["test"], "verdicts": "".join(marks[next(results)["status"]] for _ in table["outputs"])}
        for case in table["cases"]
    ]
    assert [(a, b["verdicts"]) for a, b in zip(ours, table["cases"], strict=True) if a != b] == []
    assert all(set(case["verdicts"]) == {"+", "-"} for case in ours)
    triage("verify")


@pytest.mark.parametrize(
    ("name", "tests", "imported"),
    [
        ("claude-vs-gpt", 15, 15),
        ("errors-vs-failures", 3, 2),
        ("gemma-vs-llama", 10, 7),
        ("named-metrics", 5, 5),
        ("rag-eval", 2, 0),
        ("simple-test", 5, 5),
        ("sql-validation", 3, 0),
    ],
)
def test_every_test_and_assertion_of_a_real_configuration_is_accounted_for(
    triage, shared_data, name, tests, imported
):
    path = shutil.copy(shared_data / "promptfoo-configs" / f"{name}.yaml", triage.root)
    config = parse_file(Path(path).read_bytes(), path)
    result = convert_config(Project(str(triage.root)), path)
    assert (result.tests, result.imported) == (tests, imported)
    assert {"prompts", "providers"} <= {omission.what for omission in result.omissions}
    fixtures = iter(result.fixtures.values())
    for number, test in enumerate(config["tests"], 1):
        listed = [o for o in result.omissions if o.place.split()[:2] == ["test", str(number)]]
        if any(o.what == "not imported" for o in listed):
            continue
        fixture = next(fixtures)
        assert fixture["input"] == test["vars"]
        assertions = config.get("defaultTest", {}).get("assert", []) + test.get("assert", [])
        assert len(fixture["checks"]) + len(listed) == len(assertions)
    assert next(fixtures, None) is None
    done = triage("import", "triage", path, "--format", "promptfoo", "-m", "why", code=0 if imported else 2)
    assert done.out.count("not imported:") == tests - imported


def test_references_files_and_lists_of_vars_are_followed(triage):
    triage.write("evals/docs/a.md", "Policy A\n")
    triage.write("evals/docs/b.md", b"\xef\xbb\xbfPolicy B\r\n")
    triage.write("evals/answer.txt", "yes\n")
    triage.write("evals/defaults.yaml", "vars: {tone: dry}\nassert: [{type: not-icontains, value: sorry}]\n")
    triage.write("evals/more.jsonl", '{"description": "From lines", "vars": {"q": "{{tone}} one"}}\n')
    triage.write(
        "evals/rows.csv",
        'q,__expected1,__expected2,__description\nhi,"contains-any: a, b",Hello,Row\nho,is-xml,ruby:1,Odd\n',
    )
    result = converted(
        triage,
        """
        defaultTest: file://defaults.yaml
        shared: {polite: {type: contains, value: please, metric: Manners}}
        tests:
          - description: Policy
            vars: {context: "file://docs/*.md", language: [French, German], ids: [1, 2]}
            assert: [{$ref: '#/shared/polite'}, {type: equals, value: "file://answer.txt"}]
          - file://more.jsonl
          - file://rows.csv
        """,
    )
    assert list(result.fixtures) == ["policy", "policy-2", "policy-3", "policy-4", "from-lines", "row", "odd"]
    sorry = {"not": {"contains": {"text": "sorry", "ignore_case": True}}}
    assert result.fixtures["policy-4"] == {
        "description": "Policy",
        "tags": ["Manners"],
        "input": {"tone": "dry", "context": "Policy B", "language": "German", "ids": [1, 2]},
        "checks": [sorry, {"contains": "please"}, {"fact": {"equals": "yes"}}],
    }
    assert result.fixtures["from-lines"]["input"]["q"] == "dry one"
    assert result.fixtures["row"]["checks"][1:] == [
        {"contains": {"any": ["a", "b"]}},
        {"fact": {"equals": "Hello"}},
    ]
    assert result.fixtures["odd"]["tags"] == ["partly-imported"]
    assert [omission.place for omission in result.omissions] == ['test 4 "Odd"'] * 2


@pytest.mark.parametrize(
    ("test", "why"),
    [
        ("{vars: {a: 'file://../../outside.txt'}, assert: [*ok]}", "outside the repository"),
        ("{vars: {a: 'file://link.txt'}, assert: [*ok]}", "outside the repository"),
        ("{vars: {a: 'file://gone.txt'}, assert: [*ok]}", "gone.txt is not there"),
        ("{vars: {a: 'file://make.py'}, assert: [*ok]}", "is code"),
        ("{vars: 3, assert: [*ok]}", "not a mapping"),
        ("{assert: [{$ref: '#/loop'}]}", "circle"),
        ("{assert: [{$ref: '#/nowhere'}]}", "leads nowhere"),
        ("{assert: [{type: contains, value: '{{ a | upper }}'}], vars: {a: b}}", "template"),
        ("{assert: [{type: contains, value: '{{ city }}'}]}", "no var city"),
        ("{assert: [{type: contains}]}", "no value"),
        ("{assert: [{type: contains-all, value: []}]}", "as a check"),
        ("{assert: [{type: contains, value: x, weight: 0}]}", "always pass"),
        ("{assert: [{type: is-json, value: {type: nothing}}]}", "not a JSON Schema"),
        ("{assert: [*ok], options: {transform: output.toLowerCase()}}", "transform"),
        ("{assert: [*ok, {type: contains, value: y}], threshold: 0.5}", "threshold of 0.5"),
        ("{assert: [*ok], assertScoringFunction: 'file://score.js'}", "assertScoringFunction"),
        ("{assert: [{type: is-json, value: {format: url}}]}", 'the format "url"'),
        ("{assert: [{type: is-json, value: {nullable: true}}]}", "nullable without a type"),
        ("{assert: [{type: python, value: 'context[\"prompt\"] in output'}]}", "the prompt of its context"),
        ("{assert: [{type: python, value: 'a b'}]}", "not Python"),
        ("{assert: [{type: python, value: 'file://gone.py'}]}", "gone.py is not there"),
        ("{assert: [{type: llm-rubric, value: x}], threshold: 0.8}", "partial score"),
        ("{assert: [{type: llm-rubric, value: x}], options: {rubricPrompt: y}}", "rubricPrompt"),
        ("{assert: [{type: llm-rubric, value: x, provider: 'file://grade.js'}]}", "is not a model of"),
        ("{assert: [{type: llm-rubric, value: x, threshold: 7}]}", "as a check"),
        ("{assert: [{type: not-factuality, value: x}]}", "negation"),
        ("{assert: [7]}", "not a mapping"),
        ("{assert: contains}", "not a list"),
        ("file://gone.yaml", "gone.yaml is not there"),
        ("7", "not a mapping"),
    ],
)
def test_a_test_that_cannot_mean_the_same_is_listed_and_not_imported(triage, test, why):
    triage.write("../outside.txt", "private")
    triage.write("evals/make.py", "")
    (triage.root / "evals/link.txt").symlink_to(triage.root.parent / "outside.txt")
    result = converted(
        triage, f"ok: &ok {{type: contains, value: x}}\nloop: {{$ref: '#/loop'}}\ntests: [{test}]"
    )
    assert (result.tests, result.fixtures) == (1, {})
    assert why in account(result)
    assert result.omissions[-1].what == "not imported"


@pytest.mark.parametrize("source", ["(?i)a", r"\Aa", r"\p{L}", "a++", "(a"])
def test_a_pattern_that_javascript_reads_differently_is_not_converted(source):
    with pytest.raises(Unconvertible):
        to_check("regex", source, False)


def test_a_file_that_is_no_configuration_is_refused(triage):
    with pytest.raises(BadFile, match="no `tests` key"):
        converted(triage, "[1, 2]")


def test_a_second_import_changes_nothing_and_the_listing_stays_plain_text(triage):
    triage.write(CONFIG, 'tests: [{assert: [{type: contains, value: x}, {type: "\\e[31mred"}]}]')
    arguments = ("import", "triage", CONFIG, "--format", "promptfoo", "-m", "moving in")
    assert "\\x1b[31mred: no check means the same" in triage(*arguments).out
    assert triage.entries("triage/test-1")[0]["rationale"] == "moving in"
    before = triage.files()
    assert "exists already" in triage(*arguments, code=2).err
    assert triage.files() == before


def test_a_path_of_vars_starts_from_the_file_that_holds_the_test(triage):
    triage.write("evals/vars.yaml", "q: beside the configuration")
    triage.write("evals/cases/vars.yaml", "q: beside the test")
    triage.write("evals/cases/more/a.vars", "tone: dry")
    triage.write("evals/cases/one.yaml", "- {vars: [vars.yaml, more/*], assert: [{type: equals, value: x}]}")
    result = converted(
        triage, "tests: [cases/one.yaml, {vars: vars.yaml, assert: [{type: equals, value: x}]}]"
    )
    inputs = [fixture["input"] for fixture in result.fixtures.values()]
    assert inputs == [{"q": "beside the test", "tone": "dry"}, {"q": "beside the configuration"}]


def test_an_assertion_in_a_file_runs_there_and_an_error_in_it_never_passes(lab):
    lab.app("def run(q): return q")
    lab.write("evals/words.py", "WORD = 'refund'")
    lab.write(
        "evals/own.py",
        """
        from words import WORD
        async def get_assert(output, context): return WORD in output
        def blind(output, context): return not context.get("prompt")
        def strict(output, context): assert WORD in output
        """,
    )
    cases = {"has": ("", "refund"), "lacks": ("", "no"), "blind": (":blind", "no"), "not-": (":strict", "no")}
    tests = [
        {
            "description": n,
            "vars": {"q": q},
            "assert": [{"type": n * (n == "not-") + "python", "value": f"file://own.py{f}"}],
        }
        for n, (f, q) in cases.items()
    ]
    lab.write(CONFIG, json.dumps({"tests": tests}))
    lab("justify", "-m", "set up")
    lab("import", "bot", CONFIG, "--as", "promptfoo", "-m", "moving in")
    statuses = {name: result["status"] for name, result in lab.run(code=None).items()}
    assert statuses == {"has": "passed", "lacks": "failed", "blind": "error", "not": "failed"}
