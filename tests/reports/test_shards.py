import json
from xml.etree import ElementTree

import pytest

from goldentool.core.errors import GoldenError
from goldentool.reports.shards import merge
from tests.checkout import ANSWER, FIXTURE, TICKET


def verdicts(report):
    results = [{k: v for k, v in r.items() if k not in ("run", "seconds")} for r in report["results"]]
    return report["summary"], report["fixtures"], results


def test_shards_merged_give_the_verdicts_of_a_single_process(triage, tmp_path):
    wrong = {"output": ANSWER | {"next_action": "reply"}}
    for name, keys in {
        "a-wrong": {"expect": wrong},
        "b-known": {"expect": wrong, "known_failure": {"reason": "waits", "until": "2999-01-01"}},
        "c-crash": {"input": {"ticket": ""}},
        "z-fine": {},
    }.items():
        value = {"input": TICKET, "expect": {"output": ANSWER}} | keys
        triage.write(FIXTURE.replace("double-charge", name), json.dumps(value, indent=2))
    single = triage.report("--repeat", 2, "-j1", code=1)
    assert {f["status"] for f in single["fixtures"]} == {"passed", "failed", "error", "known_failure"}
    one, two, three = files = [str(tmp_path / f"{index}.json") for index in (1, 2, 3)]
    for index, file in enumerate(files, 1):
        triage(
            "run", "--repeat", 2, "-j1", "--shard", f"{index}/3", "--format", "json", "-o", file, code=None
        )

    outside_git = triage("report", "--merge", three, one, two, "--format", "json", code=1, cwd=tmp_path)
    assert verdicts(outside_git.json) == verdicts(single)

    done = triage("report", "--merge", *files, "-o", "all.xml", code=1, env={"GITHUB_ACTIONS": "true"})
    path = FIXTURE.replace("double-charge", "a-wrong")
    case = ElementTree.parse(triage.root / "all.xml").find(".//testcase[@name='a-wrong']")
    assert "next_action" in triage.read(case.get("file")).splitlines()[int(case.get("line")) - 1]
    assert f"::error file={path},line={case.get('line')}," in done.err
    assert "missing shard 2/3" in triage("report", "--merge", one, three, code=2).err

    original = (tmp_path / "2.json").read_text()
    second = json.loads(original)
    for text, cause in (
        ((tmp_path / "1.json").read_text(), "repeats shard 1/3"),
        (json.dumps(second | {"interrupted": True}), "shard 2/3 was interrupted"),
        (json.dumps(second | {"shard": second["shard"] | {"selection": "other"}}), "another selection"),
        (json.dumps(second | {"shard": second["shard"] | {"count": 4}}), "is one of 3"),
        (json.dumps(second | {"live": True}), "--live"),
        (json.dumps(second | {"fixtures": second["fixtures"][1:]}), "do not add up"),
        (json.dumps(second | {"results": []}), "do not match"),
        (json.dumps(single), "not a shard's report"),
        (original[:200], "not a whole report"),
    ):
        (tmp_path / "2.json").write_text(text)
        with pytest.raises(GoldenError, match=cause):
            merge(files)
    (tmp_path / "2.json").write_text(original, encoding="utf-8-sig")
    assert len(merge(files).fixtures) == 5


def test_an_earlier_report_makes_the_shards_equal_in_time(triage, tmp_path):
    seconds = {"a": 6, "b": 1, "c": 5, "d": 1, "e": 4, "f": 1}
    for name in (*seconds, "new"):
        triage.write(FIXTURE.replace("double-charge", name), triage.read(FIXTURE))
    (triage.root / FIXTURE).unlink()
    single = triage.report("-j1")
    results = [
        r | {"seconds": seconds[name]} for r in single["results"] if (name := r["fixture"][7:]) in seconds
    ]
    earlier = triage.write(tmp_path / "earlier.json", json.dumps(single | {"results": results}))
    one, two, plain = (tmp_path / f"{name}.json" for name in ("one", "two", "plain"))
    for index, file in enumerate((one, two), 1):
        triage("run", "-j1", "--shard", f"{index}/2", "--durations", earlier, "-o", file)
    shares = [[f["fixture"][7:] for f in json.loads(file.read_text())["fixtures"]] for file in (one, two)]
    assert [sum(seconds.get(name, 2.5) for name in share) for share in shares] == [10.5, 10]
    assert verdicts(triage("report", "--merge", two, one, "--format", "json").json) == verdicts(single)

    triage("run", "-j1", "--shard", "2/2", "-o", plain)
    assert "all with the same --durations" in triage("report", "--merge", one, plain, code=2).err
    assert "only one shard's" in triage.refuses("run", "--shard", "1/2", "--durations", one)
    assert "not a whole report" in triage.refuses("run", "--shard", "1/2", "--durations", "app.py")
    assert "parts of --shard" in triage.refuses("run", "--durations", earlier)
