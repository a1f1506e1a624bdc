"""Users' text inside a line of ours."""

import re


def one_line(text: object) -> str:
    return " ".join(str(text).split())


def as_markdown(text: str) -> str:
    """On one line, with every sign that could be markup escaped."""
    return re.sub(r"([\\`*_<>|&~$]|\](?=[(\[]))", r"\\\1", one_line(text))
