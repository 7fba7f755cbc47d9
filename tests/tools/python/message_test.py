"""Reading, editing, converting and pickling messages."""

import copy
import json
import pickle
import subprocess
import sys
import zlib

import dynmsg
import numpy
import pytest
from dynmsg import DynamicMessage, Path


def test_the_shared_cases_hold(root):
    schema = dynmsg.Schema.load(root / "tests/cases/cases.binpb")
    cases = list(map(json.loads, (root / "tests/cases/cases.jsonl").read_text().splitlines()))
    comparisons = [case for case in cases if "equal" in case]
    assert comparisons
    for case in comparisons:
        a, b = (schema.message(case["type"]).parse(bytes.fromhex(case[key])) for key in "ab")
        assert (a == b, a != b) == (case["equal"], not case["equal"]), case
        assert (a.fingerprint() == b.fingerprint()) == (len({a, b}) == 1) == case["equal"], case


def test_a_known_message_has_its_bytes_and_fingerprint():
    args = DynamicMessage(dynmsg.Schema.bundled().message("TransformerArgs"), key="perm")
    args.transformerArgs.add_message(name="axis").int64Value = -1
    assert args.canonical_bytes().hex() == "0a047065726d12110a046178697328ffffffffffffffffff01"
    assert args.fingerprint() == "fe800c3d367c0180fe16026b9d495c58"


def test_fields_are_reached_by_attribute_key_and_field(make):
    tree = make(count=3, tone="WARM", blob=b"\xff", level=0)
    assert tree.count == tree["count"] == tree.get(make().type().field("count")) == 3
    assert (tree.tone, tree.blob, tree.label) == ("WARM", b"\xff", "")
    assert [field.name for field, _ in tree.fields()] == ["count", "blob", "level", "tone"]
    del tree.count, tree["blob"]
    tree.level = None
    tree.tone = 7
    assert dynmsg.to_dict(tree) == {"tone": 7}
    assert "label" in dir(tree)
    assert not hasattr(tree, "lable")


def test_reading_a_submessage_leaves_it_unset_and_editing_sets_it(make):
    tree = make(big=1)
    inner = tree.picked.child
    assert (inner.count, tree.which("choice")) == (0, "big")
    with pytest.raises(TypeError):
        inner.count = "three"
    assert tree == make(big=1)
    inner.count = 3
    assert dynmsg.to_dict(tree) == {"picked": {"child": {"count": 3}}}


def test_a_field_hides_a_method_that_the_class_still_has(make):
    clash = make("Clash", type="a", serialize="b")
    assert (clash.type, DynamicMessage.serialize(clash)) == ("a", b"\x0a\x01a\x12\x01b")
    assert pickle.loads(pickle.dumps(clash)) == clash
    assert dynmsg.diff(clash, clash) == []


@pytest.mark.parametrize(
    "edit",
    [
        "x.append('d')",
        "x.insert(-1, 'd')",
        "x.insert(99, 'd')",
        "x.extend(x)",
        "x += ('d', 'e')",
        "x[-1] = 'd'",
        "del x[::2]",
        "del x[::-2]",
        "del x[1:]",
        "result = x.pop(), x.pop(0)",
        "x.remove('b')",
        "x.reverse()",
        "x.clear()",
        "result = x[::-1], list(reversed(x)), x.index('c'), x.count('a'), 'b' in x, repr(x)",
    ],
)
def test_a_list_behaves_as_pythons_does(make, edit):
    tree = make(words=["a", "b", "c"])
    ours, theirs = {"x": tree.words}, {"x": ["a", "b", "c"]}
    exec(edit, ours)
    exec(edit, theirs)
    assert (tree.words, ours.get("result")) == (theirs["x"], theirs.get("result"))


@pytest.mark.parametrize(
    "edit",
    [
        "x[0] = 'c'",
        "del x[2]",
        "x.update({2: 'c', 5: 'd'})",
        "result = x.pop(2), x.pop(9, None), x.get(9), x.setdefault(4, 'd'), x.setdefault(1, 'e')",
        "result = list(x), list(x.values()), list(x.items()), 1 in x, len(x), repr(x)",
        "x.clear()",
    ],
)
def test_a_map_behaves_as_a_dict_does(make, edit):
    tree = make(names={2: "a", 1: "b"})
    ours, theirs = {"x": tree.names}, {"x": {2: "a", 1: "b"}}
    exec(edit, ours)
    exec(edit, theirs)
    assert (tree.names, ours.get("result")) == (theirs["x"], theirs.get("result"))


@pytest.mark.parametrize(
    ("edit", "error", "path"),
    [
        ("x.count = 2**31", dynmsg.DataError, "count"),
        ("x.count = 2**70", dynmsg.DataError, "count"),
        ("x.count = 1.5", dynmsg.Error, "count"),
        ("x.label = 5", dynmsg.TypeMismatchError, "label"),
        ("x.label = b'\\xff'", dynmsg.DataError, "label"),
        ("x.tone = 'COLD'", dynmsg.NotFoundError, "tone"),
        ("x.words = 'abc'", dynmsg.TypeMismatchError, "words"),
        ("x.words.extend(['b', object()])", dynmsg.TypeMismatchError, "words[1]"),
        ("x.child = {'big': 1, 'picked': {}}", dynmsg.DataError, "child.picked"),
        (
            "x.parts = {'k': {'children': [{'big': -1}]}}",
            dynmsg.Error,
            'parts["k"].children[0].big',
        ),
    ],
)
def test_a_refused_edit_names_its_place_and_changes_nothing(make, edit, error, path):
    tree = make(words=["a"])
    with pytest.raises(error) as caught:
        exec(edit, {"x": tree})
    assert caught.value.path == path
    assert tree == make(words=["a"])


def test_errors_have_their_place_and_survive_pickling(make, tmp_path):
    def error_of(kind, action, *arguments):
        with pytest.raises(kind) as caught:
            action(*arguments)
        again = pickle.loads(pickle.dumps(caught.value))
        assert str(again) == str(caught.value)
        return again

    type = make().type()
    error = error_of(ValueError, type.parse, b"\x08\x01\x22\x03\x12\x01\xff")
    assert (error.code, error.path) == ("invalid_utf8", "child.label")
    assert error.offset in range(4, 7)
    error = error_of(ValueError, dynmsg.from_text, type, "count: 1\n  label: 5")
    assert (error.line, error.column, error.path) == (2, 10, "label")
    error = error_of(KeyError, type.schema().message, "Tre")
    assert (error.code, error.hint) == ("not_found", "did you mean kinds.Tree?")
    error = error_of(OSError, dynmsg.read_message, type, tmp_path / "absent")
    assert (error.code, error.file) == ("io", str(tmp_path / "absent"))


@pytest.mark.parametrize("framing", ["array", "be32", "base64", "hex", "tfrecord"])
def test_records_come_back_from_each_framing(make, tmp_path, framing):
    trees = [make(big=2**64 - 1), make(), make(label="é")]
    options = {"framing": framing, "compression": "zlib"}
    dynmsg.write_records(tmp_path / "trees", trees, **options)
    assert zlib.decompress((tmp_path / "trees").read_bytes())
    assert list(dynmsg.read_records(tmp_path / "trees", trees[0].type(), **options)) == trees


def test_an_array_is_records_and_a_container_is_named(make, tmp_path):
    type = make().type()
    (tmp_path / "a.json").write_text('[{"count": 1}, {"count": 2}]')
    assert list(dynmsg.read_records(tmp_path / "a.json", type)) == [make(count=1), make(count=2)]
    (tmp_path / "a.pb").write_bytes(b"PK\x03\x04\0\0")
    with pytest.raises(ValueError, match="zip archive"):
        dynmsg.read_message(type, tmp_path / "a.pb")


def test_what_would_not_read_back_is_not_written(make, tmp_path):
    for name, messages in (("a.parquet", [make()]), ("a.binpb", []), ("a", [])):
        with pytest.raises(dynmsg.Error):
            dynmsg.write_records(tmp_path / name, messages)
        assert not (tmp_path / name).exists()


def test_every_form_gives_the_message_back(make):
    tree = make(big=2**64 - 1, blob=b"\0", parts={"é": {"samples": [0.5]}}, nothing={}, flag=True)
    type = tree.type()
    assert json.loads(dynmsg.to_json(tree))["big"] == "18446744073709551615"
    assert dynmsg.from_json(type, dynmsg.to_json(tree)) == tree
    assert dynmsg.from_text(type, dynmsg.to_text(tree)) == tree
    assert dynmsg.from_dict(type, dynmsg.to_dict(tree)) == tree
    assert type.parse(memoryview(tree.serialize())) == tree
    holder = make()
    dynmsg.pack_any(holder.extra, tree)
    assert dynmsg.unpack_any(holder.extra) == dynmsg.unpack_any(holder.extra, type) == tree
    dynmsg.pack_any(holder.child.extra, holder)
    assert "child" not in dynmsg.unpack_any(holder.child.extra)
    for twin in (copy.copy(tree), copy.deepcopy(tree)):
        twin.parts["é"].count = 1
        assert [str(found) for found in dynmsg.diff(tree, twin)] == ['+ parts["é"].count: 1']


def test_a_pickle_loads_in_a_process_that_lacks_the_schema(make):
    tree = make().type().parse(b"\x08\x05\xf8\x07\x01")
    assert tree.unknown_fields() == [(127, 0, 1)]
    things = [tree, tree.type(), tree.type().field("count"), tree.words, tree.names]
    echo = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer), sys.stdout.buffer)"
    sent = pickle.dumps([*things, Path.compile(tree.type(), "count")])
    *back, path = pickle.loads(subprocess.check_output([sys.executable, "-c", echo], input=sent))
    assert back == things
    assert path.select(tree) == [5]


def test_a_pickle_holds_its_schema_once(make):
    type = make().type()
    many = pickle.dumps([DynamicMessage(type, count=number) for number in range(100)])
    assert many.count(type.schema().to_bytes()) == 1


def test_paths_select_set_and_clear(make):
    tree = make(children=[{"count": 1}, {"count": 2, "child": {"count": 3}}])
    counts = Path.compile(tree.type(), "..count")
    assert counts.select_with_paths(tree)[2] == ("children[1].child.count", 3)
    assert Path.compile(tree.type(), "children[*].words").set(tree, ["a"]) == 2
    assert Path.compile(tree.type(), 'parts["k"]').set(tree, {"label": "x"}) == 1
    assert counts.clear(tree) == 3
    children = [{"words": ["a"]}, {"words": ["a"], "child": {}}]
    assert tree == make(children=children, parts={"k": {"label": "x"}})


def test_paths_go_into_an_any_on_request_and_take_json_forms(tmp_path):
    (tmp_path / "event.proto").write_text("""
        syntax = "proto3";
        import "google/protobuf/any.proto";
        import "google/protobuf/struct.proto";
        import "google/protobuf/timestamp.proto";
        message User { string email = 1; }
        message Event {
          google.protobuf.Any detail = 1;
          google.protobuf.Timestamp created = 2;
          google.protobuf.Struct labels = 3;
          string email = 4;
        }""")
    type = dynmsg.Schema.load(tmp_path / "event.proto").message("Event")
    event = dynmsg.from_text(type, 'detail { [type.googleapis.com/User] { email: "a" } }')
    plain = Path.compile(type, "..email")
    assert plain.select(event) == []
    assert "detail" in plain.skipped_any(event)
    deep = pickle.loads(pickle.dumps(Path.compile(type, "..email", unpack_any=True)))
    assert deep.skipped_any(event) is None
    assert deep.set(event, "b") == 1
    assert deep.select_with_paths(event) == [("detail.email", "b")]
    assert deep.clear(event) == 1
    assert event.detail.value == b""

    Path.compile(type, "created").set(event, "2025-01-01T00:00:00Z")
    assert event.created.seconds == 1735689600
    Path.compile(type, "labels").set(event, {"a": [1, None]})
    assert json.loads(dynmsg.to_json(event))["labels"] == {"a": [1, None]}


def test_diff_takes_its_options(make):
    before = make(count=1, samples=[1], words=["a", "b"], children=[{"label": "p"}, {"label": "q"}])
    after = make(count=2, samples=[1.25], words=["b", "a"], children=before.children[::-1])
    options = {"sets": "words", "keys": {"children": "label"}, "tolerance": 0.5}
    (found,) = dynmsg.diff(before, after, **options)
    assert (found.change, found.path, found.before, found.after) == ("changed", "count", 1, 2)
    assert dynmsg.diff(before, after, ignore=["count"], **options) == []


@pytest.mark.parametrize(
    "name", ["float64", "float32", "int64", "uint64", "int32", "uint32", "bool"]
)
def test_numbers_reach_numpy_in_place_and_come_back(make, name):
    given = numpy.array([1, 0, 2**31 - 128, 7]).astype(name)
    numbers = make("Numbers", **{name: given})
    array = numpy.asarray(numbers[name])
    assert (array.dtype, array.tolist()) == (given.dtype, given.tolist())
    assert numpy.shares_memory(array, numpy.asarray(numbers[name]))
    assert not array.flags.writeable
    numbers[name] = given[::2]
    assert numbers[name] == given[::2].tolist()
    assert numpy.asarray(make("Numbers")[name]).shape == (0,)


def test_a_failed_write_leaves_the_file_and_a_cut_file_gives_what_it_has(make, stored):
    file, type = stored(make(count=1), make(count=2))
    with pytest.raises(TypeError):
        dynmsg.write_records(file, [make(count=3), "no message"])
    file.write_bytes(file.read_bytes()[:-1])
    records = dynmsg.read_records(file, type)
    assert next(records).count == 1
    with pytest.raises(dynmsg.DataError) as caught:
        next(records)
    assert (caught.value.code, caught.value.file, caught.value.record) == (
        "truncated",
        str(file),
        2,
    )
