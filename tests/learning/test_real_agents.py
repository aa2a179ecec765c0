"""The bounds are loose: they catch a method that has broken, and pin no tuned figure."""

from functools import partial

import pytest

from benchmarks.learning import airline_splits, assistant_split, in_process, load, score, through_the_cli

BY_HAND = """
ignore: ['$']
compare_tools: {free: ['get_*', 'search_*', 'list_*', think, calculate, 'transfer_*']}
"""


@pytest.mark.parametrize(("draws", "alarms"), [(3, 0.15), (1, 0.3)])
def test_the_slack_assistant(shared_data, draws, alarms):
    approved, judged = assistant_split(load(shared_data, "assistant-agents"), "slack", draws)
    flags = in_process(approved, approved + judged)
    assert not any(flags[: len(approved)])
    found = score(lambda *_: flags[len(approved) :], [(approved, judged)])
    assert found.alarms < alarms * found.good
    assert found.caught > 0.8 * found.bad


@pytest.mark.parametrize(("rules", "alarms"), [(BY_HAND, 0), ("", 3)], ids=["by hand", "learned"])
def test_the_airline_agent_through_the_hooks(shared_data, rules, alarms):
    found = score(partial(through_the_cli, by_hand=rules), airline_splits(load(shared_data, "airline-agent")))
    assert (found.good, found.bad) == (72, 60)
    assert found.alarms <= alarms and found.caught >= 56
