"""Phases of learning: subsets of the lexicon, each with a count of events."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import yaml
from pydantic import BeforeValidator, PlainValidator

from ldl_exp.data.conditions import column_and_sign, meeting_all
from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.readers.files import existing
from ldl_exp.data.readers.yaml_documents import open_yaml
from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Bools, Ints
from ldl_exp.settings import Count, Settings, check

MOST_PHASES, MOST_GROUPS = 100, 20


@dataclass(frozen=True)
class Phase(Settings):
    """So many `events`, drawn from the training words that meet all the conditions of `filter`."""

    events: Count
    filter: Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = ()
    name: str | None = None

    def __str__(self) -> str:
        return f"{self.name + ': ' if self.name else ''}{self.events} of {' & '.join(self.filter) or 'all'}"


def _phases(given: Any, source: str = "phases.steps") -> tuple[Phase, ...]:
    if not isinstance(given, list | tuple) or not all(isinstance(item, dict | Phase) for item in given):
        raise InputError(f"{source} must be a list of phases, each like {{filter: Language=en, events: 10000}}.")
    if not all(isinstance(key, str) for item in given if isinstance(item, dict) for key in item):
        raise InputError(f"{source} has a comma within a value. Write a number as 10000, and put such text in quotes.")
    if len(given) > MOST_PHASES:
        raise InputError(f"{source} has {len(given):,} phases, and the limit is {MOST_PHASES}. Join some.")
    return tuple(check(Phase, item, f"phase {number}") for number, item in enumerate(given, 1))


@dataclass(frozen=True)
class Phases(Settings):
    """The phases are listed in the YAML file `path`, or as `steps`.

    Parameters
    ----------
    by
        The column of the groups that are followed. None is the one whose values all filters choose or, if there is
        no such column, the phase in which a word first occurs.
    words
        How many of each group are scored at each point of the curves.
    """

    path: str | None = None
    steps: Annotated[tuple[Phase, ...], PlainValidator(lambda given: _phases(given))] = ()
    by: str | None = None
    words: Count = 1000

    def __post_init__(self) -> None:
        if self.path and self.steps:
            raise InputError("phases.path and phases.steps both list the phases. Remove one.")
        if self.by and not self.are_given:
            raise InputError("phases.by is set, but there are no phases. Add phases.path=FILE.")

    @property
    def are_given(self) -> bool:
        return bool(self.path or self.steps)

    def inputs(self) -> dict[str, Path]:
        return {"phases.path": existing(self.path, "phases.path")} if self.path else {}

    def listed(self) -> tuple[Phase, ...]:
        if not self.path:
            return self.steps
        (file,) = self.inputs().values()
        with open_yaml(file, parses_dates=True) as text:
            given = yaml.safe_load(text)
        return _phases(given or None, file.name)


@dataclass(frozen=True)
class Schedule:
    """Phase i has the lexicon's rows `members[i]`. A row's group is a place in `group_names`, or -1 without a phase."""

    phases: tuple[Phase, ...]
    members: list[Bools]
    groups: Ints
    group_names: list[str]

    @classmethod
    def of(cls, settings: Phases, lexicon: Lexicon, learnable: Bools) -> Schedule:
        """`learnable` are the rows that an event can be drawn from."""
        phases, members = settings.listed(), []
        for number, phase in enumerate(phases, 1):
            members.append(meeting_all(lexicon.sheet, phase.filter, lexicon.separator_in, f"phase {number}"))
            if not (members[-1] & learnable).any():
                raise InputError(f"Phase {number} ({phase}) has no training word to learn. Loosen its filter.")
        taking_part, groups = np.any(members, axis=0), np.full(len(lexicon), -1)
        conditions = (column_and_sign(condition) for phase in phases for condition in phase.filter)
        columns = {column if sign == "=" else None for column, sign in conditions}
        if by := settings.by or (columns.pop() if len(columns) == 1 else None):
            values = lexicon.column(by, "phases.by").replace("", "none")
        else:
            values = pd.Series(np.array(_names(phases))[np.argmax(members, axis=0)])
        groups[taking_part], names = values[taking_part].factorize()
        if len(names) > MOST_GROUPS:
            raise InputError(
                f"The phases have {len(names):,} groups to follow, and the limit is {MOST_GROUPS}. "
                "Name a column with fewer values in phases.by."
            )
        return cls(phases, members, groups, list(names))

    @property
    def names(self) -> list[str]:
        return _names(self.phases)

    @property
    def ends(self) -> Ints:
        """The events up to the end of each phase."""
        return np.cumsum([phase.events for phase in self.phases])


def _names(phases: tuple[Phase, ...]) -> list[str]:
    return [phase.name or f"phase {number}" for number, phase in enumerate(phases, 1)]
