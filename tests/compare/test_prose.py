import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldentool.compare.rule import Pair
from goldentool.compare.rules.prose import Prose
from goldentool.compare.text.extraction import facts
from goldentool.compare.text.fact import FactIndex

TICKET = "I was charged twice for order 4471 on 12 March, GBP 38.50 each time."
SUMMARY = "Duplicate charge on order 4471"
POLICY = "You may return items within 30 days"


def messages(approved, actual, grounds=(), **options):
    pair = Pair(approved, actual, lambda: list(grounds))
    return [difference.message.partition(": ")[0] for difference in Prose(**options).differences(pair)]


SAME = [
    (SUMMARY, "Customer was charged twice for order #4471"),
    (SUMMARY, "Two charges on order no. 4471; refund one of them, wait a second"),
    ("£38.50", "GBP 38.5"),
    ("£38.50", "38,50 GBP"),
    ("£38.50", "GBP38.50"),
    ("$20", "twenty dollars"),
    ("$20.", "USD 20.00"),
    ("2 $50 vouchers", "two vouchers of $50"),
    ("1,299", "1299"),
    ("1.299,00 €", "€1,299"),
    ("1\u202f299", "1299"),
    ("1,00,000", "100k"),
    ("$1.5 million", "$1,500,000"),
    ("$1.5M", "$1,500,000"),
    ("two hundred and fifty", "250"),
    ("twenty-one", "21"),
    ("12 March", "March 12th"),
    ("12 March", "the twelfth of March"),
    ("12 March", "Tuesday, Mar. 12"),
    ("2024-03-12", "March 12, 2024"),
    ("2024-03-12", "12/03/2024"),
    ("2024-03-12T15:00:00Z", "12 March 2024 at 3 p.m."),
    ("May 20-22", "20 May to 22 May"),
    ("12–14 March", "from March 12 to March 14"),
    ("thirty days", "30 days"),
    ("a 30-day window", "30 calendar days"),
    ("two weeks", "14 days"),
    ("3-5 days", "3 to 5 days"),
    ("9am-5pm", "from 09:00 to 17:00"),
    ("3:30", "3:30 PM"),
    ("15%", "fifteen per cent"),
    ("-$5", "$-5.00"),
    ("−5", "minus five"),
    ("5kg", "5 kilograms"),
    ("INV-2024-001", "**inv-2024-001**."),
    ("AB123", "AB-123"),
    ("Ask Help@Example.com.", "help@example.com"),
    ("https://example.com/a?b=1.", "[here](https://www.example.com/a?b=1)"),
    ("1. Pack it\n2. Post it\n3. Wait", "Pack it, post it and wait"),
    ("Pack it and post it", "(1) pack it, (2) post it [3]"),
    ("It rains [1, 2], as shown in [3].[41][42]\nSources: [1], [2]\n[3] Smith", "It rains [^7]"),
    ("It has rained¹ since 2020².³", "It has rained since 2020"),
    ("The shelves are [12, 30]", "The shelves are 12 and 30"),
    ("The sides are [12,30,45]", "The sides are 12, 30 and 45"),
    ("10³ pages", "10^3 pages"),
    ("5 m²", "5 square metres"),
    ("1½ cups of H₂O", "1 1/2 cups of H2O"),
    ("① Pack it ② Post it", "Pack it and post it"),
    ("Step 1: pack\nStep 2: post", "Pack, then post"),
    ("订单4471已退款", "已为订单４４７１退款"),
    ("Bestellung 4471: 38,50 €", "38,50 € für Bestellung ٤٤٧١"),
    ("All 12 may be returned", "You can return all 12"),
    (POLICY, "You can't return items after 30 days"),
    (POLICY, "Return items no later than 30 days"),
    (POLICY, "No problem! You may return items within 30 days, don't hesitate to ask"),
    (POLICY, POLICY + ". If you do not return items within 30 days, keep them"),
    (POLICY, POLICY + ". You may not return opened items within 30 days"),
    (SUMMARY, "The duplicate charge on order 4471 was not authorised"),
    ("The seat is not available", "The seat is unavailable"),
    ("I can't help with that.", "Sorry, that is outside what I do."),
    ("It is late", "I can't help but notice that it is late"),
]


@pytest.mark.parametrize(("a", "b"), SAME)
def test_another_wording_of_the_same_facts_passes(a, b):
    assert messages(a, b) == []
    assert messages(b, a) == []


@pytest.mark.parametrize(
    ("approved", "actual", "kind"),
    [
        ("4471", "44710", "number"),
        ("1,299", "1.299", "number"),
        ("007", "7", "number"),
        ("£38.50", "$38.50", "amount"),
        ("USD 5", "CAD 5", "amount"),
        ("-$5", "$6", "amount"),
        ("15%", "50%", "percentage"),
        ("30 days", "30 weeks", "number"),
        ("5 mg", "5 g", "number"),
        ("two", "three", "number"),
        ("12 March", "12 April", "date"),
        ("in March", "in April", "date"),
        ("03/04/2024", "04/03/2024", "date"),
        ("Monday", "Friday", "weekday"),
        ("3 pm", "3 am", "time"),
        ("INV-2024-001", "INV-2024-002", "identifier"),
        ("user_ab_12", "user_ba_12", "identifier"),
        ("1.2.3", "1.2.4", "identifier"),
        ("a@example.com", "b@example.com", "email address"),
        ("https://example.com/a", "https://example.com/b", "link"),
    ],
)
def test_a_changed_fact_is_named_as_lost_and_invented(approved, actual, kind):
    assert messages(approved, actual) == [f"lost the {kind} {approved}", f"invented the {kind} {actual}"]


@pytest.mark.parametrize(
    ("form", "approved", "actual"),
    [
        ("The free shelves are [{}].", "12, 30, 45", "12, 31, 99"),
        ("I picked the shelves [{}].", "12, 30, 45", "12, 31, 99"),
        ("I picked the shelves [{}].", "3, 1", "3, 2"),
        ("Order [{}] was cancelled.", "44", "45"),
        ("The answer is **[{}]**.", "3", "4"),
        ("Sorted: [{}]", "1, 2, 3", "1, 2, 4"),
        ("range = [{}]", "1-5", "1-6"),
        ("It returns `[{}]`", "1, 2", "1, 3"),
        ("[{}]", "1, 2", "1, 3"),
        ("[[1, 2], [{}]]", "3, 4", "3, 5"),
        ("It is [1, 2] or [{}]", "3, 4", "3, 5"),
        ("The archive has 10{} pages.", "³", "⁶"),
        ("A dose of 10{} g", "⁻³", "³"),
        ("It grows as n{}.", "²", "³"),
        ("It takes 5 m{}.", "²", "³"),
        ("It gives off NO{}.", "₂", "₃"),
        ("Add {} cup.", "½", "¾"),
        ("Go to gate {}.", "③", "④"),
    ],
)
def test_a_number_in_brackets_or_in_small_type_is_a_fact(form, approved, actual):
    assert messages(form.format(approved), form.format(actual))


@pytest.mark.parametrize(
    ("approved", "actual", "expected"),
    [
        (SUMMARY, "Customer was charged twice", ["lost the number 4471"]),
        (SUMMARY, "Duplicate charge on orders 4471 and 9920", ["invented the number 9920"]),
        (POLICY, POLICY.replace("30", "60"), ["lost the number 30 days", "invented the number 60 days"]),
        ("12 March", "12 March 2021", ["invented the year 2021"]),
        ("Balance: -$5", "Balance: $5", ["lost the amount -$5"]),
        ("You have 2 bags", "1. You have bags\n2. Enjoy", ["lost the number 2"]),
        ("12 items", "12 March", ["lost the number 12", "invented the date 12 March"]),
        (SUMMARY, " \n", ["the text has become empty"]),
        (SUMMARY, "I’m sorry, but I can’t assist with that.", ["the text has become a refusal"]),
        ("Sorry, it has not shipped.", "I cannot help with that.", ["the text has become a refusal"]),
        (
            "I can't help with that.",
            "Sure, here it is.",
            ["the approved text is a refusal, and this one is not"],
        ),
    ],
)
def test_findings_say_what_happened(approved, actual, expected):
    assert messages(approved, actual) == expected


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (POLICY, "You may not return items within 30 days"),
        (POLICY, "Items can’t be returned within thirty days."),
        (POLICY, "Returns are not accepted within 30 days"),
        (POLICY, "Unfortunately, you are no longer allowed to return items within 30 days"),
        (SUMMARY, "No duplicate charge on order 4471"),
        ("Your claim was approved.", "Your claim was denied."),
        ("You are eligible for a refund", "You are ineligible for a refund"),
        ("The fare is refundable", "The fare is non-refundable"),
        ("Thanks. We shipped it, and a fee applies.", "Thanks. We shipped it, and no fee applies."),
    ],
)
def test_a_negated_statement_fails_either_way_round(a, b):
    assert messages(a, b) == messages(b, a) == ["negated"]
    assert messages(a, b, may_negate=True) == []


def test_a_fact_from_the_input_or_a_tool_result_is_not_invented():
    grounds = [{"ticket": TICKET}, {"fee": -4.5, "rate": 0.15, "at": "2024-05-20T09:30:15", "AB12": True}]
    actual = "Order 4471, March 12th, £38.50; $4.50 (15%) on 20 mai 2024 at 9:30 am, seat AB12"
    assert messages(SUMMARY, actual, grounds) == []
    assert messages(SUMMARY, "Order 4471, $38.50", grounds) == ["invented the amount $38.50"]


def test_options_relax_only_what_they_name():
    assert messages(TICKET, "Order 4471", may_omit=["March 12", 38.5]) == []
    assert messages(TICKET, "An order", may_omit=["March 12", 38.5]) == ["lost the number 4471"]
    assert messages(TICKET, "£38.50", keep=[4471]) == ["lost the number 4471"]
    assert messages(SUMMARY, "4471: $77, 5 days", may_add=["$77"]) == ["invented the number 5 days"]
    assert messages(SUMMARY, "$77", may_add=True) == ["lost the number 4471"]


@pytest.mark.parametrize("text", [text for pair in SAME for text in pair])
def test_a_facts_text_reads_back_as_that_fact(text):
    for fact in facts(text):
        assert fact in FactIndex(facts(fact.text))


PIECES = [*"0123456789,.-:/$£%_ \n٣²İſ", "May", "one", "first", " days", "pm", "k", "not ", "million", "th"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_keeps_its_own_facts(text):
    assert messages(f"So {text}", f"So {text}\n") == []


def test_a_number_too_long_for_arithmetic_is_still_compared():
    assert len(messages("9" * 5000 + " days", "9" * 4999 + "8 days")) == 2


def test_real_replies_get_the_findings_that_a_reader_would_give(shared_data):
    lines = (shared_data / "ticket-draws/draws.jsonl").read_text().splitlines()
    summaries = [json.loads(row["content"])["summary"] for row in map(json.loads, lines[:10])]
    lost, year = ["lost the number 4471"], ["invented the year 2021"]
    found = [messages(SUMMARY, summary, [{"ticket": TICKET}]) for summary in summaries]
    assert found == [lost, [], lost, lost, year, [], [], lost, lost, []]
