import signal
import threading

import pytest

from goldentool.core.accounting import Account
from goldentool.core.errors import BadFile
from goldentool.importers.questions import read_questions
from goldentool.importers.reading import RunFile
from tests.service import chat

IMPORT = "import", "bot", "../asked.txt", "--call", "-m", "the first questions"


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return [(trace.id, trace.input) for trace in read_questions(RunFile(str(tmp_path / name)), Account())]


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("q.txt", "\ufeff[urgent] Hi, you\r\n\n4471\n", [(None, "[urgent] Hi, you"), (None, "4471")]),
        ("q", "[urgent] Hi\n", [(None, "[urgent] Hi")]),
        ("q.jsonl", '"Hi"\n{"id": "b", "q": 1}\n', [(None, "Hi"), ("b", {"q": 1})]),
        ("q.jsonl", '{"id": "a", "input": {"q": 1}}\n', [("a", {"q": 1})]),
        ("q.json", '{"questions": ["Hi", "Ho"]}', [(None, "Hi"), (None, "Ho")]),
        ("q.yaml", "- Hi\n- {text: Ho, tone: dry}\n", [(None, "Hi"), (None, {"text": "Ho", "tone": "dry"})]),
        ("q.csv", "id;question;# note\na;Hi, you;x\n", [("a", {"question": "Hi, you"})]),
        ("q.csv", "id,input.n:number\na,1\n", [("a", {"n": 1})]),
    ],
)
def test_inputs_are_read_from_each_kind_of_file(tmp_path, name, text, found):
    assert read(tmp_path, name, text) == found


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("q.txt", "\n", "no input"),
        ("q.csv", "Where is it?\nAnd when?\n", "must name the columns"),
        ("q.csv", "question,answer\nHi,Ho\n", "looks like an answer"),
        ("q.jsonl", '{"output": 1}', "no input"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, name, text, why):
    with pytest.raises(BadFile, match=why):
        read(tmp_path, name, text)


@pytest.fixture
def asking(lab):
    lab.beside("prompt.txt", "{{ input }}")
    lab.ruleset(target={"prompt": {"file": "prompt.txt", "model": "m"}})
    lab("justify", "-m", "set up")
    lab.write("../asked.txt", "One\nTwo\nThree\nOne\nFour\n")
    return lab


def test_a_capped_import_keeps_its_answers_and_the_next_goes_on(asking, service):
    assert "4 inputs to ask" in asking(*IMPORT, "--dry-run").err and not service.seen
    assert "No fixture yet for 2 inputs" in asking(*IMPORT, "--max-calls", "2", code=1).err
    assert '"re: Four"' in asking(*IMPORT).out
    asking(*IMPORT)
    assert len(asking.run()) == 4
    assert [seen.prompt for seen in service.seen] == ["One", "Two", "Three", "Four"]
    asking("verify")


def test_one_answer_that_cannot_be_kept_costs_no_other(asking, service):
    replies = {"Two": chat("cut", "length"), "Three": chat("use sk-ant-api03-" + "a1B2" * 24)}
    service.answer = lambda seen: replies.get(seen.prompt) or chat("fine")
    assert asking(*IMPORT, code=1).err.count("error: ") == 2
    assert sorted(name.partition("-")[0] for name in asking.run()) == ["four", "one"]


def test_ctrl_c_loses_no_answer_that_was_paid_for(asking, service):
    def answer(seen):
        if seen.prompt == "Three":
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            service.over.wait()
        return chat("fine")

    service.answer = answer
    assert "No fixture yet for 2 inputs" in asking(*IMPORT, code=130).err
    assert len(asking.run()) == 2


def test_an_agent_gets_its_starting_rules(lab):
    lab.app("def run(q): return {'output': q, 'tools': [{'name': 'find', 'args': {'q': q}}]}")
    lab("justify", "-m", "set up")
    lab.write("../asked.txt", "order 4471\n")
    assert "goldentool learn" in lab(*IMPORT).err
    before = lab.checkout.files()
    assert "goldentool learn" not in lab(*IMPORT, "--replace", "--learn", "--yes").err
    assert lab.checkout.files() != before
    lab.run()
