from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldentool.core.plain import Paint
from goldentool.core.report import Result
from goldentool.core.spending import Unmeasured, dollars
from goldentool.reports import paired
from goldentool.reports.formats.scores import scores_html, scores_markdown, scores_text
from goldentool.reports.scoreboard import Contender, Spent, scoreboard
from tests.reports.formats.reports import change, report_of, violation

STATUSES = {"+": "passed", "-": "failed", "!": "error"}


def side(name, draws, spent=lambda fixture, draw: Spent(1.0, 1, 10, 2, 0.5), findings=None):
    """`draws` has a word for each fixture, and in it a sign for each draw."""
    report, figures = report_of(), {}
    for fixture, word in enumerate(draws.split()):
        for draw, sign in enumerate(word):
            found = (findings or [change("a", "b")]) * (sign == "-")
            run, error = f"{name}{fixture}.{draw}", "timed out" if sign == "!" else None
            report.results.append(Result(f"bot/{fixture}", run, draw, STATUSES[sign], found, error))
            figures[run] = spent(fixture, draw)
    return Contender(name, report, figures)


def contrast(old, new):
    [only] = scoreboard([side("a", old), side("b", new)]).contrasts
    return only


@settings(max_examples=30, deadline=None)
@given(st.lists(st.fractions(-1, 1, max_denominator=5), max_size=7))
def test_the_test_is_that_of_all_flips_of_sign(gaps):
    flips = product((1, -1), repeat=len(gaps))
    sums = [sum(sign * gap for sign, gap in zip(signs, gaps, strict=True)) for signs in flips]
    as_wide = sum(abs(total) >= abs(sum(gaps)) for total in sums)
    assert paired.sign_flip_p(gaps) == pytest.approx(as_wide / len(sums))


def test_thousands_of_fixtures_neither_overflow_nor_lose_the_tail():
    gaps = [Fraction(1)] * 1050 + [Fraction(-1)] * 950
    assert paired.sign_flip_p(gaps) == pytest.approx(0.026824, abs=1e-6)  # SciPy's binomtest(950, 2000)


def test_it_takes_six_fixtures_however_many_draws_each_has():
    five = contrast(("-" * 20 + " ") * 5, ("+" * 20 + " ") * 5)
    assert (five.conclusion, five.p, five.interval) == ("too_few", 0.0625, (0, 1))
    six = contrast("- " * 6 + "+ " * 24, "+ " * 30)
    assert (six.conclusion, six.p, six.difference) == ("better", 0.03125, 0.2)
    assert six.interval == pytest.approx((0.027, 0.348), abs=0.001)
    assert contrast("+ " * 30, "- " * 6 + "+ " * 24).conclusion == "worse"
    assert contrast("+ + + - - - - -", "- - - + + + + +").conclusion == "chance"


def test_equal_verdicts_on_few_fixtures_leave_a_wide_interval():
    assert contrast("+ + +", "+ + +").interval == pytest.approx((-0.554, 0.554), abs=0.001)


def test_more_variants_need_more_evidence():
    board = scoreboard([side("a", "- " * 6), side("b", "+ " * 6), side("c", "+ " * 6)])
    assert [(c.variant, c.against, c.p, c.conclusion) for c in board.contrasts] == [
        ("b", "a", 0.09375, "too_few"),
        ("c", "a", 0.09375, "too_few"),
        ("c", "b", 1, "too_few"),
    ]
    assert paired.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
    assert [paired.fewest_to_tell(pairs) for pairs in (1, 3, 6)] == [6, 7, 8]


def test_an_error_is_no_evidence_for_either_side():
    broken = contrast("+ " * 12, "! " * 12)
    assert (broken.conclusion, broken.interval[1] > 0) == ("errors", True)
    assert contrast("- " * 12, "! " * 11 + "+").conclusion == "errors"
    assert contrast("- " * 12, "! " + "+ " * 11).conclusion == "better"


def test_errors_on_the_hard_fixtures_make_no_variant_better_faster_or_cheaper():
    def spent(fixture, draw):
        return Spent(9.0, 1, 900, 90, 9.0) if fixture else Spent(1.0, 1, 10, 2, 0.5)

    sides = side("a", "++ +-", spent), side("b", "++ +!", spent), side("c", "!! !!", spent)
    board = scoreboard(sides)
    assert [(s.pass_rate, s.errors, s.latency_p95, s.cost) for s in board.variants] == [
        (0.75, 0, 1, 0.5),
        (0.75, 1, 1, 0.5),
        (0, 4, None, None),
    ]
    assert board.measured == 1 and "c: 4 errors: timed out" in board.notes


def test_a_run_whose_request_was_held_back_fails_and_is_not_measured():
    board = scoreboard([side("a", "+ +"), side("b", "+ -", findings=[violation(technique="network")])])
    assert (board.measured, board.variants[1].passed, board.variants[1].broke_a_check) == (1, 1, 1)


def test_latency_is_by_rank_and_one_unknown_count_makes_the_mean_unknown():
    def spent(fixture, draw):
        return Spent(fixture + 1.0, 1, 10 if fixture else Unmeasured("no counts"), 2, 0.5)

    board = scoreboard([side("a", "+ " * 40, spent), side("b", "+ " * 41)])
    a = board.variants[0]
    assert (a.latency_median, a.latency_p95, a.input_tokens, a.output_tokens) == (20.5, 38, None, 2)
    assert board.notes == ["1 fixture left out, which not every side ran", "a: no counts"]


def test_mending_a_known_failure_is_a_pass():
    board = scoreboard([side("a", "-"), side("b", "-", findings=[violation(technique="known_failure")])])
    assert [score.passed for score in board.variants] == [0, 1]


def test_names_and_messages_stay_text_in_every_format():
    name = "<b>|@all\x1b[31m"
    board = scoreboard([side("a", "+"), side(name, "-", findings=[change("a", "b", message=name)])])
    for shown in (scores_html(board), "\n".join(scores_markdown(board))):
        assert "<b>" not in shown and "\x1b" not in shown and "&lt;b&gt;" in shown
    assert "\x1b" not in scores_text(board, Paint())


def test_a_small_cost_keeps_its_digits():
    amounts = 0, 0.00000225, 0.0001234, 0.5, 1234.567
    assert list(map(dollars, amounts)) == ["$0.00", "$0.00000225", "$0.000123", "$0.50", "$1,234.57"]
