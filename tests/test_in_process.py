import gc
import logging
import os
import signal
import subprocess
import sys
import threading

from tests.in_process import run_in_process


def state():
    loggers = logging.getLogger(), logging.getLogger("goldentool")
    return (
        (dict(os.environ), os.getcwd(), list(sys.argv), list(sys.path), sys.stdout, os.fstat(1).st_ino),
        (gc.get_threshold(), signal.getsignal(signal.SIGTERM)),
        [(logger.level, list(logger.handlers)) for logger in loggers],
    )


def test_all_that_a_command_prints_is_seen_and_nothing_that_it_sets_is_left(tmp_path):
    def main():
        print(*sys.argv, os.path.samefile(".", tmp_path), *os.environ, flush=True)
        subprocess.run(["/bin/cat"], check=True)
        logging.basicConfig(level=logging.DEBUG, format="logged %(message)s")
        logging.getLogger("goldentool.git").debug("this")
        (thread := threading.Thread(target=lambda: 1 / 0)).start()
        thread.join()
        os.environ["LEFT"] = "behind"
        sys.path.append("behind")
        gc.set_threshold(5)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.exit(4)

    before = state()
    done = run_in_process(main, ["tool", "word"], tmp_path, {"ONLY": "this"}, "typed")
    assert (done.returncode, done.stdout) == (4, "tool word True ONLY\ntyped")
    assert done.stderr.startswith("logged this\n") and "Traceback" in done.stderr
    assert state() == before


def test_a_command_gives_the_same_in_this_process_as_in_its_own(triage):
    for words, code in ((["show", "triage/double-charge"], 0), (["list", "absent"], 2), (["rnu"], 2)):
        assert vars(triage(*words, code=code)) == vars(triage(*words, code=code, process=True))
