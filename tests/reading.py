"""Reading a file through a dataset class directly, which is much faster than composing a config."""

from pathlib import Path


def read_lexicon(dataset, path):
    return dataset.lexicon([dataset.read(Path(path))])


def list_words(lexicon):
    """Return each word's form and the set of its feature values."""
    names, matrix = lexicon.features.names, lexicon.features.matrix
    return [(form, {names[j][1] for j in matrix[[i]].indices}) for i, form in enumerate(lexicon.column(None, ""))]
