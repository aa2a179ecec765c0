import signal
import subprocess
from urllib.parse import urlsplit

import pytest
import urllib3

from goldentool.store.project import Project
from goldentool.store.runs import Runs
from tests.web.batch import APPROVED, REWORDED, RUNS, path_of, rationales


class Tab:
    """What the page does, without a browser."""

    def __init__(self, link):
        self.origin, self.secret = link.strip().split("/#")
        self.agenda = None

    def enter(self):
        self.secret = self.ask("admit")["result"]
        return self

    def send(self, method, path, headers=None, **options):
        usual = {"Origin": self.origin, "Authorization": f"Bearer {self.secret}"}
        headers = {name: value for name, value in (usual | (headers or {})).items() if value is not None}
        return urllib3.request(method, self.origin + path, headers=headers, retries=False, **options)

    def ask(self, command, status=200, headers=None, **body):
        response = self.send("POST", f"/api/{command}", headers, json=body)
        assert response.status == status, response.data
        self.agenda = response.json().get("agenda", self.agenda)
        return response.json()

    def decide(self, action, *positions, **more):
        return self.ask("decide", action=action, positions=positions, **more)

    def write(self, rationale, status=200):
        return self.ask("write", status, rationale=rationale, stamp=self.agenda["stamp"])


@pytest.fixture
def tab(failed, serve):
    return Tab(serve(failed)[1][0]).enter()


def test_a_link_works_once_and_the_next_takes_the_review_over(failed, serve):
    _, links = serve(failed)
    assert urlsplit(links[0]).hostname == "127.0.0.1"
    Tab(links[0]).ask("open", 401)
    first = Tab(links[0]).enter()
    first.decide("accept", 0)
    assert "has been used" in Tab(links[0]).ask("admit", 401)["error"]
    first.ask("admit", 401)
    second = Tab(links[1]).enter()
    assert list(second.ask("open")["agenda"]["rulings"]) == ["0"]
    assert "agenda" not in first.ask("undo", 401)


def test_another_host_origin_or_key_is_refused_and_changes_nothing(failed, serve):
    tab = Tab(serve(failed)[1][0])
    port = urlsplit(tab.origin).port
    strangers = [
        {"Host": f"site.example:{port}", "Origin": f"http://site.example:{port}"},
        {"Host": "127.0.0.1", "Origin": "http://127.0.0.1"},
        *({"Origin": origin} for origin in ("http://site.example", f"{tab.origin}0", "null", None)),
    ]
    for headers in strangers:
        tab.ask("admit", 403, headers)
    tab.enter()
    for headers in strangers:
        tab.decide("accept", 0, status=403, headers=headers)
    for key in (None, "", "Bearer ", "Bearer é", f"Bearer {tab.secret[:-1]}"):
        tab.decide("accept", 0, status=401, headers={"Authorization": key})
    assert tab.send("GET", "/", {"Host": f"site.example:{port}", "Origin": None}).status == 403
    assert tab.send("OPTIONS", "/api/open", {"Origin": "http://site.example"}).status == 403
    assert tab.send("GET", "/api/discard").status == 405
    local = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert tab.ask("open", headers=local)["agenda"]["rulings"] == {}


def test_what_needs_no_key_holds_nothing_of_the_review_and_every_answer_has_the_policy(tab):
    for path, status in (("/", 200), ("/review.js", 200), ("/review.css", 200), ("/golden/", 404)):
        response = tab.send("GET", path, {"Authorization": None, "Origin": None})
        assert response.status == status and b"triage" not in response.data
        policy = response.headers["Content-Security-Policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )


def test_a_malformed_request_is_told_so(tab):
    for body in (b"", b"{", b"[]", b'{"rationale": "\xff"}', b'{"action": "delete"}', b'{"what": 1}'):
        assert tab.send("POST", "/api/decide", body=body).status == 400
    for positions in ([-1], [6], ["0"], []):
        tab.ask("show", 400, positions=positions)
    tab.ask("decide", 400, positions=[0])
    assert "no longer on offer" in tab.decide("relax", 0, choice=9, status=409)["error"]


def test_nothing_is_written_without_a_rationale_or_from_a_tab_that_is_behind(failed, tab):
    before = failed.files()
    behind = tab.decide("accept", 0)["agenda"]["stamp"]
    tab.decide("reject", 1)
    assert "needs a rationale" in tab.write(" ", 409)["error"]
    assert "needs a rationale" in tab.decide("accept", 2, rationale=" ", status=409)["error"]
    assert "another tab" in tab.ask("write", 409, rationale="new wording", stamp=behind)["error"]
    assert failed.files() == before and "b-reworded" in failed("review", code=2).err
    assert [entry["subject"] for entry in tab.write("new wording")["result"]["entries"]] == [
        "triage/a-reworded"
    ]
    assert "b-reworded" not in failed("review", code=2).err
    tab.ask("undo", 410)


def test_an_error_can_only_be_rejected(tab):
    assert tab.decide("accept", 4, 5)["result"] == [4]
    assert tab.ask("choices", positions=[5])["result"] == []
    assert tab.decide("reject", 5)["result"] == [5]


@pytest.mark.parametrize(
    ("meanwhile", "cause"),
    [
        (lambda c, run: c.set(path_of("b-reworded"), input="another"), "has changed since"),
        (lambda c, run: c.write(path_of("b-reworded"), "input: ["), "has changed since"),
        (lambda c, run: c("rm", "triage/b-reworded", "-m", "not needed", "--yes"), "has changed since"),
        (lambda c, run: Runs(Project(str(c.root), c.env)).remove([run]), "purged or erased"),
    ],
)
def test_a_fixture_that_changed_meanwhile_is_refused_and_the_other_decisions_stay(
    failed, tab, meanwhile, cause
):
    tab.decide("accept", 0, 1)
    tab.decide("clear", 1)
    tab.decide("accept", 1)
    meanwhile(failed, tab.ask("show", positions=[1])["result"]["run"])
    before = failed.files()
    refusal = tab.write("new wording", 409)["error"]
    assert "triage/b-reworded cannot be accepted" in refusal and cause in refusal
    assert failed.files() == before
    tab.ask("show", positions=[1])
    tab.ask("undo")
    tab.ask("undo")
    assert list(tab.agenda["rulings"]) == ["0"] and cause in tab.agenda["obstacles"]["1"]
    assert len(tab.write("new wording")["result"]["entries"]) == 1


def test_a_relaxed_group_gets_each_fixtures_own_values_where_the_rule_clears_it(failed, tab):
    assert tab.ask("choices", positions=[0, 1, 2])["result"][0]["rule"] == "prose"
    assert tab.decide("relax", 0, 1, 2, 5, choice=0)["result"] == [0, 1]
    tab.decide(
        "relax", 3, 4, choice=[c["name"] for c in tab.ask("choices", positions=[3])["result"]].index("one_of")
    )
    assert [tab.agenda["rulings"][at]["left"] for at in "034"] == [[], ["$.cost"], ["$.cost"]]
    tab.decide("relax", 3, 4, choice=0, rationale="prices move")
    tab.decide("accept", 1)
    tab.write("new wording")
    a, b, c, d, e = (failed.load(path_of(name)) for name in list(RUNS)[:5])
    assert (a["compare"], a["expect"]["output"]) == ({"$.summary": "prose"}, APPROVED)
    assert "compare" not in b | c and b["expect"]["output"] == REWORDED
    assert [d["compare"]["$.cost"], e["compare"]["$.cost"]] == [{"within": 1}, {"within": 3}]
    assert sorted(rationales(failed).values()) == ["new wording"] * 2 + ["prices move"] * 2
    assert failed.report("--outputs", "out.jsonl", code=1)["summary"]["failed"] == 1


@pytest.mark.parametrize("ending", ["write", "interrupt"])
def test_the_command_prints_a_link_and_ends_with_the_review(failed, ending):
    before, pipes = failed.files(), dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    argv = ["goldentool", "review", "triage/a-*", "--web", "-m", "new wording"]
    with subprocess.Popen(argv, cwd=failed.root, env=failed.env, text=True, **pipes) as command:
        try:
            tab = Tab(command.stdout.readline()).enter()
            opening = tab.ask("open")["result"]
            assert [failure["name"] for failure in opening["failures"]] == ["triage/a-reworded"]
            tab.decide("accept", 0)
            tab.write(opening["rationale"]) if ending == "write" else command.send_signal(signal.SIGTERM)
            said = command.communicate(timeout=120)[1]
        finally:
            command.kill()
    assert tab.secret not in said and "POST" not in said
    if ending == "write":
        assert command.returncode == 0 and "Staged with 1 audit entry" in said
        assert rationales(failed) == {"a-reworded": "new wording"}
    else:
        assert command.returncode == 130 and failed.files() == before


def test_options_that_cannot_work_are_refused(failed, tab):
    assert "choose another --port" in failed.refuses("review", "--web", "--port", urlsplit(tab.origin).port)
    assert "--port is for --web" in failed.refuses("review", "--port", 8000)
    assert "cannot go with --web" in failed.refuses("review", "--web", "--accept", "triage")
