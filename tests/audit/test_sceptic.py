"""What cannot do its job speaks up, and what can keeps quiet."""

import pytest

from goldentool import load_ruleset
from goldentool.audit.sceptic import of_written
from goldentool.core.doubts import told_once
from goldentool.core.layout import Subject
from goldentool.git.snapshot import Overlay
from goldentool.store.misplaced import all_misplaced
from goldentool.store.suite import Suite
from goldentool.store.yaml.misreadings import misreadings
from goldentool.store.yaml.writing import dump
from tests.lab import HOME

OUTPUT = {
    "summary": "Sorry, I can’t refund order 4471",
    "customer": {"userId": "7", "tier": 2},
    "items": [{"sku": "a"}, {"sku": "b"}],
    "codes": ["12"],
    "score": 0.8,
    "raw": 'Found {"pin": 1}',
    "chinese": "您的订单已经退款请耐心等待",
}
CALLS = [{"name": "get_order", "args": {"order_id": "4471"}}, {"name": "issue_refund", "args": {"card": 1}}]


class NoFiles:
    def files(self, *places):
        return []

    folders = files

    def read(self, path):
        return None


def suite_of(files):
    files = {f"{HOME}/ruleset.yaml": {"version": 1}, **files}
    stored = {path: text.encode() if isinstance(text, str) else dump(text) for path, text in files.items()}
    return Suite(Overlay(NoFiles(), stored))


def said(text, **beside):
    """Of a fixture with these lines. Only its neighbour calls the tools."""
    files = {
        "fixtures/a.yaml": dump({"input": 1, "expect": {"output": OUTPUT}}).decode() + text,
        "fixtures/b.yaml": {"input": 2, "expect": {"tools": CALLS}},
        "judges/blind.yaml": {"model": "m", "prompt": "Is {actual} like {approved}?"},
        "judges/seeing.yaml": {"model": "m", "prompt": "Is {{ actual }} like {{ approved }}?"},
        **beside,
    }
    suite = suite_of({f"{HOME}/{path}": value for path, value in files.items()})
    suite.fixture(Subject("bot", "a"))
    return "\n".join(told_once(of_written(suite, [Subject("bot", "a")])))


@pytest.mark.parametrize(
    ("check", "meant"),
    [
        ("not: {contains: [oops, apolog]}", "not: {contains: {any: [oops, apolog]}}"),
        ("not: {contains: 'oops|apolog'}", "not: {matches: oops|apolog}"),
        ("not: {contains: /oops/i}", "not: {matches: '(?i)oops'}"),
        ("not: {contains: sorry}", "ignore_case: true"),
        ('not: {contains: "I can\'t"}', "curly quote"),
        ("not: {contains: userId}", "forbidden_fields: [userId]"),
        ("not: {contains: {path: $.codes, value: 12}}", "value: '12'"),
        ("not: {contains: {path: $.sumary, text: oops}}", "path: $.summary"),
        ("not: {contains: {path: $.output.summary, text: oops}}", "path: $.summary"),
        ("not: {contains: {path: $.items.sku, text: x}}", "path: '$.items[*].sku'"),
        ("not: {contains: {path: '$.itmes[*].sku', text: x}}", "path: '$.items[*].sku'"),
        ("not: {matches: /sorry/i}", "pattern: '(?i)sorry'"),
        (r"not: {matches: '/\d{9}/'}", r"pattern: '\d{9}'"),
        (r"not: {matches: '\\d{9}'}", r"pattern: '\d{9}'"),
        ("not: {matches: \"r'oops'\"}", "pattern: oops"),
        ("matches: 'refund|credit|'", "pattern: refund|credit}"),
        (r"matches: '\d*'", r"pattern: '\d+'"),
        ("matches: '[yes|no]'", "(?:yes|no)"),
        ("not: {matches: {path: '$.items[*].sku', pattern: a}}", "absent: true"),
        ("fact: {pattern: /oops/g, absent: true}", "pattern: oops"),
        ("fact: {path: $.customer.userId, equals: 7, absent: true}", "equals: '7'"),
        ("fact: {path: $.codes, equals: '12', absent: true}", "$.codes[*]"),
        ("fact: {path: $.customer.user_id, absent: true}", "$.customer.userId"),
        ("fact: {}", "any output passes"),
        ("forbidden_fields: [customer.ssn]", "forbidden_fields: [$.customer.ssn]"),
        ("forbidden_fields: ['items[].cost']", "'$.items[*].cost'"),
        ("forbidden_fields: ['ssn, iban']", "[ssn, iban]"),
        ("forbidden_fields: ['.*_key']", "['*_key']"),
        ("forbidden_fields: [user_id]", "[user_id, userId]"),
        ("forbidden_fields: [$.custmer.ssn, $.scores]", "$.score]"),
        ("forbidden_fields: [$.custmer.ssn]", "[$.customer.ssn]"),
        ("forbidden_fields: [pin]", "inside a text"),
        ("length: {max: 50, unit: words}", "path: $.summary"),
        ("length: {path: $.codes, max: 5, unit: characters}", "$.codes[*]"),
        ("length: {max: 280}", "path: $.summary"),
        ("length: {path: $.chinese, max: 5, unit: words}", "unit: characters"),
        ("not: {tool_called: issue_refnud}", "name: issue_refund"),
        ("not: {tool_called: issueRefund}", "name: issue_refund"),
        ("not: {tool_called: refund}", "name: issue_refund"),
        ("not: {tool_called: shop.issue_refund}", "name: issue_refund"),
        ("not: {tool_called: 'Issue*'}", "name: issue_refund"),
        ("tool_called: {name: issue_refunds, max: 1}", "name: issue_refund,"),
        ("tool_called: {name: get_order, times: 1, max: 3}", "not used"),
        ("not: {tool_called: {name: get_order, args: {orderId: '1'}}}", "order_id: '1'"),
        ("not: {tool_called: {name: get_order, args: {order_id: 4471}}}", "order_id: '4471'"),
        ("tool_order: [get_order, issue-refund]", "mean issue_refund?"),
        ("schema: {type: object, requird: [a]}", "'required'"),
        ("schema: {summary: string}", "every value fits"),
        ("schema: {type: object, summary: {type: string}}", "under 'properties'"),
        ("schema: {path: $.items, schema: {type: array, maxLength: 3}}", "'maxItems'"),
        ("schema: {path: $.items, schema: {required: [sku]}}", "type: object"),
        ("schema: {properties: {sumary: {type: string}}}", "'summary'"),
        ("schema: {properties: {additionalProperties: false}}", "beside 'properties'"),
        ("schema: {then: {required: [a]}}", "without 'if'"),
        ("schema: {$schema: 'http://json-schema.org/draft-07/schema#', prefixItems: [false]}", "later draft"),
        ("schema: {$defs: {Ticket: {type: object}}}", "#/$defs/Ticket"),
        ("schema: {path: $.summary, schema: {type: string, format: email}}", "a pattern"),
        ("effect: {sql: {database: d, query: 'select count(*) from t'}, rows: 1}", "after: 1"),
        ("effect: {sql: {database: d, query: \"select ':a'\"}, params: {a: $.input}, rows: 0}", "quotes"),
        ("effect: {file: out.txt, params: {a: $.input}, after: null}", "{a}"),
        ("effect: {file: 'out/*.txt', after: null}", "finds no file"),
        ("effect: {http: 'http://localhost/a', changed: false}", "after: 200"),
    ],
)
def test_a_check_that_cannot_do_its_job_gives_the_spelling_that_was_meant(check, meant):
    assert meant in said(f"checks:\n  - {check}\n")


@pytest.mark.parametrize(
    ("lines", "meant"),
    [
        ("compare: {$.sumary: normalized}", "mean $.summary?"),
        ("ignore: [$.customer.userid]", "mean $.customer.userId?"),
        ("compare: {$.score: {within: 5}}", "within: 5%"),
        ("compare: {$.summary: {prose: {keep: [refund, 4471]}}}", "mention: [refund]"),
        ("compare: {$.summary: {prose: {keep: [4471], may_miss: 1}}}", "may miss all"),
        ("compare: {$.summary: {judge: blind}}", "{{ actual }}"),
        ("compare_tools: {error_pattern: /failed/i}", "(?i)failed"),
        ("compare_tools: {order: exact}", "no expect.tools"),
    ],
)
def test_so_does_a_rule(lines, meant):
    assert meant in said(lines)


def test_a_correct_fixture_hears_nothing():
    checks = r"""
compare: {$.summary: [prose, {judge: seeing}], $.score: {within: 0.1}, $.optional: exact}
checks:
  - contains: [Sorry, refund]  # both
  - not: {contains: {all: [oops, apolog]}}
  - not: {contains: {any: [oops, 'C++', 'a|b', 'etc.']}}
  - not: {not: {contains: [Sorry, refund]}}
  - not: {matches: /admin/}
  - not: {matches: '/api/v1/ids'}
  - not: {matches: 'C:\\Users'}
  - not: {matches: '^\s*$'}
  - matches: '^(?!.*oops)'
  - matches: {path: '$.items[*].sku', pattern: '[a-z]'}
  - fact: {path: $.error, absent: true}
  - forbidden_fields: [ssn, '*_key', $.customer.ssn, 'user[.]email', tire]
  - length: {path: $.items, max: 100}
  - length: {path: $.summary, max: 50, unit: words}
  - length: {max: 10}
  - not: {tool_called: set_order}
  - not: {tool_called: delete_order}
  - not: {tool_called: issue_refund_v2}
  - not: {tool_called: order}
  - not: {tool_called: 'delete_*'}
  - not: {tool_called: {name: get_order, args: {order_id: '1'}}}
  - tool_order: [get_order, issue_refund]
  - schema: {type: object, title: T, x-note: 1, properties: {score: {type: [number, 'null'], maximum: 1}}}
  - effect: {sql: {database: d, query: 'select count(*) from t where a = :a'}, params: {a: $.input}, after: 1}
"""
    assert said(checks) == ""


def test_a_tool_that_a_recorded_request_offers_is_a_real_one():
    check = "checks: [{not: {tool_called: get_orders}}, {not: {tool_called: wipe_dsik}}]"
    offered = [{"function": {"name": name, "parameters": {}}} for name in ("get_orders", "wipe_disk")]
    heard = said(check, **{"recordings/b.yaml": {"calls": [{"request": {"tools": offered}}]}})
    assert "name: wipe_disk" in heard and "get_order" not in heard


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("- contains: order #4471\n- contains: 'order #4471'", "'order #4471'"),
        ("any:\n  - order #4471 is late\r\n", "'order #4471 is late'"),
        ("input: see ticket # 12", "'see ticket # 12'"),
        ("input: we love it #blessed", "'we love it #blessed'"),
        ("colour: #ff0000\nsize: 1", "'#ff0000'"),
        ("a: 1\rphone: +4477009\rb: 2", "'+4477009'"),
        ("phone: +4477009", "'+4477009'"),
        ("phone_prefix: +44", "'+44'"),
        ("a: [x, 12E45]", "'12E45'"),
        ("a: {zip: 02134}", "'02134'"),
        ("a: 0x1F  # a code", "'0x1F'"),
        ("version: 1.10", "'1.10'"),
        ("input: {text: Hello, world}", "'Hello, world'"),
    ],
)
def test_text_that_yaml_reads_as_something_else_is_named(text, meant):
    assert [doubt.meant for doubt in misreadings(text)] == [meant]


def test_comments_numbers_and_quoted_text_are_left_alone():
    text = """
# order #4471
a: refund  #4471
b: refund # as in #4471
c: refund #must be there
d: 3 #4471
e: #4471
  - 1
f: |
  order #4471
  call +4477009
  {a: b, c}
g: ['+4477009', "12E45", 'a, 0123, b', +1, 1e6, 1.0e+20, 19.90, 0, 0.5]
h: call +4477009
"""
    assert list(misreadings(text)) == []


@pytest.mark.parametrize(
    "path",
    [
        *("golden/fixtures/a.yaml", "golden/a.yml", "golden/rulesets/a.yaml", "golden/bot/fixtures/a.json"),
        *(f"{HOME}/a.yaml", f"{HOME}/tests/a.yaml", f"{HOME}/inner/fixtures/a.yaml"),
    ],
)
def test_a_fixture_in_the_wrong_folder_is_named(path):
    schema = {f"{HOME}/schema.json": '{"properties": {"input": {}}}', f"{HOME}/fixtures/b.yaml": {"input": 1}}
    suite = suite_of({path: '{"input": 1, "expect": {"output": 2}}', **schema})
    assert told_once(all_misplaced(suite)) == [
        f"{path}: a fixture in this place is never run; did you mean to put it in {HOME}/fixtures/?"
    ]


def test_justify_the_hook_run_pytest_and_the_api_all_say_it_once(lab):
    lab("init")
    lab.app("def run(input): return 'sorry'")
    for name in "abcde":
        lab.fixture(name, name, checks=[{"not": {"contains": ["sorry", "apolog"]}}])
    lab.write("golden/fixtures/lost.yaml", "input: 1\nexpect: {output: 2}\n")
    heard = [
        lab("justify", "-m", "five cases").err,
        lab.checkout.commit().err,
        lab("verify").out,
        lab("run").err,
        lab.checkout.sh("pytest", "golden", "-q", "-p", "no:xdist").out,
    ]
    for text in heard:
        assert text.count("did you mean not: {contains: {any: [sorry, apolog]}}?") == 1
        assert "bot/a, bot/b, bot/c and 2 more: " in text
        assert "golden/fixtures/lost.yaml: a fixture in this place is never run" in text
    with pytest.warns(UserWarning, match="fails only if all"):
        verdict = load_ruleset("bot", lab.root).check("a", "sorry")
    assert verdict.passed and len(verdict.warnings) == 1


def test_a_certain_mistake_is_refused_when_typed_and_only_warns_once_it_is_committed(lab):
    lab.app("def run(input): return input")
    lab("justify", "-m", "start")
    lab.fixture("a", "fine", checks=[{"not": {"matches": "/sorry/i"}}])
    assert "pattern: '(?i)sorry'" in lab.checkout.refuses("justify", "-m", "a reason")
    lab.checkout.commit("--no-verify")
    assert "looks for the slashes" in lab("justify", "-m", "a reason").err
    assert "warning: bot/a" in lab.checkout.notices()
    assert lab.run()["a"]["status"] == "passed"


def test_a_stored_mistake_does_not_pass_what_it_was_meant_to_catch(lab):
    lab.app("def run(input): return input")
    lab.beside("wrapped.json", '{"name": "t", "strict": true, "schema": {"required": ["a"]}}')
    lab.fixture("slashes", "Sorry", checks=[{"not": {"matches": "/sorry/i"}}])
    lab.fixture("dotted", {"to": [{"customer": {"ssn": 1}}]}, checks=[{"forbidden_fields": ["customer.ssn"]}])
    lab.fixture("words", {"text": "a b c d"}, checks=[{"length": {"max": 3, "unit": "words"}}])
    lab.fixture("wrapped", {"b": 1}, checks=[{"schema": "wrapped.json"}])
    lab.fixture("unseen", 1, checks=[{"effect": {"command": ["sh", "-c", "no-such-tool"], "changed": False}}])
    report = lab.checkout.report(code=None)
    assert {result["fixture"][4:]: result["status"] for result in report["results"]} == {
        **dict.fromkeys(("slashes", "words", "unseen"), "error"),
        **dict.fromkeys(("dotted", "wrapped"), "failed"),
    }
    assert any("a provider's wrapper" in warning for warning in report["warnings"])


def test_a_run_shows_what_no_approved_value_could(lab):
    lab.ruleset(
        checks=[{"not": {"tool_called": "delete_usr"}}, {"not": {"matches": {"path": "$.a", "pattern": "x"}}}]
    )
    run = {"id": "t", "input": "hi", "output": '{"a": "x"}', "tools": [{"name": "delete_user"}]}
    lab.checkout.lines("../traces.jsonl", run)
    heard = lab("traces", "check", "bot", "../traces.jsonl").err
    assert "name: delete_user" in heard and "a text that holds JSON" in heard


def test_a_python_checks_assert_holds_under_pythonoptimize_and_an_unused_argument_is_named(lab):
    lab.app("def run(input): return input\ndef short(output, most=9):\n  assert output < 3\n  return True")
    lab.fixture("a", 5, checks=[{"python": {"function": "app:short", "args": {"limit": 3}}}])
    done = lab("run", code=1, env={"PYTHONOPTIMIZE": "1"}, process=True)
    assert "AssertionError" in done.out and "app:short has no parameter limit" in done.err


@pytest.mark.parametrize(
    ("requests", "is_doubted"),
    [
        ({"ignore": ["$"]}, True),
        ({"ignore": ["$.messages[*].content"]}, True),
        ({"ignore": ["$..text"]}, True),
        ({"ignore_patterns": [".*"]}, True),
        ({"ignore_patterns": [r"\w+"]}, True),
        (
            {"ignore": ["$.metadata", "$.messages[0].content"], "ignore_patterns": [r"\d+", "Today is .*"]},
            False,
        ),
    ],
)
def test_requests_that_are_ignored_whole_are_doubted(requests, is_doubted):
    heard = said("", **{"ruleset.yaml": {"version": 1, "requests": requests}})
    assert ("leaves out whatever the user says" in heard) == is_doubted
