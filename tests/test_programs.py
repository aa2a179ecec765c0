import os

import pytest

from tests.programs import find_program, need_program


@pytest.fixture
def put(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def put(name, script):
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    return put


@pytest.mark.parametrize(
    "script",
    [
        "#!/bin/sh\necho 'pyenv: python3.8: command not found' >&2; exit 127\n",
        '#!/bin/sh\ntest -n "$CHOSEN_VERSION"\n',
        "#!/no/such/interpreter\n",
    ],
    ids=["a shim with no version", "a shim that needs a variable", "a lost interpreter"],
)
def test_a_program_that_is_on_the_path_and_does_not_start_is_absent(put, script, monkeypatch):
    monkeypatch.setenv("CHOSEN_VERSION", "3.8")
    put("python3.8", script)
    with pytest.raises(pytest.skip.Exception, match=r"no python3\.8 that runs"):
        need_program(None, "python3.8")


def test_the_first_program_that_starts_is_taken_by_name_or_by_path(put):
    put("broken", "#!/bin/sh\nexit 1\n")
    sound = put("sound", "#!/bin/sh\n")
    assert find_program(None, "no-such-program", "broken", "sound") == find_program(sound) == sound
