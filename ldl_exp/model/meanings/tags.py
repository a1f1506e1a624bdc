"""The features in one cell, such as V;PST;3;SG or N;ABL(PL;PSS(1,SG))."""

import re
from collections.abc import Iterable, Iterator

_BRACKETED = re.compile(r"([^\s()a-z]+)\((.+)\)")  # a tag in capitals, and what belongs to it
_MOST_BRACKETS = 50
_PERSONS = {"0", "1", "2", "3", "4"}
_POSSESSOR, _SUBJECT, _VERB = "PSS", "NOM", "V"


def _divided(text: str, separators: Iterable[str]) -> list[str]:
    """A separator inside brackets does not divide, unless the brackets do not match."""
    pattern = "|".join(map(re.escape, separators))
    if "(" not in text or text.count("(") != text.count(")"):
        parts = re.split(pattern, text)
    else:
        parts, depth = [""], 0
        for i, piece in enumerate(re.split(f"({pattern})", text)):
            if i % 2 and depth <= 0:
                parts.append("")
            else:
                parts[-1] += piece
                depth += piece.count("(") - piece.count(")")
    return list(filter(None, map(str.strip, parts)))


def _opened(tag: str, separator: str) -> tuple[str, list[str]]:
    """A tag's head, and the tags in its brackets."""
    match = _BRACKETED.fullmatch(tag) if tag.count("(") <= _MOST_BRACKETS else None
    return (match[1], _divided(match[2], (separator, ",", ";"))) if match else (tag, [])


def _paths(tags: list[str], separator: str) -> Iterator[str]:
    """Each tag under all its heads: PSS(1,SG) gives PSS, PSS(1) and PSS(SG)."""
    for tag in tags:
        head, inner = _opened(tag, separator)
        yield head
        yield from (f"{head}({path})" for path in _paths(inner, separator))


def _own_bracket(tags: list[str], separator: str) -> str | None:
    """The tag whose brackets describe the word itself: its case or, for a verb, its subject."""
    opened = {tag: _opened(tag, separator) for tag in tags}
    cases = {tag: parts for tag, parts in opened.items() if parts[1] and not parts[0].startswith(_POSSESSOR)}
    subjects = [tag for tag, (head, _) in cases.items() if head == _SUBJECT]
    if subjects or len(cases) != 1:
        return subjects[0] if len(subjects) == 1 else None
    ((tag, (_, inner)),) = cases.items()
    is_finite_verb = _VERB in tags and not any(other.startswith(f"{_VERB}.") for other in tags)
    return None if is_finite_verb or _PERSONS & set(inner) else tag


def tag_paths(cell: str, separator: str | None) -> set[str]:
    """Every tag of the cell under the very heads that it stands under."""
    return set(_paths(_divided(cell, [separator]), separator) if separator else filter(None, [cell.strip()]))


def cell_values(cell: str, separator: str | None) -> list[str]:
    """The distinct features in a cell. They follow its brackets.

    What describes the word itself is the same feature under any case. What describes another, such as a possessor
    or an object, keeps its head.

    >>> cell_values("N;ABL(PL;PSS(1,SG))", ";")
    ['N', 'ABL', 'PL', 'PSS', 'PSS(1)', 'PSS(SG)']
    """
    if not separator:
        return list(tag_paths(cell, None))
    if separator not in cell and "(" not in cell:
        return list(filter(None, [cell.strip()]))
    tags = _divided(cell, [separator])
    if "(" in cell:
        if own := _own_bracket(tags, separator):
            head, inner = _opened(own, separator)
            tags[tags.index(own) : tags.index(own) + 1] = [head, *inner]
        tags = list(_paths(tags, separator))
    return list(dict.fromkeys(tags))


def flat_values(cell: str, separator: str | None) -> list[str]:
    """The features as models of format 1 have learnt them, with brackets unopened."""
    parts = re.split(rf"{re.escape(separator)}(?![^()]*\))", cell) if separator else [cell]
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))
