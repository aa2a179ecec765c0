from functools import partial

from benchmarks import airline


def test_real_conversations_go_through_the_hooks_and_are_judged_with_few_false_alarms(shared_data):
    runs = airline.load(shared_data)
    good, bad = airline.score(partial(airline.goldentool, False), runs)
    assert (len(good), len(bad), sum(good)) == (72, 60, 0)
    assert sum(bad) >= 56
    good, bad = airline.score(partial(airline.goldentool, True), runs)
    assert sum(good) <= 3
    assert sum(bad) >= 56
