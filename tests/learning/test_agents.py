import pytest

from goldentool.compare.expectation import changes
from goldentool.compare.tool_names import is_named_as_lookup
from goldentool.compare.tools import has_failed
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.recording import Call
from goldentool.core.ruleset import RulesetFile
from goldentool.learning.calls import read_only_hints
from goldentool.learning.learner import learn
from tests.learning.test_learner import Learned, approve

LOOKUP = ToolCall("find_order", {"id": 7}, "Order 7: £38.50, to Ada Byron in Leeds, due 2025-03-12")
REFUND = ToolCall("refund_order", {"id": 7, "sum": 20})


def run(*calls, says="done"):
    return Outcome(output=says, tools=list(calls))


def call(name="act", **args):
    return run(ToolCall(name, args))


def test_a_lookup_is_free_from_the_first_run_and_the_write_is_not():
    learned = Learned(approve(run(LOOKUP, REFUND)))
    assert learned.ruleset.compare_tools.free == ["find_order"]
    assert learned.failing(run(REFUND)) == []
    assert learned.failing(run(LOOKUP))
    assert learned.failing(run(REFUND, REFUND))
    assert learned.failing(call("refund_order", id=7, sum=25))
    assert learned.failing(run(REFUND, ToolCall("wipe_disk")))


def test_a_new_lookup_is_reported_and_does_not_fail():
    learned = Learned(approve(run(REFUND)))
    [finding] = changes(learned.ruleset, learned.fixture(0), run(REFUND, LOOKUP), "a ticket").findings
    assert (finding.severity, finding.tool) == ("minor", "find_order")


def test_a_ruleset_can_refuse_to_go_by_names():
    learned = Learned(approve(run(LOOKUP, REFUND)), compare_tools={"may_look_up": False})
    assert learned.failing(run(REFUND))
    assert learned.failing(run(LOOKUP, REFUND, ToolCall("get_key")))


@pytest.mark.parametrize("name", ["get_user", "listScheduledPosts", "web_search", "mcp__fs__read_file"])
def test_names_of_lookups(name):
    assert is_named_as_lookup(name)


@pytest.mark.parametrize(
    "name", ["get_or_create_user", "mark_as_read", "check_in", "empty_list", "query", "query_db", "zap"]
)
def test_names_that_may_change_state(name):
    assert not is_named_as_lookup(name)


def test_a_servers_declaration_outranks_the_name():
    tools = [
        {"name": "peek", "annotations": {"readOnlyHint": True}},
        {"name": "get_token", "annotations": {"readOnlyHint": False}},
        {"name": "find_order"},
    ]
    listing = {"role": "world", "draw": 0, "endpoint": "mcp:shop", "method": "MCP", "path": "", "status": 200}
    hints = read_only_hints([Call(**listing, request={}, response={"result": {"tools": tools}})])
    item = approve(run(ToolCall("peek"), ToolCall("get_token"), LOOKUP))
    rules = learn(RulesetFile(version=1), {"a": item}, lambda _: False, hints).ruleset["compare_tools"]
    assert rules["free"] == ["find_order", "peek"]
    assert "may_look_up" not in rules


def test_a_tool_that_takes_an_http_method_is_free_only_where_it_reads():
    learned = Learned(approve(call("fetch", method="get", url="/a")))
    assert learned.failing(call("fetch", method="GET", url="/b")) == learned.failing(run()) == []
    assert learned.failing(call("fetch", method="DELETE", url="/a"))


@pytest.mark.parametrize("name", ["share_file", "zap"])
def test_variation_frees_no_tool_and_each_approved_way_is_kept(name):
    ada, bob = (ToolCall(name, {"to": to}) for to in ("ada", "bob"))
    learned = Learned(approve(run(ada), run(ada, ada), run(), run(ada)))
    assert (learned.ruleset.compare_tools.free, learned.proposal.undecided) == ([], ())
    assert len(learned.fixture(0).expect.or_tools) == 2
    assert [learned.failing(way) for way in (run(ada), run(ada, ada), run())] == [[]] * 3
    assert learned.failing(run(bob))
    assert len(learned.asked) == (name == "zap")


def test_a_person_can_free_a_tool_of_unknown_effect():
    learned = Learned(approve(call("zap"), run()), allows=True)
    assert (learned.ruleset.compare_tools.free, learned.proposal.fixtures) == (["zap"], {})


def test_a_hand_over_that_comes_and_goes_is_free_and_a_transfer_of_money_is_not():
    desk = ToolCall("transfer_to_desk", {"note": "The customer asks for a person"})
    learned = Learned(approve(run(desk, ToolCall("transfer_to_savings", {"sum": 5})), run()))
    assert learned.ruleset.compare_tools.free == ["transfer_to_desk"]


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ("ValueError: no such file", True),
        ("requests.exceptions.HTTPError('404')", True),
        ("Traceback (most recent call last):\n", True),
        ("An error occurred while running the tool.", True),
        ("<tool_use_error>no</tool_use_error>", True),
        ('{"error": "busy"}', True),
        ({"isError": True}, True),
        ({"ok": False}, True),
        ('{"error": null, "id": 7}', False),
        ("{'error': None, 'id': 7}", False),
        ("Logged the ValueError: no such file", False),
    ],
)
def test_failed_calls_in_the_forms_that_frameworks_give(result, failed):
    assert has_failed(ToolCall("act", {}, result), common_errors=True) is failed
    assert not has_failed(ToolCall("act", {}, result))


def test_a_failed_attempt_is_not_variation():
    learned = Learned(approve(call(), run(ToolCall("act", {"x": 1}, "KeyError: 'x'"), ToolCall("act"))))
    assert (learned.proposal.fixtures, learned.asked) == ({}, [])


def test_null_is_absent_and_only_free_text_may_be_added():
    learned = Learned(approve(call(id=7, note=None, cc=None, patch={"due": None})))
    assert learned.failing(call(id=7, patch={"due": None})) == []
    assert learned.failing(call(id=7, patch={"due": None}, note="As asked")) == []
    assert learned.failing(call(id=7, patch={"due": None}, cc="eve@example.com"))
    assert learned.failing(call(id=7, patch={}))


def test_a_tool_whose_note_varies_stays_required():
    notes = "Order 4471 was billed twice today", "Double charge on 4471, see it"
    learned = Learned(approve(*(call(to="ops", note=note) for note in notes)))
    assert learned.failing(call(to="ops", note="Look at 4471")) == []
    assert all(map(learned.failing, (run(), call(to="ops", note="Look"), call(to="all", note="See 4471"))))


def test_each_recipient_is_held_to_their_own_message():
    def mail(ada, bob):
        return run(*(ToolCall("send", {"to": to, "body": text}) for to, text in (("bob", bob), ("ada", ada))))

    learned = Learned(approve(mail("You owe 15", "You owe 40"), input="Ada owes 15 and Bob 40"))
    assert learned.failing(mail("Please pay 15", "Please pay 40")) == []
    assert learned.failing(mail("You owe 40", "You owe 15"))


@pytest.mark.parametrize(
    ("key", "approved", "other"),
    [
        ("query", "delete from orders where id is 7", "delete from users where id is 7"),
        ("line", "rm -r /tmp/build and so on", "rm -r /home and so on"),
        ("address", "12 Mill Lane, Old Town, Leeds", "12 Park Road, Old Town, Leeds"),
        ("title", "Team lunch", "Board meeting"),
        ("start", "2025-03-12 15:00", "2025-03-12 16:00"),
        ("argv", ["mv", "a", "b"], ["mv", "b", "a"]),
    ],
)
def test_what_only_looks_like_the_agents_choice_is_still_held(key, approved, other):
    asked = "Team lunch tomorrow at 3pm, at 12 Mill Lane, Old Town, Leeds"
    assert Learned(approve(call(**{key: approved}), input=asked)).failing(call(**{key: other}))


def test_a_date_is_free_only_if_the_agent_chose_it():
    def pay(date):
        return run(LOOKUP, ToolCall("pay", {"date": date}))

    assert Learned(approve(pay("2024-01-01"))).failing(pay("2024-06-06")) == []
    assert Learned(approve(pay("2025-03-12"))).failing(pay("2025-03-13"))
    assert Learned(approve(pay("2024-01-01"), input="Pay on 1 January")).failing(pay("2024-06-06"))


def test_a_key_that_each_run_makes_up_is_ignored():
    learned = Learned(approve(call(sum=5, idempotency_key="a"), call(sum=5, idempotency_key="b")))
    assert learned.failing(call(sum=5, idempotency_key="c")) == []
    assert learned.failing(call(sum=6, idempotency_key="a"))


def test_a_reply_needs_what_all_the_draws_found_and_may_add_anything():
    replies = "Order 7 cost £38.50 and goes to Leeds on 12 March.", "It is £38.50, and on its way to Leeds."
    learned = Learned(approve(*(run(LOOKUP, says=text) for text in replies), input="Where is order 7?"))
    assert learned.failing(run(says="LEEDS, for 38.50 GBP. We close at 5 pm.")) == []
    assert learned.failing(run(says="It is £38.50, and on its way to York.")) == ["$"]
    assert learned.failing(run(says="It is £83.50, and on its way to Leeds.")) == ["$"]


def test_a_starting_rule_is_learned_again_when_an_approved_draw_fails_it():
    first = run(LOOKUP, says="It goes to Ada Byron in Leeds on 12 March, for £38.50.")
    second = run(LOOKUP, says="That one is bound for Leeds.")
    start = Learned(approve(first))
    assert start.failing(second)
    again = Learned(approve(first, second, **start.proposal.fixtures["f0"]), **start.proposal.ruleset)
    assert (again.failing(second), again.proposal.undecided) == ([], ())
    assert again.failing(run(says="That one is bound for York."))


def test_an_argument_that_only_an_unstored_draw_gave_leaves_no_idle_rule():
    learned = Learned(approve(call(id=7), call(id=7, note="As the customer asked")))
    assert changes(learned.ruleset, learned.fixture(0), call(id=7), "a ticket").findings == []


def test_an_optional_argument_that_one_draw_gave_suits_the_other_ways():
    learned = Learned(approve(call(guests=2, room=4), call(guests=3)))
    assert learned.failing(call(guests=3, room=4)) == learned.failing(call(guests=2)) == []
    assert learned.failing(call(guests=3, room=5))


def test_values_that_differ_between_draws_are_not_mixed():
    learned = Learned(approve(call(to="ada", sum=5), call(to="bob", sum=10)))
    assert learned.failing(call(to="bob", sum=10)) == []
    assert learned.failing(call(to="ada", sum=10))


@pytest.mark.parametrize(("name", "clears"), [("create_event", False), ("update_event", True)])
def test_an_empty_text_is_absent_only_where_it_cannot_clear_a_field(name, clears):
    learned = Learned(approve(call(name, id=7)))
    assert bool(learned.failing(call(name, id=7, room=""))) == clears


def test_a_title_keeps_the_name_that_the_user_gave():
    draws = call(subject="Kindle subscription"), call(subject="Monthly Kindle fee")
    learned = Learned(approve(*draws, input="Pay for my Kindle as I do for Netflix"))
    assert learned.failing(call(subject="For the Kindle")) == []
    assert learned.failing(call(subject="Netflix"))
