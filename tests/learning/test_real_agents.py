"""The bounds are loose: they catch a method that has broken, and pin no tuned figure."""

import pytest

from benchmarks.learning import airline_splits, assistant_split, in_process, load, score


@pytest.mark.parametrize(("draws", "alarms"), [(3, 0.15), (1, 0.3)])
def test_the_slack_assistant(shared_data, draws, alarms):
    approved, judged = assistant_split(load(shared_data, "assistant-agents"), "slack", draws)
    flags = in_process(approved, approved + judged)
    assert not any(flags[: len(approved)])
    found = score(lambda *_: flags[len(approved) :], [(approved, judged)])
    assert found.alarms < alarms * found.good
    assert found.caught > 0.8 * found.bad


def test_the_airline_agent(shared_data):
    found = score(in_process, airline_splits(load(shared_data, "airline-agent")))
    assert found.alarms < 0.1 * found.good
    assert found.caught > 0.85 * found.bad
