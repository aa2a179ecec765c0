"""A real git repository, and goldentool run in it as a user would run it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from goldentool.__main__ import main
from goldentool.store.yaml.editing import update
from goldentool.store.yaml.reading import parse_file
from tests.forks import READ_AT_START, TIME_LIMIT, read_at_start, stand_in
from tests.in_process import run_in_process

BIN = Path(sys.executable).parent
SOURCE = Path(__file__).resolve().parent.parent
# numpy would start a thread for each core, and each spins for a while.
QUICK_START = {"PYTHONPATH": str(SOURCE / "tests/startup"), "OPENBLAS_NUM_THREADS": "1"}
_KEPT = "LANG", "LC_", "TMPDIR", "PIP_", "HF_", "SSL_", "REQUESTS_CA", "COVERAGE_"
_USUAL_START = read_at_start({n: v for n, v in os.environ.items() if n.startswith(_KEPT)} | QUICK_START)
TICKET = {"ticket": "I was charged twice for order 4471 on 12 March."}
ANSWER = {"summary": "Duplicate charge on order 4471", "next_action": "refund"}
RULESET = "golden/rulesets/triage/ruleset.yaml"
FIXTURE = "golden/rulesets/triage/fixtures/double-charge.yaml"
# For `Checkout.fork`: the help imports every command, though not the libraries that they load late.
ALL_COMMANDS = """
import git, jsonschema_rs, ruamel.yaml, sys, trustme, http.server
sys.argv[1:] = ['--help']; from goldentool.__main__ import main; main()
"""
GIT_SETTINGS = """
[user]
name = Author
email = author@example.com
[init]
defaultBranch = main
[core]
fsync = none
[gc]
auto = 0
[maintenance]
auto = false
[receive]
autogc = false
"""


def isolated_environment(home):
    """None of the machine's own git settings, keys or endpoints."""
    home.mkdir(exist_ok=True)
    (home / ".gitconfig").write_text(GIT_SETTINGS)
    return {name: value for name, value in os.environ.items() if name.startswith(_KEPT)} | {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
        **QUICK_START,
    }


class Done:
    def __init__(self, process, code):
        """`code` is the exit code that it must have; None takes any."""
        self.code, self.out, self.err = process.returncode, process.stdout, process.stderr
        self.text = self.out + self.err
        assert code in (None, self.code), f"{process.args} exited with {self.code}:\n{self.text}"

    @property
    def json(self):
        return json.loads(self.out)


class Checkout:
    def __init__(self, root, env):
        self.root, self.env = Path(root), dict(env)

    def sh(self, *argv, code=0, env=None, input="", cwd="."):
        """Run any program. Where a hook or a shell starts goldentool, that is as with `warm=True`."""
        env = self.env | (env or {})
        if argv[0] in ("git", "sh", "bash", "pre-commit") and read_at_start(env) == _USUAL_START:
            warm = stand_in(ALL_COMMANDS, str(BIN / "goldentool"), **_USUAL_START).parent
            env["PATH"] = env["PATH"].replace(f"{BIN}{os.pathsep}", f"{warm}{os.pathsep}{BIN}{os.pathsep}", 1)
        process = subprocess.run(
            list(map(str, argv)),
            cwd=self.root / cwd,
            env=env,
            input=input,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIME_LIMIT,
        )
        return Done(process, code)

    def fork(self, warm_up, script, *args, env=None, **options):
        """Run a Python script as `sh` would, in a fork of an interpreter that has run the code `warm_up`."""
        env = self.env | (env or {})
        script = shutil.which(script, path=env["PATH"]) or script
        return self.sh(stand_in(warm_up, str(script), **read_at_start(env)), *args, env=env, **options)

    def __call__(self, *args, code=0, env=None, input="", cwd=".", process=False, warm=False):
        """Run goldentool. A dict or a list among the arguments goes as JSON.

        It runs in this process. Pass `process=True` where a new interpreter is the point: what it imports,
        its hash seed, its locale, its forks, or the `goldentool` that is on this checkout's PATH. `warm=True`
        gives it a process of its own for less, in which the commands are imported already.
        """
        argv = ["goldentool", *(json.dumps(a) if isinstance(a, dict | list) else str(a) for a in args)]
        if warm:
            done = self.fork(ALL_COMMANDS, *argv, code=code, env=env, input=input, cwd=cwd)
        elif process:
            done = self.sh(*argv, code=code, env=env, input=input, cwd=cwd)
        else:
            unheeded = [name for name in env or () if name.startswith(READ_AT_START)]
            assert not unheeded, f"Python reads {unheeded} as it starts: pass process=True"
            done = Done(run_in_process(main, argv, self.root / cwd, self.env | (env or {}), input), code)
        assert done.code != 3 and "Traceback" not in done.err, done.err
        return done

    def refuses(self, *args, code=2, **options):
        """What a command says when it fails and leaves every file as it was."""
        before = self.files()
        done = self(*args, code=code, **options)
        assert self.files() == before
        return done.text

    def notices(self, *args, code=0):
        """What `verify` has to say, as "level: message"."""
        listed = self("verify", *args, "--format", "json", code=code).json["notices"]
        return "\n".join(f"{notice['level']}: {notice['message']}" for notice in listed)

    def follow(self, said, reason="policy", **options):
        """Run each fix that a rejection prints, with a reason in the place that it leaves for one."""
        for fix in re.findall(r"fix: (.*)", said) or ["false"]:
            self.sh("sh", "-c", fix.replace("why this changed", reason), **options)

    def obey(self, fix, code=0):
        """One printed fix, with no shell, and with goldentool in this process."""
        folder = "."
        for argv in map(shlex.split, fix.removeprefix("(").removesuffix(")").split(" && ")):
            if argv[0] == "cd":
                folder = argv[1]
            else:
                (self if argv[0] == "goldentool" else self.git)(*argv[1:], cwd=folder, code=code)

    def git(self, *args, **options):
        return self.sh("git", *args, **options)

    def commit(self, *flags, code=0):
        self.git("add", "-A")
        return self.git("commit", "-q", "-m", "change", *flags, code=code)

    def report(self, *args, code=0, **options):
        return self("run", *args, "--format", "json", code=code, **options).json

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return file

    def lines(self, path, *rows):
        return self.write(path, "".join(json.dumps(row) + "\n" for row in rows).encode())

    def read(self, path):
        return (self.root / path).read_text()

    def load(self, path):
        return parse_file((self.root / path).read_bytes(), str(path))

    def set(self, path, **keys):
        """Edit a YAML file's top-level keys by hand; None removes one."""
        value = {key: item for key, item in (self.load(path) | keys).items() if item is not None}
        self.write(path, update((self.root / path).read_bytes(), value, str(path)))

    def replace(self, path, old, new):
        text = self.read(path)
        assert old in text
        self.write(path, text.replace(old, new).encode())

    def entries(self, selector):
        return self("log", selector, "--format", "json").json["entries"]

    def files(self):
        """The work tree's files and the index, to show that a command changed nothing."""
        found = {}
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (Path(folder, name) for name in names if name != ".git"):
                if path.is_file():
                    found[str(path).removeprefix(f"{self.root}/")] = path.read_bytes()
        return found, self.git("ls-files", "-s").out

    def clone(self, destination, *flags):
        self.git("clone", "-q", *flags, self.root.as_uri(), destination)
        return Checkout(destination, self.env)

    def bare(self, destination):
        self.git("init", "-q", "--bare", destination)
        return Checkout(destination, self.env)
