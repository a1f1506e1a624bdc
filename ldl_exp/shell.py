"""Formatting the commands that are printed for users to paste into a shell."""

import re
import shlex
import sys
from collections.abc import Iterable


def _quote_for_windows(argument: str) -> str:
    """Quote for cmd and PowerShell. `subprocess.list2cmdline` would leave their operators, such as &, unquoted."""
    if re.fullmatch(r"[\w+=:./\\-]+", argument):
        return argument
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument).replace('"', '""')
    return f'"{escaped}"'


def format_command(arguments: Iterable[str], platform: str = sys.platform) -> str:
    """Join `arguments` into a command line, quoted for the shells of `platform` (a value of `sys.platform`)."""
    return " ".join(map(_quote_for_windows if platform == "win32" else shlex.quote, arguments))
