"""Python protobuf's modules, classes and messages, and other values that users hold."""

import importlib.util
import io
import pickle
import subprocess
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import dynmsg
import numpy
import polars
import pyarrow
import pytest
from google.protobuf import (
    any_pb2,
    descriptor_pb2,
    duration_pb2,
    json_format,
    struct_pb2,
    timestamp_pb2,
)


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    """The module that protoc makes of kinds.proto."""
    folder = tmp_path_factory.mktemp("generated")
    command = ["protoc", f"--python_out={folder}", "kinds.proto"]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)
    spec = importlib.util.spec_from_file_location("kinds_pb2", folder / "kinds_pb2.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_a_module_class_or_message_gives_the_types_of_its_source(make, kinds):
    tree = make().type()
    for it in (kinds, kinds.DESCRIPTOR, kinds.Event, kinds.Tree(), kinds.Tree.DESCRIPTOR):
        assert dynmsg.schema_of(it).message("Tree") == tree
    for it in (kinds.Tree, kinds.Tree(), kinds.Tree.DESCRIPTOR):
        assert dynmsg.type_of(it) == tree
    assert dynmsg.type_of(descriptor_pb2.DescriptorProto.ReservedRange).field("end").number == 2


def test_a_class_serves_as_a_type(make, kinds, stored):
    one = make(count=1)
    path, _ = stored(one)
    assert list(dynmsg.read_records(path, kinds.Tree, where="count == 1")) == [one]
    assert pyarrow.table(dynmsg.read_arrow(path, kinds.Tree))["count"].to_pylist() == [1]
    assert dynmsg.read_message(kinds.Tree, path) == one
    assert dynmsg.DynamicMessage(kinds.Tree, count=1) == one
    assert dynmsg.from_json(kinds.Tree, '{"count": 1}') == one
    assert dynmsg.from_text(kinds.Tree, "count: 1") == one
    assert dynmsg.from_dict(kinds.Tree, {"count": 1}) == one.convert_to(kinds.Tree) == one
    assert dynmsg.Path.compile(kinds.Tree, "count").select(one) == [1]
    assert dynmsg.Query.compile(kinds.Tree, "count + 1").evaluate(one) == 2
    assert pickle.loads(pickle.dumps(dynmsg.Validator(kinds.Tree))).validate(kinds.Tree()) == []


def test_a_generated_message_serves_as_a_message(make, kinds):
    theirs, ours = kinds.Tree(count=1, words=["a"]), make(count=1, words=["a"])
    assert dynmsg.from_generated(theirs) == dynmsg.DynamicMessage(theirs) == ours
    assert dynmsg.DynamicMessage(theirs, count=2) == make(count=2, words=["a"])
    assert dynmsg.to_generated(ours, kinds.Tree) == theirs
    assert json_format.Parse(dynmsg.to_json(theirs), kinds.Tree()) == theirs
    assert dynmsg.to_dict(theirs) == {"count": 1, "words": ["a"]}
    assert ours.equals(theirs)
    assert not ours.equals(kinds.Event())
    assert [it.path for it in dynmsg.diff(theirs, kinds.Tree(count=1))] == ["words[0]"]
    assert dynmsg.Path.compile(ours.type(), "words[0]").select(theirs) == ["a"]
    assert dynmsg.Query.compile(ours.type(), "count == 1").matches(theirs)
    file = io.BytesIO()
    dynmsg.write_records(file, [theirs], framing="single")
    assert file.getvalue() == theirs.SerializeToString()
    ours.merge(theirs)
    assert ours.words == ["a", "a"]
    packed = any_pb2.Any()
    packed.Pack(theirs)
    assert dynmsg.unpack_any(packed, kinds.Tree).equals(theirs)


def test_generated_values_fill_fields(make, kinds):
    one = kinds.Tree(count=1)
    theirs = kinds.Tree(child=one, children=[one], parts={"a": one}, names={1: "b"}, words=["c"])
    ours = make(**{field.name: value for field, value in theirs.ListFields()})
    assert ours.equals(theirs)
    assert ours[kinds.Tree.DESCRIPTOR.fields_by_name["words"]] == ["c"]
    struct = struct_pb2.Struct()
    struct["fields"] = 1
    value = dynmsg.DynamicMessage(struct_pb2.Value, struct_value=struct)
    assert dynmsg.to_json(value) == '{"fields":1}'
    with pytest.raises(dynmsg.TypeMismatchError, match=r"kinds\.Tree, not a kinds\.Event"):
        ours.child = kinds.Event()


def test_a_generated_message_is_read_as_the_version_at_hand(kinds):
    source = 'syntax = "proto3"; package kinds; message Tree { int64 count = 1; }'
    tree = dynmsg.SchemaBuilder().add_source("a.proto", source).build().message("Tree")
    theirs = kinds.Tree(count=3, label="x")
    assert dynmsg.from_generated(theirs, tree).unknown_fields() == [(2, 2, b"x")]
    assert dynmsg.Query.compile(tree, "count").evaluate(theirs) == 3
    assert dynmsg.diff(kinds.Tree(count=3), dynmsg.DynamicMessage(tree, count=3)) == []


def test_a_generated_message_is_never_edited_as_a_copy(make, kinds):
    with pytest.raises(dynmsg.TypeMismatchError, match="in place"):
        dynmsg.Path.compile(kinds.Tree, "count").set(kinds.Tree(), 1)
    with pytest.raises(dynmsg.TypeMismatchError, match="in place"):
        dynmsg.pack_any(any_pb2.Any(), make())


def test_a_wrong_argument_is_named_with_what_was_expected(make, kinds):
    for use, text in [
        (lambda: dynmsg.from_dict(kinds, {}), "not module\n  hint: give one of its classes"),
        (lambda: dynmsg.from_json("Tree", "{}"), "a MessageType or a _pb2 class, not str"),
        (lambda: dynmsg.to_json(None), "a DynamicMessage or a _pb2 message, not NoneType"),
        (lambda: dynmsg.to_json(kinds.Tree), "not the class Tree"),
        (lambda: dynmsg.to_generated(make(), kinds.Event), "a kinds.Event, not a kinds.Tree"),
    ]:
        with pytest.raises(dynmsg.TypeMismatchError, match=text):
            use()


@pytest.mark.parametrize(
    "at",
    [
        datetime(2024, 2, 29, 1, 2, 3, 456789, UTC),
        datetime(1969, 12, 31, 23, 59, 59, 500000),
        datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=5, minutes=30))),
        datetime.min,
        datetime.max,
    ],
)
def test_a_datetime_is_a_timestamp_as_in_protobuf(make, at):
    theirs = timestamp_pb2.Timestamp()
    theirs.FromDatetime(at)
    event = make("Event", at=at)
    assert event.at.equals(theirs)
    assert dynmsg.to_datetime(event.at) == theirs.ToDatetime(UTC)


@pytest.mark.parametrize("seconds", [0, 1.5, -1.5, -0.000001, 315_576_000_000])
def test_a_timedelta_is_a_duration_as_in_protobuf(make, seconds):
    theirs, span = duration_pb2.Duration(), timedelta(seconds=seconds)
    theirs.FromTimedelta(span)
    event = make("Event")
    event.waits.append(span)
    assert event.waits[0].equals(theirs)
    assert dynmsg.to_timedelta(theirs) == span


def test_times_keep_their_nanoseconds_or_are_refused(make):
    event = make("Event", at=numpy.datetime64(-1, "ns"), waits=[numpy.timedelta64(2, "m")])
    assert dynmsg.to_json(event) == '{"at":"1969-12-31T23:59:59.999999999Z","waits":["120s"]}'
    dynmsg.Path.compile(event.type(), "at").set(event, datetime(1970, 1, 2))
    assert event.at.seconds == 86_400
    for fields, path, code in [
        ({"at": timedelta()}, "at", "type_mismatch"),
        ({"at": numpy.datetime64("NaT", "s")}, "at", "out_of_range"),
        ({"waits": [timedelta(), timedelta.max]}, "waits[1]", "out_of_range"),
        ({"small": datetime.min}, "small", "type_mismatch"),
    ]:
        with pytest.raises(dynmsg.Error) as raised:
            make("Event", **fields)
        assert (raised.value.path, raised.value.code) == (path, code)
    with pytest.raises(dynmsg.DataError, match="no valid Timestamp"):
        dynmsg.to_datetime(timestamp_pb2.Timestamp(nanos=-1))


@pytest.mark.parametrize(
    "rows_of",
    [lambda it: pyarrow.table(it).to_pylist(), lambda it: polars.DataFrame(it).to_dicts()],
)
def test_the_rows_of_a_table_are_the_messages_again(make, stored, tmp_path, rows_of):
    tree = make(child={"child": {"count": 1}}, parts={"a": {"tone": "WARM"}}, names={1: "b"})
    tree.tone, tree.big, tree.nothing, tree.children = 7, 2**64 - 1, {}, [{}, {"level": 0}]
    event = make(
        "Event", at={"seconds": -5, "nanos": 1000}, waits=[{"seconds": -1, "nanos": -2000}]
    )
    event.series[3] = {"uint64": [2**63 + 1], "tones": ["WARM", -4], "float32": [0.1]}
    for messages in ([tree, make()], [event, make("Event")]):
        path, type = stored(*messages)
        rows = rows_of(dynmsg.read_arrow(path, type, widen_unsigned=True))
        assert [dynmsg.from_dict(type, row) for row in rows] == messages
        dynmsg.write_records(tmp_path / "again.delimited", rows, type)
        assert list(dynmsg.read_records(tmp_path / "again.delimited", type)) == messages


def test_a_row_that_does_not_fit_names_its_record_and_field(make, tmp_path):
    for row, path in [({"big": Decimal("1.5")}, "big"), ({"names": [1]}, "names")]:
        with pytest.raises(dynmsg.TypeMismatchError) as raised:
            dynmsg.write_records(tmp_path / "a.delimited", [{}, row], make().type())
        assert (raised.value.record, raised.value.path) == (2, path)
    assert not list(tmp_path.iterdir())
