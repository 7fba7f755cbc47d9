"""The `pycon` examples of the docs, but for Spark's."""

import pytest


@pytest.mark.parametrize("page", ["python.md", "arrow.md", "query.md", "sources.md"])
def test_the_examples_print_what_the_page_says(run_page, page):
    assert run_page(page).failed == 0
