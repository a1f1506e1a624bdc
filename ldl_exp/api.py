"""Runs, studies and comparisons from Python."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ldl_exp.config.classes import option_classes
from ldl_exp.config.compose import Composer
from ldl_exp.config.keywords import Keywords
from ldl_exp.config.overrides import in_hydra_grammar
from ldl_exp.data.stimuli import IN_MEMORY
from ldl_exp.errors import InputError
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Corpus, InMemory
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.experiment.results import Results
from ldl_exp.experiment.run import run as run_protocols
from ldl_exp.model.arguments import parse_strings
from ldl_exp.progress import progress
from ldl_exp.settings import check_value
lazy from ldl_exp.comparison.breakdown import broken_down
lazy from ldl_exp.comparison.selection import select
lazy from ldl_exp.comparison.table import Comparison
lazy from ldl_exp.runner.job import Job
lazy from ldl_exp.tuning import search
lazy from ldl_exp.tuning.outcome import Outcome

type Setting = str | Mapping[str, Any]


@lru_cache(maxsize=1)
def _composer(classes: tuple[type, ...]) -> Composer:
    """One that keeps what it has composed from conf/, until another class is defined."""
    return Composer()


def _request(
    table: pd.DataFrame | Setting | None,
    settings: Sequence[Setting],
    keywords: Mapping[str, Any],
    columns: Mapping[str, Any],
    meanings: np.ndarray | pd.DataFrame | None,
) -> tuple[list[str], dict[str, Any], InMemory]:
    """The overrides for Hydra, the values to be set in what it composes, and the data."""
    if isinstance(table, str | Mapping):
        return _request(None, [table, *settings], keywords, columns, meanings)
    typed = [setting for setting in settings if isinstance(setting, str) and "=" in setting]
    dictionaries = [setting for setting in settings if isinstance(setting, Mapping)]
    if not isinstance(table, pd.DataFrame | None) or len(typed) + len(dictionaries) < len(settings):
        raise InputError(
            'Give a DataFrame, if any, and then settings: as keywords (cues="syllable2"), in a dictionary, or as '
            'strings such as "dataset.path=words.csv".'
        )
    implied: dict[str, Any] = {f"dataset.{key}": name for key, name in columns.items() if name is not None}
    if table is not None:
        implied["dataset"] = "table"
    if meanings is not None:
        implied["semantics"] = "matrix"
    if isinstance(stimuli := keywords.get("stimuli"), pd.DataFrame):
        implied["stimuli.path"], keywords = IN_MEMORY, {key: v for key, v in keywords.items() if key != "stimuli"}
    else:
        stimuli = None
    found = Keywords.of([implied, *dictionaries, keywords], typed)
    return [*found.choices, *typed], found.assigned, InMemory(table, meanings, stimuli)


def run(
    table: pd.DataFrame | Setting | None = None,
    *settings: Setting,
    form: str | None = None,
    features: Sequence[str] | None = None,
    frequency: str | None = None,
    meanings: np.ndarray | pd.DataFrame | None = None,
    track: bool = False,
    **keywords: Any,
) -> Results:
    """One run, on a DataFrame or, without one, on the dataset that the settings name.

    Parameters
    ----------
    settings, keywords
        Any of the command's settings: as keywords, in dictionaries, or as strings. A group takes an option's name
        or an object. These are all the same: `learn={"threshold": 0.05}`, `learn__threshold=0.05`,
        `{"learn.threshold": 0.05}` and `"learn.threshold=0.05"`. `stimuli` may be a DataFrame of trials.
    form, features, frequency
        Headers of columns. The first of the features is the lexeme.
    meanings
        S: an array with one row per word, or a DataFrame whose index holds the forms or the table's own index.
    track
        Whether the run gets a folder and is logged, as by the command. Otherwise nothing is written.

    Examples
    --------
    >>> results = run(cues="syllable2", production=["learn"], dataset={"lexemes": 2}, seed=3)
    >>> results.metrics["heldout/words"], len(results.words)
    (58, 576)
    """
    columns = {"form": form, "features": features, "frequency": frequency}
    overrides, assigned, in_memory = _request(table, settings, keywords, columns, meanings)
    overrides = in_hydra_grammar(overrides)
    composer = (
        Composer() if any("hydra.searchpath" in override for override in overrides) else _composer(option_classes())
    )
    if composer.is_sweep(overrides):
        raise InputError("That experiment is a sweep. Start it with the ldl-exp command, or call run in a loop.")
    config = Config.of(composer.values(overrides, assigned))
    if track:
        results = Job(config, composer.folder(composer.compose(overrides)), in_memory=in_memory).run(progress)
        assert results is not None
        return results
    with config.compute.workspace(progress) as work:
        cache = RecentCache()
        return run_protocols(config, Corpus.load(config, in_memory, work, cache), work, cache)


def tune(
    table: pd.DataFrame | Setting | None = None,
    *settings: Setting,
    form: str | None = None,
    features: Sequence[str] | None = None,
    frequency: str | None = None,
    meanings: np.ndarray | pd.DataFrame | None = None,
    **keywords: Any,
) -> Outcome | None:
    """A study, stored and tracked as by `ldl-exp tune`. The arguments are those of `run`.

    The outcome has the winner's `settings` and a `table()`. It is None if another process is still at work.
    """
    columns = {"form": form, "features": features, "frequency": frequency}
    overrides, assigned, in_memory = _request(table, settings, keywords, columns, meanings)
    return search.tune(Composer(), overrides, in_memory, progress=progress, assigned=assigned)


def compare(
    *conditions: str, sweep: str | None = None, metrics: Sequence[str] = (), by: str | Sequence[str] = ()
) -> pd.DataFrame:
    """The tracked runs by the settings that vary: a row per setting and metric, with mean and interval.

    `by` names input columns, for each of whose values the accuracies are given apart.
    """
    columns, names = parse_strings(by, "by"), parse_strings(metrics, "metrics")
    runs = select(parse_strings(conditions, "conditions"), check_value(str | None, sweep, "sweep"))
    return Comparison.of(broken_down(runs, columns), names).estimates
