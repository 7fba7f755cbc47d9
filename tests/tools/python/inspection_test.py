"""check, stats, explain, guess and compat, on bytes that are spelt out by the wire format."""

import io

import dynmsg
import pytest
from google.protobuf import duration_pb2, timestamp_pb2

SOUND = bytes.fromhex("0801 12026869")  # count: 1, label: "hi"
FOREIGN = bytes.fromhex("2203 f80701")  # child { 127: 1 }
CUT = bytes.fromhex("0801 120568")


def delimited(*records):
    return b"".join(bytes([len(it)]) + it for it in records)


def places(findings):
    return [(it.kind, it.error.record, it.error.path) for it in findings]


def version(fields):
    return dynmsg.Schema.load(io.StringIO(f'syntax = "proto3"; message M {{ {fields} }}'))


@pytest.fixture
def tree(make):
    return make().type()


def test_check_finds_the_same_in_a_file_a_stream_and_a_list(tree, tmp_path):
    records = [SOUND, CUT, FOREIGN]
    (tmp_path / "a.delimited").write_bytes(delimited(*records))
    expected = [("damage", 2, "label"), ("unknown_field", 3, "child")]
    assert places(dynmsg.check(tmp_path / "*.delimited", tree)) == expected
    assert places(dynmsg.check(delimited(*records), tree, framing="delimited")) == expected
    assert places(dynmsg.check(iter(records), tree)) == expected
    assert places(dynmsg.check(records, tree, max_findings=1)) == expected[:1]
    assert dynmsg.check(SOUND, tree) == dynmsg.check([], tree) == dynmsg.check(b"", tree) == []


def test_check_goes_on_after_a_cut_file_but_raises_on_an_absent_one(tree, tmp_path):
    files = [io.BytesIO(delimited(SOUND, SOUND)[:-1]), io.BytesIO(delimited(FOREIGN))]
    found = dynmsg.check(files, tree, framing="delimited")
    assert [(it.kind, it.error.record) for it in found] == [("damage", 2), ("unknown_field", 1)]
    with pytest.raises(dynmsg.FileError):
        dynmsg.check(tmp_path / "absent.binpb", tree)


def test_messages_and_logs_bring_their_type_to_check(make, tree, root):
    assert places(dynmsg.check(tree.parse(FOREIGN))) == [("unknown_field", None, "child")]
    assert dynmsg.check(timestamp_pb2.Timestamp(seconds=1)) == []
    assert dynmsg.check(root / "tools/samples/loans.mcap") == []
    with pytest.raises(dynmsg.DataError, match="give a MessageType"):
        dynmsg.check(SOUND)
    with pytest.raises(dynmsg.TypeMismatchError, match=r"not a kinds\.Event"):
        dynmsg.check([make(), make("Event")])


def test_stats_gives_each_byte_to_a_path(make, tree):
    found = dynmsg.stats([SOUND, SOUND, b"\x08\x02"], tree)
    assert (found.records, found.bytes) == (3, 14)
    rows = [(it.path, it.field, it.bytes, it.set_in, it.messages) for it in found.rows]
    assert rows == [
        ("label", tree.field("label"), 8, 2, 3),
        ("count", tree.field("count"), 6, 3, 3),
    ]
    text = io.StringIO('{"count": 1, "label": "hi"}\n' * 2 + '{"count": 2}')
    assert dynmsg.stats(text, tree, framing="lines") == found
    keyed = dynmsg.stats(make(names={7: "abc"}), map_keys=1)
    assert "names[7]" in [it.path for it in keyed.rows]
    with pytest.raises(dynmsg.DataError, match="map_keys is -1"):
        dynmsg.stats(SOUND, tree, map_keys=-1)
    with pytest.raises(dynmsg.DataError, match="record 2"):
        dynmsg.stats([SOUND, CUT], tree)


def test_explain_covers_the_bytes_and_shows_damage(tree):
    found = dynmsg.explain(SOUND + FOREIGN, tree)
    assert [(it.offset, it.size, it.depth, it.path, it.content, it.value) for it in found] == [
        (0, 2, 0, "count", "number", "1"),
        (2, 4, 0, "label", "text", '"hi"'),
        (6, 5, 0, "child", "message", ""),
        (8, 3, 1, "child.127", "number", "1"),
    ]
    assert [it.field and it.field.name for it in found] == ["count", "label", "child", None]
    assert [it.fault and it.fault.code for it in dynmsg.explain(CUT)] == [None, "truncated"]
    assert dynmsg.sketch(io.BytesIO(SOUND)).startswith('1: 1\n2: "hi"')
    assert (dynmsg.explain(b""), dynmsg.sketch(b"")) == ([], "")


def test_explain_takes_one_binary_record_within_the_limits():
    with pytest.raises(dynmsg.DataError, match="more than one"):
        dynmsg.explain([SOUND, SOUND])
    with pytest.raises(dynmsg.DataError, match="is json"):
        dynmsg.explain(b"{}", format="json")
    for use in (dynmsg.explain, dynmsg.sketch):
        with pytest.raises(dynmsg.DataError, match="limit"):
            use(SOUND, limits=dynmsg.Limits(max_size=3))


def test_guess_ranks_the_writer_s_type_first(make, tree):
    record = make(label="hello", children=[{"count": 5}], words=["a", "b"]).serialize()
    for data, options in [(record, {}), (io.StringIO('{"label": "a"}'), {"format": "json"})]:
        guess = dynmsg.guess_type(tree.schema(), data, **options)
        best = guess.ranking[0]
        assert (best.type, best.fit, best.objection, guess.best_count) == (tree, "full", None, 1)
    assert dynmsg.guess_type(tree.schema(), CUT).damage.code == "truncated"
    assert dynmsg.guess_type(duration_pb2, b"\x08\x01").ranking[0].type.name == "Duration"
    with pytest.raises(dynmsg.DataError, match="no record"):
        dynmsg.guess_type(tree.schema(), [])


def test_compat_compares_schemas_types_and_records():
    old, new = version("int64 a = 1; int32 b = 2;"), version("int32 a = 1;")
    before, after = old.message("M"), new.message("M")
    found = dynmsg.incompatibilities(old, new)
    assert found == dynmsg.incompatibilities(before, after)
    assert (found[0].path, found[0].harm) == ("M.a", ("json", "values"))
    assert [it.path for it in dynmsg.compat_warnings(old, new)] == ["M.b"]
    records = [dynmsg.DynamicMessage(before, a=a) for a in (1, 2**40, 2**41)]
    changes = dynmsg.record_changes(before, after, records)
    assert [(it.record, it.path) for it in changes] == [(2, "a"), (3, "a")]
    assert dynmsg.record_changes(before, after, records, max_changes=1) == changes[:1]
    assert dynmsg.incompatibilities(duration_pb2, duration_pb2) == []
    for pair in ((old, after), (before, new)):
        with pytest.raises(dynmsg.TypeMismatchError):
            dynmsg.incompatibilities(*pair)
