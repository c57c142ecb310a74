"""The tests are of the installed package. Each runs in a folder of its own, with the examples."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

# No machine explores all of this. It is slow, and so needs little memory.
ENDLESS = """int[0, 9999] a[40];
bool spin(int k) { for (i : int[0, 3000]) k = (k + 1) % 7; return k >= 0; }
process P() {
    state s;
    init s;
    trans s -> s {
        select i : int[0, 39]; guard spin(a[i]); assign a[i] = (a[i] * 7 + i + 1) % 10000;
    };
}
system P;
"""

# P reaches b strictly between times 1 and 2, and sets n to N. It never reaches c.
SMALL = """const int N = 1;
int n;
process P() {
    clock x;
    state a, b, c;
    init a;
    trans a -> b { guard x > 1 && x < 2; assign n = N; };
}
system P;
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, checkout):
    shutil.copytree(checkout / "models", tmp_path / "models")
    (tmp_path / "endless.xta").write_text(ENDLESS)
    (tmp_path / "small.xta").write_text(SMALL)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture
def command():
    """The `tazo` command that came with the package."""
    return Path(sysconfig.get_path("scripts"), "tazo")


@pytest.fixture
def document(command):
    """Gives the JSON that the command prints for some arguments."""

    def run(*arguments):
        ran = subprocess.run([command, *arguments, "--format=json"], capture_output=True, text=True)
        return json.loads(ran.stdout)

    return run
