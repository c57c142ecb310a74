"""What the package installs, and the guide to it.

The command's own tests, in `cli/tests`, also run against this one; see `.ci/python`.
"""

import doctest
import re
import subprocess
import sys
from importlib import metadata, resources

import tazo


def test_the_command_and_the_module_are_the_same_version(command):
    assert tazo.__version__ == metadata.version("tazo")
    for program in [[command], [sys.executable, "-m", "tazo"]]:
        ran = subprocess.run([*program, "--version"], capture_output=True, text=True)
        assert ran.stdout == f"tazo {tazo.__version__}\n"
        ran = subprocess.run([*program, "verify"], capture_output=True, text=True)
        assert ran.returncode == 2
        assert "Usage: tazo verify" in ran.stderr


def test_it_has_types_and_licences():
    assert all(
        resources.files(tazo).joinpath(name).is_file() for name in ["py.typed", "_native.pyi"]
    )
    assert {"LICENSE-APACHE", "LICENSE-MIT"} <= {file.name for file in metadata.files("tazo")}


def test_the_examples_of_the_guide(checkout):
    guide = checkout / "docs/library.md"
    blocks = re.findall(r"^```pycon\n(.*?)^```", guide.read_text(), re.MULTILINE | re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, guide.name, str(guide), 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert results.attempted > 0
    assert results.failed == 0
