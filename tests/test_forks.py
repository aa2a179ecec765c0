from tests.checkout import BIN

SCRIPT = """
import atexit, builtins, os, sys
atexit.register(print, "at exit", file=sys.stderr)
print(builtins.seen, sys.argv[1:], os.listdir(), os.environ.get("ONCE"), input())
builtins.seen.append("an earlier fork")
os.kill(os.getpid(), 9) if "die" in sys.argv else sys.exit(4)
"""
WARM_UP = "import builtins; builtins.seen = ['the warm-up']; print('unseen')"


def test_a_fork_has_the_warm_up_and_nothing_of_another_fork_and_ends_as_a_process_does(empty):
    script = empty.write("folder/script.py", SCRIPT)
    first = empty.fork(WARM_UP, script, "word", cwd="folder", env={"ONCE": "1"}, input="typed", code=4)
    assert (first.out, first.err) == ("['the warm-up'] ['word'] ['script.py'] 1 typed\n", "at exit\n")
    second = empty.fork(WARM_UP, script, cwd="folder", input="again", code=4)
    assert second.out == "['the warm-up'] [] ['script.py'] None again\n"
    assert empty.fork(WARM_UP, script, "die", input="\n", code=-9).err == ""


def test_a_shell_gets_a_warm_goldentool_unless_python_is_to_start_otherwise(triage):
    found = "sh", "-c", "command -v goldentool; goldentool list"
    warm, new = (triage.sh(*found, env=env).out.splitlines() for env in ({}, {"PYTHONHASHSEED": "1"}))
    assert warm[0] != new[0] == str(BIN / "goldentool")
    assert warm[1:] == new[1:] != []
