from contextlib import ExitStack

import pytest

from goldentool.review import decisions
from goldentool.review.agenda import Agenda
from goldentool.store.project import Project
from goldentool.web.server import serving
from tests.checkout import ANSWER
from tests.web.batch import APPROVED, RUNS


@pytest.fixture
def failed(triage, set_up_once):
    """`triage`, whose last batch is RUNS."""

    def steps():
        cases = ({"id": name, "input": f"ticket {name}", "output": APPROVED} for name in RUNS)
        triage("import", "triage", triage.lines("../cases.jsonl", *cases), "-m", "the cases")
        runs = [{"id": name} | run for name, run in RUNS.items()] + [
            {"id": "double-charge", "output": ANSWER}
        ]
        triage("run", "--outputs", triage.lines("out.jsonl", *runs), code=1)

    return set_up_once(triage, "failed", steps)


@pytest.fixture
def serve():
    """Gives the app, and a list that has every link so far."""
    with ExitStack() as servers:

        def start(checkout, edit=list):
            project, links = Project(str(checkout.root), checkout.env), []
            agenda = Agenda(project, edit(decisions.failures(project, [])))
            app, link = servers.enter_context(serving(agenda, 0, "", links.append))
            links.append(link)
            return app, links

        yield start
