"""examples/plugin, installed beside the wheel in a new environment, as docs/extending.md uses it."""

import shutil

from tests.checkout import SOURCE
from tests.installations import Environment
from tests.release.keys import Keys

HOME = "golden/rulesets/sql"
QUERIES = """
-- late: Which orders are late?
SELECT id FROM orders WHERE paid AND due < now();
"""
APP = "import sys; assert sys.argv[1] == '--question=Which orders are late?'; print({!r})"
FROM_PYTHON = """
import goldentool

def test_api():
    sql = goldentool.load_ruleset("sql")
    assert sql.check("late", "select id from orders where due < NOW() and paid")
    assert sql.check("late", "select 1").findings[0].technique == "same_query"
"""


def test_the_example_is_installed_and_its_rule_target_and_importer_work(project, wheel, tmp_path):
    environment = Environment(tmp_path / "env", wheel, "pytest")
    environment.install(wheel, shutil.copytree(SOURCE / "examples/plugin", tmp_path / "plugin"))
    user = environment.activated(project)

    def goldentool(*args, **options):
        return user(*args, process=True, **options)

    user.write("queries.sql", QUERIES)
    user.write("ask.py", APP.format("select ID\nfrom orders -- overdue\nwhere due < NOW() and paid"))
    user.write("test_api.py", FROM_PYTHON)
    project("new", "sql")
    project.set(
        f"{HOME}/ruleset.yaml",
        target={"use": "arguments", "with": {"command": ["python", "ask.py"]}},
        compare={"$": {"use": "same_query", "with": {"dialect": "postgres"}}},
    )
    project("justify", "-m", "Queries may be spelt in any way.")
    goldentool("import", "sql", "queries.sql", "-m", "The agreed queries.")
    pytest = "python", "-P", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--assert=plain"
    tested = user.sh(*pytest, "golden", "test_api.py")
    assert "2 passed" in tested.out

    user.write("ask.py", APP.format("SELECT id FROM orders WHERE due < now()"))
    assert "same_query  expected SELECT id FROM orders WHERE" in goldentool("run", code=1).out
    Keys(tmp_path).use(project, "signer", "ssh")
    project("signers", "add", "-m", "Signs releases.")
    project.commit()
    goldentool("request", "sql", "-m", "Too early.", code=1)
    goldentool("run", code=1)
    goldentool("review", "--accept", "*", "--yes", "-m", "Unpaid orders count too.")
    goldentool("request", "sql", "-m", "Ready.")
    assert project.load(f"{HOME}/versions/v1.yaml")["gate"] == "passed"
