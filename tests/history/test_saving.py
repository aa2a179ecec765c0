FIXTURE = "golden/rulesets/reader/fixtures/saved.yaml"
EMAIL, CARD = "buyer@mail.internal", "4242 4242 4242 4242"


def call(checkout, tmp_path, question, document="An invoice."):
    (tmp_path / "doc.txt").write_text(document)
    return checkout(
        "call", "reader", "--input", {"question": question}, "--document", tmp_path / "doc.txt"
    ).out.strip()


def listed(checkout, *args):
    return checkout("runs", *args, "--format", "json").json["runs"]


def test_a_fixture_still_passes_after_its_run_is_purged(reader, tmp_path):
    run = call(reader, tmp_path, "Count")
    unconfirmed = reader("add", "reader/saved", "--from-run", run, "-m", "seen", code=2).err
    assert "In git for good: the input and the expectation" in unconfirmed
    assert "In the vault, where it can be erased: the document doc.txt, 1 recorded model call" in unconfirmed
    assert "synthetic" in unconfirmed
    reader("add", "reader/saved", "--from-run", run, "-m", "seen", "--yes")
    assert not list(reader.root.glob("golden/rulesets/reader/[dr][oe]c*/*"))
    reader("runs", "purge")
    assert reader.report()["summary"]["passed"] == 1
    assert (listed(reader, "list")[0]["status"], listed(reader, "find", "an INVOICE")[0]["run"]) == (
        "completed",
        run,
    )
    assert (
        "its raw content was purged"
        in reader("add", "reader/again", "--from-run", run, "-m", "x", "--yes", code=1).err
    )


def test_personal_values_are_replaced_everywhere_and_the_fixture_still_replays(reader, tmp_path):
    run = call(
        reader, tmp_path, f"Repeat for {EMAIL}:", f"{EMAIL} paid with {CARD}, as did other@mail.internal."
    )
    assert [found["run"] for found in listed(reader, "find", EMAIL)] == [run]
    assert listed(reader, "find", "nobody@mail.internal") == []
    reader("add", "reader/saved", "--from-run", run, "-m", "seen", "--yes")
    assert reader.load(FIXTURE)["expect"]["output"] == (
        "Repeat for person1@example.com: person1@example.com paid with 4000000000000010, "
        "as did person2@example.com."
    )
    assert reader.report()["summary"]["passed"] == 1
    assert reader.sh("grep", "-rlE", f"{EMAIL}|{CARD}", ".", code=1).out == ""


def test_a_sealed_fixture_keeps_its_values_out_of_git_through_an_edit(reader, tmp_path):
    run = call(reader, tmp_path, "Repeat privateword")
    reader(
        "add",
        "reader/saved",
        "--from-run",
        run,
        "--sealed",
        "--output",
        '"privateword, corrected"',
        "-m",
        "seen",
        "--yes",
    )
    assert "privateword" not in reader("run", "--format", "json", code=1).text
    reader("review", "--accept", "reader/saved", "-m", "it repeats the document too")
    assert reader.report()["summary"]["passed"] == 1
    assert "privateword An invoice." in reader("show", "reader/saved").out
    reader.sh("grep", "-r", "privateword", "golden", code=1)
    reader("verify")


def test_imported_traces_say_whether_they_can_become_fixtures(reader):
    good = {"id": "t1", "goal": "Refund 1", "tools": [{"name": "refund", "args": {"id": 1}}], "final": "Done"}
    reader.write("bad.jsonl", '{"goal": "a", "final": "b"}\n{oops\n')
    assert "bad.jsonl:2" in reader("runs", "import", "reader", "bad.jsonl", code=2).err
    assert listed(reader, "list") == []
    reader.lines(
        "traces.jsonl", good, {"input": 1, "failure": "ODD"}, {"input": 1, "error": "crashed"}, {"output": 1}
    )
    runs = reader("runs", "import", "reader", "traces.jsonl").out.split()
    assert [(found["run"], found["why_not"]) for found in listed(reader, "list", "reader")] == list(
        zip(
            runs,
            [None, "its failure code is not registered", None, "it has no input"],
            strict=True,
        )
    )
    assert "final" not in (shown := reader("runs", "show", runs[0]).out) and "output: Done" in shown
    reader("add", "reader/no", "--from-run", runs[1], "-m", "x", "--yes", code=1)
    reader("add", "reader/saved", "--from-run", runs[0], "-m", "seen", "--yes")
    assert reader.load(FIXTURE)["expect"] == {"output": "Done", "tools": good["tools"]}


def test_raw_content_goes_after_the_window_and_results_stay(triage):
    run = triage.report()["results"][0]["run"]
    triage("runs", "purge", "--older-than", "1")
    assert listed(triage, "list")[0]["raw"] == "kept"
    triage.set("golden/goldentool.yaml", retention={"days": 0})
    triage("run")
    assert triage.sh("grep", "-r", run, ".git/goldentool/runs", code=1).out == ""
    assert listed(triage, "list")[0].items() >= {"status": "passed", "raw": "purged"}.items()


def test_runs_of_one_second_are_found_in_the_order_in_which_they_were_made(triage):
    traces = ({"input": {"ticket": f"lost parcel {number}"}, "output": "sorry"} for number in range(12))
    triage.lines("traces.jsonl", *traces)
    made = triage("runs", "import", "triage", "traces.jsonl").out.split()
    assert len(made) == 12
    assert [found["run"] for found in listed(triage, "find", "lost parcel")] == made
