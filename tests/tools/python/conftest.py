"""What the tests of the Python package share. .ci/python installs the package and runs them."""

import doctest
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import dynmsg
import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
sys.path.append(str(ROOT / "tools/dev/bench/arrow"))
duckdb.execute("SET autoinstall_known_extensions = false")  # No test may download anything.


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    """The folder of outside data. Without it a test is skipped, or fails in CI."""
    folder = Path(os.environ.get("DYNMSG_TEST_DATA") or ROOT.parent / "shared") / "data"
    if not folder.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is missing")
    return folder.resolve()


@pytest.fixture
def make():
    """Makes a message of kinds.proto. Nothing else holds its schema."""

    def make_message(type_name="Tree", /, **fields):
        type = dynmsg.Schema.load(HERE / "kinds.proto").message("kinds." + type_name)
        return dynmsg.DynamicMessage(type, **fields)

    return make_message


@pytest.fixture
def stored(tmp_path):
    """Writes messages to a file, and gives the first two arguments of a reader."""

    def store(*messages):
        dynmsg.write_records(tmp_path / "records.tfrecord", messages)
        return tmp_path / "records.tfrecord", messages[0].type()

    return store


@pytest.fixture
def rules_folder(tmp_path):
    """The test's folder, with validate.proto and signup.proto in it."""
    program = os.environ.get("DYNMSG_PROGRAM", ROOT / "build/tools/cli/dynmsg")
    status = subprocess.run([ROOT / "tools/dev/rules-schemas", program, tmp_path]).returncode
    if status == 77:
        pytest.skip("validate.proto is missing")
    assert status == 0
    return tmp_path


@pytest.fixture
def run_page(data, tmp_path, monkeypatch):
    """Runs a page's `pycon` blocks in a copy of the samples, and gives doctest's counts."""

    def run(page, **names):
        shutil.copytree(ROOT / "tools/samples", tmp_path, dirs_exist_ok=True)
        shutil.copy(data / "taxi.tfrecord.gz", tmp_path)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("PATH", str(ROOT / "build/tools/cli"), prepend=os.pathsep)
        # A closing fence would count as output.
        text = (ROOT / "docs" / page).read_text().replace("\n```\n", "\n\n")
        examples = doctest.DocTestParser().get_doctest(text, names, page, page, 0)
        assert examples.examples
        return doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(examples)

    return run
