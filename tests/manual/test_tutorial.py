"""docs/tutorial.md, typed as it stands."""

import re
import shlex
import socket
import subprocess
import time
from contextlib import ExitStack

from tests.checkout import SOURCE, Checkout, isolated_environment
from tests.service import is_listening

PAGE = (SOURCE / "docs/tutorial.md").read_text()
PORT = "8321"
FAILS = re.compile(r"^(rejected|ERROR|FAIL) ", re.M)


def steps(page):
    """Each command, with what the page says that it prints."""
    blocks = re.findall(r"^```console\n(.*?)^```", page, re.M | re.S)
    assert 2 * len(blocks) == page.count("```"), "a block that is not `console` would not be run"
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", "".join(blocks), flags=re.M)[1:]]


def shows(printed, shown):
    """`…` stands for anything."""
    return re.search(".*?".join(re.escape(part.strip()) for part in shown.split("…")), printed, re.S)


def test_the_tutorial_prints_what_it_says(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    here = Checkout(tmp_path / "clone", isolated_environment(tmp_path / "home"))
    here.root.mkdir()
    (here.root / "examples").symlink_to(SOURCE / "examples")
    with ExitStack() as jobs:
        for line, shown in steps(PAGE.replace(PORT, str(port))):
            code, printed = 1 if FAILS.search(shown) else 0, ""
            match shlex.split(line):
                case ["cd", folder]:
                    here.root = (here.root / folder).resolve()
                case ["export", assignment]:
                    here.env.update([assignment.split("=", 1)])
                case [*argv, "&"]:
                    job = jobs.enter_context(subprocess.Popen(argv, cwd=here.root, env=here.env))
                    jobs.callback(job.kill)
                    while job.poll() is None and not is_listening(port):
                        time.sleep(0.05)
                case ["kill", "%1"]:
                    jobs.close()
                case ["goldentool", *arguments]:
                    printed = here(*arguments, code=code).text
                case _:
                    printed = here.sh("sh", "-c", line, code=code).text
            assert shows(printed, shown), f"{line} printed:\n{printed}"
    assert here.git("status", "--short").out == ""
    assert len(here("list", "--format", "json").json["fixtures"]) == 7
