"""Printed commands can be pasted into the platform's shell."""

import shlex

import pytest

from ldl_exp.shell import format_command


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        (r"dataset.path=C:\data\verbs.csv", r"dataset.path=C:\data\verbs.csv"),
        ("dataset.path=my thesis/verbs.csv", '"dataset.path=my thesis/verbs.csv"'),
        ("dataset.features=[Verb,Person]", '"dataset.features=[Verb,Person]"'),
        ("dataset.form='R&D'", "\"dataset.form='R&D'\""),
        ("--from=my runs\\", '"--from=my runs\\\\"'),
        ('dataset.form="a b"', '"dataset.form=""a b"""'),
        ("", '""'),
    ],
)
def test_commands_are_quoted_for_the_platform(argument, expected):
    assert format_command(["ldl-exp", argument], "win32") == f"ldl-exp {expected}"
    assert shlex.split(format_command(["ldl-exp", argument], "darwin")) == ["ldl-exp", argument]
