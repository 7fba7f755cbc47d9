"""`Query`, and `where` in the readers."""

import datetime
import pickle

import dynmsg
import pyarrow
import pytest


@pytest.fixture
def library(root):
    return dynmsg.Schema.load(root / "tools/samples/library.proto")


@pytest.fixture
def books(library, stored):
    type = library.message("Book")
    years = range(1, 10_001)
    return stored(*(dynmsg.DynamicMessage(type, title="t", year=year) for year in years))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("year + 1", 1816),
        ("genre", "FICTION"),
        ("18446744073709551615u", 2**64 - 1),
        ("[title, b'\\xff', 0.5, null, true]", ["Emma", b"\xff", 0.5, None, True]),
        ("copies", {"central": 2}),
        ("type(year)", "int"),
        ("duration('-1.5s')", datetime.timedelta(seconds=-1.5)),
        (
            "timestamp('1815-12-23T01:02:03.000004005Z')",
            datetime.datetime(1815, 12, 23, 1, 2, 3, 4, datetime.UTC),
        ),
    ],
)
def test_a_result_is_a_python_value(library, text, expected):
    fields = {"title": "Emma", "year": 1815, "genre": "FICTION", "copies": {"central": 2}}
    book = dynmsg.from_dict(library.message("Book"), fields)
    assert dynmsg.Query.compile(book.type(), text).evaluate(book) == expected


def test_a_message_in_a_result_is_a_copy(library):
    book = dynmsg.DynamicMessage(library.message("Book"), year=1)
    copy = dynmsg.Query.compile(book.type(), "this").evaluate(book)
    book.year = 2
    assert copy.year == 1


def test_faults_are_errors_with_their_place(library):
    book = dynmsg.DynamicMessage(library.message("Book"))
    with pytest.raises(dynmsg.Error, match="did you mean year") as typo:
        dynmsg.Query.compile(book.type(), "1 < yaer")
    assert typo.value.column == 5
    query = dynmsg.Query.compile(book.type(), "copies['a'] > 0")
    with pytest.raises(dynmsg.Error, match='"a"'):
        query.matches(book)
    with pytest.raises(dynmsg.TypeMismatchError):
        query.matches(dynmsg.DynamicMessage(library.message("Shelf")))


def test_a_query_can_be_pickled(library):
    book = dynmsg.DynamicMessage(library.message("Book"))
    query = dynmsg.Query.compile(book.type(), "pages", null_if_absent=True)
    query, book = pickle.loads(pickle.dumps((query, book)))
    assert (query.text, query.paths, query.evaluate(book)) == ("pages", ["pages"], None)


@pytest.mark.parametrize("threads", [1, 3])
def test_the_readers_give_the_records_that_match(books, threads):
    expected = list(range(7, 10_001, 7))
    for where in ("year % 7 == 0", dynmsg.Query.compile(books[1], "year % 7 == 0")):
        assert [book.year for book in dynmsg.read_records(*books, where=where)] == expected
        stream = dynmsg.read_arrow(*books, where=where, record_column="n", threads=threads)
        table = pyarrow.table(stream)
        assert table["year"].to_pylist() == table["n"].to_pylist() == expected
        assert set(table["title"].to_pylist()) == {"t"}


def test_a_faulty_filter_is_refused_at_once_and_a_failing_one_names_the_record(books):
    for read in (dynmsg.read_records, dynmsg.read_arrow):
        for where in ("yaer > 0", "year", ""):
            with pytest.raises(dynmsg.Error):
                read([], books[1], where=where)
    with pytest.raises(dynmsg.Error) as failure:
        list(dynmsg.read_records(*books, where="1 / (year - 5) > 0"))
    assert failure.value.record == 5
    with pytest.raises(pyarrow.ArrowInvalid, match="record 5"):
        pyarrow.table(dynmsg.read_arrow(*books, where="1 / (year - 5) > 0"))


def test_other_fields_are_skipped_only_on_request(library, tmp_path):
    (tmp_path / "x.binpb").write_bytes(b"\x0a\x01\xff\x18\x02")  # The title is not UTF-8.

    def read(**options):
        stream = dynmsg.read_arrow(tmp_path / "x.binpb", library.message("Book"), **options)
        return pyarrow.table(stream).to_pylist()

    assert read(columns="year", skip_other_fields=True) == [{"year": 2}]
    for options in (
        {"columns": "year"},
        {"skip_other_fields": True},
        {"columns": "year", "skip_other_fields": True, "fingerprint_column": "id"},
    ):
        with pytest.raises(pyarrow.ArrowInvalid, match="UTF-8"):
            read(**options)
    with pytest.raises(dynmsg.Error, match="did you mean year"):
        read(columns="yaer", skip_other_fields=True)
