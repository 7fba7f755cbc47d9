"""What must hold however the package was installed."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import dynmsg
import pytest

MAIN_JOB = """
import sys
{before}
import dynmsg
{after}
schema = dynmsg.Schema.bundled()
rules = dynmsg.read_message(schema.message("MappingDefinitionSet"), sys.argv[1])
found = dynmsg.Path.compile(rules.type(), "..<TransformerArgs>").select(rules)
args = schema.message("TransformerArgs").parse(found[0].serialize())
print(rules.fingerprint(), len(found), len(set(found)), args == found[0])
{use}
"""
PROTOBUF = "from google.protobuf import descriptor_pb2, descriptor_pool; import pyarrow.orc"
USE_PROTOBUF = """
pool = descriptor_pool.DescriptorPool()
for file in descriptor_pb2.FileDescriptorSet.FromString(schema.to_bytes()).file:
    pool.Add(file)
from google.protobuf.message_factory import GetMessageClass
theirs = GetMessageClass(pool.FindMessageTypeByName(args.type().full_name))
assert theirs.FromString(args.serialize()).key == args.key != ""
"""


def test_the_package_is_outside_the_checkout(root):
    assert not Path(dynmsg.__file__).resolve().is_relative_to(root)
    assert Path(dynmsg.__file__).is_relative_to(sys.prefix)


def test_the_module_neither_holds_nor_loads_protobuf():
    module = Path(dynmsg._core.__file__)
    loaded = subprocess.check_output(["ldd", module], text=True)
    assert "libfmt" in loaded
    assert not re.findall(r"^\s*lib(?:proto|absl|upb)\S*", loaded, re.MULTILINE)
    assert not re.findall(rb"N6google8protobuf|N4absl", module.read_bytes())


@pytest.mark.parametrize(
    ("options", "before", "after", "use"),
    [
        pytest.param(["-S"], f"sys.path.append({dynmsg.__path__[0] + '/..'!r})", "", "", id="bare"),
        pytest.param([], PROTOBUF, "", USE_PROTOBUF, id="after protobuf"),
        pytest.param([], "", PROTOBUF, USE_PROTOBUF, id="before protobuf"),
    ],
)
def test_the_main_job_runs(data, tmp_path, options, before, after, use):
    job = MAIN_JOB.format(before=before, after=after, use=use)
    command = [sys.executable, "-I", *options, "-c", job, data / "nd4j-tensorflow-ruleset.pbtxt"]
    output = subprocess.check_output(command, cwd=tmp_path, text=True, stderr=subprocess.STDOUT)
    assert output == "0ca989b2f7e69e2ec45dd28f36e3411a 358 104 True\n"


def test_the_stub_has_the_names_and_keywords_of_the_module():
    def check(declarations, owner):
        declared = {getattr(item, "name", "_"): item for item in reversed(declarations)}
        public = {name for name in vars(owner) if not name.startswith("_")}
        assert {name for name in declared if not name.startswith("_")} <= public
        if owner not in (dynmsg.List, dynmsg.Map):  # Their stubs inherit the rest.
            assert public <= declared.keys()
        for name in public & declared.keys():
            item = declared[name]
            if isinstance(item, ast.ClassDef):
                inherited = element.body if "_Element" in map(ast.unparse, item.bases) else []
                check(item.body + inherited, getattr(owner, name))
            elif not item.decorator_list and not item.args.kwarg and not item.args.posonlyargs:
                signature = getattr(owner, name).__doc__.splitlines()[0]
                named = [part.arg for part in item.args.args + item.args.kwonlyargs]
                expected = re.findall(r"[( ](?!arg\d*:)(\w+): ", signature)
                assert [part for part in named if part != "self"] == expected, name

    stub = ast.parse(Path(dynmsg.__path__[0], "_core.pyi").read_text()).body
    element = next(item for item in stub if getattr(item, "name", "") == "_Element")
    check(stub, dynmsg._core)
    assert Path(dynmsg.__path__[0], "py.typed").exists()
