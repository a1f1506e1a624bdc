"""The meanings of a new word's forms, from a base form and the features that are wanted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.fitted import Fitted
from ldl_exp.model.meanings.features import Features
from ldl_exp.model.questions.understanding import closest_rows
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.workspace import Workspace


def _inflections(features: Features, cells: pd.DataFrame) -> pd.DataFrame:
    """The cells without their lexeme."""
    return cells.assign(**{features.columns[0]: ""}).reset_index(drop=True)


def _citation_words(vocabulary: Vocabulary) -> Ints:
    """A training word of each cell in which most forms equal their lexeme's name or base; the largest cell first."""
    features, forms, training = vocabulary.features, vocabulary.forms, vocabulary.training
    equal = forms.spelled == (features.lexemes if vocabulary.bases is None else vocabulary.bases)
    cell = features.of_other(_inflections(features, features.cells)).bundles()
    words = pd.DataFrame({"cell": cell, "equal": equal, "word": np.arange(len(cell))}).iloc[training]
    cells = words.groupby("cell", sort=False).agg(
        share=("equal", "mean"), size=("word", "size"), word=("word", "first")
    )
    return cells[cells["share"] > 0.5].sort_values("size", ascending=False, kind="stable")["word"].to_numpy()


def _usual_cells(fitted: Fitted, bases: Forms, wanted: pd.DataFrame, work: Workspace) -> pd.DataFrame:
    """Each base's cell, if nobody names it.

    It is that of the training word that has its form; or the citation cell that is most like the wanted one; or else
    that of the training word that it is understood as.
    """
    mappings, vocabulary = fitted.mappings, fitted.mappings.vocabulary
    features, words = vocabulary.features, vocabulary.training_forms.first_places(bases)
    if len(citation := _citation_words(vocabulary)):
        both = features.of_other(_inflections(features, pd.concat([features.cells.iloc[citation], wanted]))).matrix
        others = citation[(both[len(citation) :] @ both[: len(citation)].T).toarray().argmax(axis=1)]
    else:
        cues, meanings = mappings.space.encode(bases).cues, mappings.meanings[vocabulary.training]
        no_targets = np.zeros(len(bases), dtype=np.int64)
        closest = closest_rows(mappings.comprehension, cues, meanings, mappings.similarity, no_targets, work)
        others = vocabulary.training[closest.rows[:, 0].clip(0)]
    return _inflections(features, features.cells.iloc[np.where(words >= 0, vocabulary.training[words], others)])


@dataclass(frozen=True)
class Wugs:
    """A row for each wug.

    Parameters
    ----------
    cells, base_cells
        The features of the wanted form, and of the base. Where one was left empty, it is the base's.
    meanings
        The textbook's: what the base is understood as, plus the wanted cell's vector, less the base's.
    of_cells, of_base_cells
        The meanings of an average lexeme in those cells, for a decoder that takes the stem from the base itself.
    """

    cells: pd.DataFrame
    base_cells: pd.DataFrame
    meanings: Floats
    of_cells: Floats
    of_base_cells: Floats

    @classmethod
    def of(cls, fitted: Fitted, bases: Forms, wanted: pd.DataFrame, of_bases: pd.DataFrame, work: Workspace) -> Wugs:
        """`wanted` and `of_bases` are features as they were given, under the model's own headers."""
        mappings, space = fitted.mappings, fitted.feature_space
        assert space is not None
        features, training = mappings.vocabulary.features, mappings.vocabulary.training
        wanted, of_bases = _inflections(features, wanted), _inflections(features, of_bases)
        base_cells = of_bases.mask(of_bases == "", _usual_cells(fitted, bases, wanted, work))
        cells = wanted.mask(wanted == "", base_cells)
        cell, base_cell = (space.sums(features.of_other(own)) for own in (cells, base_cells))
        counts = features.lexemes.iloc[training].value_counts(normalize=True)
        lexeme = np.array([counts.get(value, 0) * (column == features.columns[0]) for column, value in space.names])
        average, understood = lexeme @ space.vectors, mappings.predicted_meanings(mappings.space.encode(bases).cues)
        return cls(cells, base_cells, understood + cell - base_cell, average + cell, average + base_cell)
