"""`Validator`."""

import pickle

import dynmsg
import pytest


@pytest.fixture
def signup(rules_folder):
    return dynmsg.Schema.load(rules_folder / "signup.proto").message("Signup")


def test_violations_have_a_path_a_rule_and_a_message(signup):
    validator = pickle.loads(pickle.dumps(dynmsg.Validator.compile(signup)))
    assert (validator.has_rules, validator.older_rules) == (True, [])
    assert validator.validate(dynmsg.DynamicMessage(signup, email="a@b", age=18)) == []
    minor = dynmsg.DynamicMessage(signup, email="a@b", tags=["ok", "x"])
    expected = [
        dynmsg.Violation("tags[1]", "string.min_len", "must be at least 2 characters"),
        dynmsg.Violation("", "signup.guardian", "a minor needs a guardian"),
    ]
    assert validator.validate(minor) == expected
    assert validator.validate(minor, max_violations=1) == expected[:1]


def test_no_verdict_is_an_exception(signup, make):
    with pytest.raises(dynmsg.Error, match="limit of 1 steps"):
        dynmsg.Validator.compile(signup, max_cost=1).validate(dynmsg.DynamicMessage(signup))
    with pytest.raises(dynmsg.TypeMismatchError):
        dynmsg.Validator.compile(signup).validate(make())
    with pytest.raises(dynmsg.Error, match="at least 1"):
        dynmsg.Validator.compile(signup).validate(dynmsg.DynamicMessage(signup), max_violations=0)


def test_the_examples_print_what_the_page_says(rules_folder, run_page):
    assert run_page("rules.md").failed == 0
