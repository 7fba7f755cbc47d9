"""How the package starts: under subinterpreters, and without Python protobuf."""

import subprocess
import sys

import pytest

IN_SUBINTERPRETER = """
import _testcapi
assert _testcapi.run_in_subinterp('''
try:
    import dynmsg
except ImportError as error:
    print("refused", "subinterpreters" in str(error), flush=True)
''') == 0
"""
IN_MAIN = """
import dynmsg
tree = dynmsg.SchemaBuilder().add_source("a.proto", "message A { optional int32 a = 1; }").build()
print(tree.message("A").parse(bytes([8, 1])).a, flush=True)
"""


def run(program):
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, text=True, timeout=60).splitlines()


def test_a_subinterpreter_is_refused_before_and_after_the_main_one_imports():
    pytest.importorskip("_testcapi")
    assert run((IN_SUBINTERPRETER + IN_MAIN) * 2) == ["refused True", "1"] * 2


def test_refusing_an_argument_imports_no_protobuf():
    refuse = """
import sys
try:
    dynmsg.to_json(object())
except dynmsg.TypeMismatchError:
    print([name for name in sys.modules if name.startswith("google.")])
"""
    assert run(IN_MAIN + refuse) == ["1", "[]"]
