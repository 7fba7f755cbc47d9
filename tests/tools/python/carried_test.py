"""MCAP logs and Confluent's envelope."""

from datetime import UTC, datetime
from types import SimpleNamespace

import dynmsg
import pyarrow as pa
import pytest

FERRY = """syntax = "proto3"; import "port.proto";
message Trip { Port port = 1; } message Ship { string name = 1; }"""


class Registry:
    """It answers as Confluent's client does."""

    def get_schema(self, schema_id):
        if schema_id != 7:
            raise LookupError(f"no schema {schema_id}")
        port = SimpleNamespace(name="port.proto", subject="ports", version=3)
        return SimpleNamespace(schema_str=FERRY, schema_type="PROTOBUF", references=[port])

    def get_schema_by_guid(self, guid):
        assert guid == "00000000-0000-0000-0000-000000000000"
        return self.get_schema(7)

    def get_version(self, subject, version):
        assert (subject, version) == ("ports", 3)
        text = 'syntax = "proto3"; message Port { string name = 1; }'
        return SimpleNamespace(
            schema=SimpleNamespace(schema_str=text, schema_type="PROTOBUF", references=None)
        )


@pytest.fixture
def log(root):
    return root / "tools/samples/loans.mcap"


@pytest.fixture
def topic(tmp_path):
    records = [b"\0\0\0\0\7\0\n\5\n\3Uig", b"\0\0\0\0\7\2\2\n\4Hebe", b"\1" + bytes(17)]
    frames = [len(record).to_bytes(4, "big") + record for record in records]
    (tmp_path / "topic").write_bytes(b"\xff\xff\xff\xff".join(frames))
    return tmp_path / "topic"


def test_a_log_gives_each_message_its_own_type(log):
    tally = dynmsg.Tally()
    names = [message.type().name for message in dynmsg.read_records(log, tally=tally)]
    assert names == ["Book", "Shelf", "Book", "Book"]
    assert (tally.other_encodings, tally.other_types) == (1, 0)
    assert len(list(dynmsg.read_records(log, "Book", tally=tally))) == 3
    assert (tally.other_encodings, tally.other_types) == (1, 1)
    assert len(list(dynmsg.read_records(log, "Book", where='topic == "/lent"'))) == 2
    assert dynmsg.mcap_channels(log)[1] == ("/lent", "protobuf", "library.Book", 2)


@pytest.mark.parametrize("threads", [1, 2])
def test_topic_and_log_time_are_columns(log, root, threads):
    book = dynmsg.Schema.load(root / "tools/samples/library.proto").message("Book")
    further = {"topic_column": "topic", "log_time_column": "at", "threads": threads}
    for type in (None, "Book", book):
        table = pa.table(dynmsg.read_arrow(log, type, topics=["/lent", "/returned"], **further))
        assert table["topic"].to_pylist() == ["/lent", "/lent", "/returned"]
        assert table.schema.field("at").type == pa.timestamp("ns", "UTC")
        assert table["at"][0].as_py() == datetime(2025, 3, 1, 9, tzinfo=UTC)
    table = pa.table(dynmsg.read_arrow([root / "tools/samples/books.jsonl", log], book, **further))
    table.validate(full=True)
    assert table["topic"].null_count == table["at"].null_count == len(table) - 3 == 3


def test_a_table_refuses_a_mix(log):
    with pytest.raises(pa.ArrowInvalid, match="all must be of type library.Book"):
        pa.table(dynmsg.read_arrow(log))


def test_a_cut_log_gives_its_messages_and_then_the_error(log, tmp_path):
    (tmp_path / "cut.mcap").write_bytes(log.read_bytes()[:-1])
    messages = dynmsg.read_records(tmp_path / "cut.mcap", "Shelf")
    assert next(messages).type().name == "Shelf"
    with pytest.raises(dynmsg.DataError, match="the log ends"):
        next(messages)
    with pytest.warns(match="the log ends"):
        assert len(dynmsg.mcap_channels(tmp_path / "cut.mcap")) == 4


def test_an_envelope_takes_its_types_from_a_registry_or_a_file(topic):
    tally = dynmsg.Tally()
    options = {"framing": "be32", "envelope": "confluent", "tally": tally}
    messages = list(dynmsg.read_records(topic, registry=Registry(), **options))
    assert list(map(dynmsg.to_dict, messages)) == [{"port": {"name": "Uig"}}, {"name": "Hebe"}, {}]
    for type, registry in (("Ship", Registry()), (messages[1].type(), None)):
        table = pa.table(dynmsg.read_arrow(topic, type, registry=registry, **options))
        assert table.to_pylist() == [{"name": "Hebe"}]
        assert (tally.tombstones, tally.other_types) == (2, 2)
    topic.write_bytes(b"\0\0\0\6\0\0\0\0\x09\0")
    with pytest.raises(dynmsg.Error, match="schema 9: LookupError: no schema 9"):
        list(dynmsg.read_records(topic, registry=Registry(), **options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give a MessageType"),
        ({"envelope": "confluent"}, "needs a registry"),
        ({"envelope": "avro"}, "no envelope is named"),
        ({"registry": Registry()}, "needs envelope"),
        ({"topics": []}, "topics is empty"),
    ],
)
def test_options_that_cannot_work_are_refused(topic, options, message):
    with pytest.raises(dynmsg.DataError, match=message):
        list(dynmsg.read_records(topic, **options))
