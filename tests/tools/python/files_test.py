"""Paths, globs and file objects, wherever a file is read or written."""

import gzip
import io
import itertools
import os
import tempfile
import threading
import zipfile

import duckdb
import dynmsg
import pyarrow
import pytest

# Two length-delimited records of `Tree`, with the counts 1 and 2.
DELIMITED = bytes.fromhex("020801 020802")


@pytest.fixture
def tree(make):
    return make().type()


def counts(*arguments, **options):
    return [it.count for it in dynmsg.read_records(*arguments, **options)]


def column(stream):
    return pyarrow.table(stream)["count"].to_pylist()


class Trickle:
    """Has only `read`, which gives a byte at a time, and at the end may raise."""

    def __init__(self, data, error=None):
        self.data, self.error = io.BytesIO(data), error

    def read(self, size):
        byte = self.data.read(1)
        if not byte and self.error:
            raise self.error
        return byte


def test_a_file_object_is_read_from_where_it_stands_and_left_open(tree):
    file = io.BytesIO(b"skip" + DELIMITED)
    file.seek(4)
    assert counts(file, tree, framing="delimited") == [1, 2]
    assert not file.closed
    assert (
        counts([Trickle(DELIMITED), io.BytesIO(DELIMITED)], tree, framing="delimited") == [1, 2] * 2
    )


@pytest.mark.parametrize("opener", [open, gzip.open])
def test_a_name_tells_the_format_and_nothing_is_compressed_twice(make, tree, tmp_path, opener):
    path = tmp_path / "trees.delimited.gz"
    with opener(path, "wb") as file:
        dynmsg.write_records(file, [make(count=1), make(count=2)])
    assert gzip.decompress(path.read_bytes()) == DELIMITED
    with opener(path, "rb") as file:
        assert counts(file, tree) == [1, 2]


def test_a_text_file_takes_text_and_refuses_what_is_binary(make, tree, tmp_path):
    text = io.StringIO()
    long = make(label="é€" * 50_000)
    dynmsg.write_records(text, [make(count=1), long], framing="lines")
    assert text.getvalue() == '{"count":1}\n{"label":"' + long.label + '"}\n'
    text.seek(0)
    assert list(dynmsg.read_records(text, tree, framing="lines")) == [make(count=1), long]
    with pytest.raises(dynmsg.DataError, match="open as text"):
        dynmsg.write_message(make(count=1), io.StringIO())
    with pytest.raises(dynmsg.DataError, match="open as text"):
        dynmsg.write_message(make(), io.StringIO(), format="json", compression="gzip")
    (tmp_path / "a.delimited").write_bytes(DELIMITED)
    with open(tmp_path / "a.delimited") as file, pytest.raises(dynmsg.DataError, match="as text"):
        counts(file, tree)


def test_the_file_objects_of_other_libraries_serve(make, tree):
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        archive.writestr("a.delimited.gz", gzip.compress(DELIMITED))
        assert counts(archive.open("a.delimited.gz"), tree) == [1, 2]
    sink = pyarrow.BufferOutputStream()
    dynmsg.write_records(sink, [make(count=1), make(count=2)], framing="delimited")
    assert counts(pyarrow.BufferReader(sink.getvalue()), tree, framing="delimited") == [1, 2]
    messages = [make(label="é" * 100_000)] * 4
    with tempfile.SpooledTemporaryFile(mode="w+", encoding="utf-16") as file:
        dynmsg.write_records(file, messages, framing="lines")
        file.seek(0)
        assert list(dynmsg.read_records(file, tree, framing="lines")) == messages


def test_one_message_comes_from_and_goes_to_a_file_object(make, tree, tmp_path):
    file = io.BytesIO()
    dynmsg.write_message(make(count=1), file)
    assert file.getvalue() == b"\x08\x01"
    assert dynmsg.read_message(tree, io.BytesIO(b"\x08\x01")).count == 1
    assert dynmsg.read_message(tree, io.StringIO("count: 1"), format="txtpb").count == 1
    assert tree.parse(io.BytesIO(b"\x08\x01")).count == 1
    assert dynmsg.from_json(tree, io.StringIO('{"count": 1}')).count == 1
    with pytest.raises(dynmsg.DataError, match="<BytesIO>: the file holds more than one"):
        dynmsg.read_message(tree, io.BytesIO(DELIMITED), framing="delimited")
    (tmp_path / "all.json").write_text('[{"count": 1}, {"count": 2}]')
    with open(tmp_path / "all.json") as array:
        assert counts(array, tree) == [1, 2]


def test_a_raw_file_gets_all_though_it_takes_little_at_a_time(make):
    class Slow(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += bytes(data[:2])
            return min(2, len(data))

    slow = Slow()
    dynmsg.write_records(slow, [make(count=1), make(count=2)], framing="delimited")
    assert slow.taken == DELIMITED


def test_a_record_of_a_pipe_comes_before_the_pipe_ends(tree):
    source, sink = os.pipe()
    os.write(sink, DELIMITED * 10)
    was_ended = threading.Event()
    timer = threading.Timer(20, lambda: (was_ended.set(), os.close(sink)))
    timer.start()
    with open(source, "rb") as file:
        assert next(dynmsg.read_records(file, tree, framing="delimited")).count == 1
    timer.cancel()
    assert not was_ended.is_set()
    os.close(sink)


def test_what_a_file_object_raises_reaches_the_caller(make, tree):
    error = TimeoutError("too slow")
    records = dynmsg.read_records(Trickle(DELIMITED * 10, error), tree, framing="delimited")
    seen = []
    with pytest.raises(TimeoutError) as raised:
        seen.extend(it.count for it in records)
    assert (raised.value, seen) == (error, [1, 2] * 10)
    with pytest.raises(OSError, match="<Trickle>: cannot read: TimeoutError: too slow"):
        column(dynmsg.read_arrow(Trickle(DELIMITED, error), tree, framing="delimited"))
    closed = io.BytesIO()
    closed.close()
    with pytest.raises(ValueError, match="closed file"):
        dynmsg.write_message(make(count=1), closed)


def test_each_consumer_of_arrow_reads_a_file_object_anew(tree):
    trees = dynmsg.read_arrow(io.BytesIO(DELIMITED), tree, framing="delimited")
    assert column(trees) == column(trees) == [1, 2]
    assert duckdb.sql("SELECT sum(count) FROM trees").fetchall() == [(3,)]
    once = dynmsg.read_arrow(Trickle(DELIMITED), tree, framing="delimited")
    assert column(once) == [1, 2]
    with pytest.raises(OSError, match="only once"):
        column(once)


def test_a_log_brings_its_type_through_a_file_object_that_cannot_seek(root):
    path = root / "tools/samples/loans.mcap"
    channels = dynmsg.mcap_channels(path)
    assert dynmsg.mcap_channels(Trickle(path.read_bytes())) == channels
    name = "library.Book"
    table = pyarrow.table(dynmsg.read_arrow(Trickle(path.read_bytes()), name, framing="mcap"))
    assert table.num_rows > 0
    assert table == pyarrow.table(dynmsg.read_arrow(path, name))


def test_a_glob_gives_its_files_by_name_and_each_once(make, tree, tmp_path):
    names = ["a/1.binpb", "a/b/2.binpb", "c[3].binpb", "a/_SUCCESS", "_old/4.binpb", "a/.5.binpb"]
    for count, name in enumerate(names, 1):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        dynmsg.write_message(make(count=count), tmp_path / name)
    assert counts(tmp_path / "**/*.binpb", tree) == counts(f"{tmp_path}/**", tree) == [1, 2, 3]
    assert column(dynmsg.read_arrow([tmp_path / "c*", tmp_path / "a/*"], tree)) == [3, 1, 2]
    assert counts(tmp_path / "c[3].binpb", tree) == [3]
    assert counts(tmp_path / "_o*/*", tree) == [5]
    assert dynmsg.read_message(tree, tmp_path / "a/?.binpb").count == 1
    with pytest.raises(dynmsg.DataError, match="matches 3 files"):
        dynmsg.read_message(tree, tmp_path / "**/*.binpb")
    with pytest.raises(dynmsg.FileError, match="no file matches"):
        counts(tmp_path / "*.json", tree)


@pytest.mark.parametrize(
    "given", [None, 7, DELIMITED, [b"\x08\x00"], itertools.count(), pyarrow.table({"a": [1]})]
)
def test_what_is_no_file_is_refused_at_once_and_in_few_words(make, tree, given):
    for use in (
        lambda: counts(given, tree),
        lambda: dynmsg.read_arrow(given, tree),
        lambda: dynmsg.read_message(tree, given),
        lambda: dynmsg.mcap_channels(given),
    ):
        with pytest.raises(dynmsg.Error) as raised:
            use()
        assert len(str(raised.value)) < 120


def test_a_file_object_takes_no_log_even_an_empty_one():
    with pytest.raises(dynmsg.DataError, match="MCAP can be read, but not written"):
        dynmsg.write_records(io.BytesIO(), [], framing="mcap")


def test_a_misspelt_option_is_named_at_the_call(tree):
    for read in (dynmsg.read_records, dynmsg.check):
        with pytest.raises(TypeError, match=r"^unexpected keyword argument 'frame'$"):
            read("a.binpb", tree, frame="lines")


def test_one_message_or_a_file_is_no_iterable_of_messages(make, tmp_path):
    for given in (make(), {"count": 1}, "a.binpb", io.BytesIO(DELIMITED)):
        with pytest.raises(dynmsg.TypeMismatchError, match="an iterable of messages"):
            dynmsg.write_records(tmp_path / "a.delimited", given)
    assert not list(tmp_path.iterdir())


def test_a_token_resumes_after_each_record_of_several_files(tree, tmp_path):
    (tmp_path / "a.delimited").write_bytes(DELIMITED)
    (tmp_path / "b.jsonl").write_text('{"count": 3}\n{"count": 4}\n')
    records = dynmsg.read_records(tmp_path, tree)
    tokens = [records.token] + [records.token for _ in records]
    assert (tokens[0], tokens[-1]) == ("", records.token)
    for done, token in enumerate(tokens):
        assert counts(tmp_path, tree, resume_token=token) == [1, 2, 3, 4][done:]
    assert counts(tmp_path, tree, resume_token=tokens[1], where="count != 3") == [2, 4]
    assert counts(Trickle(DELIMITED), tree, framing="delimited", resume_token=tokens[1]) == [2]
    with pytest.raises(dynmsg.DataError, match="token"):
        counts(tmp_path / "b.jsonl", tree, resume_token=tokens[1])


def test_records_close_as_a_generator_does_and_keep_their_token(tree):
    records = dynmsg.read_records(io.BytesIO(DELIMITED), tree, framing="delimited")
    assert next(records).count == 1
    records.close()
    assert list(records) == []
    rest = counts(io.BytesIO(DELIMITED), tree, framing="delimited", resume_token=records.token)
    assert rest == [2]
