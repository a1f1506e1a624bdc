"""What `ldl-exp inspect` shows of a run's inputs."""

import numpy as np
import pandas as pd

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.errors import listing
from ldl_exp.experiment.corpus import Source
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.forms import Forms
from ldl_exp.report.terminal import say, show

_SAMPLES = 6
_MOST_LEFT_OUT = 10


def _samples(count: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, _SAMPLES).astype(int))


def show_lexicon(lexicon: Lexicon, kind: str) -> None:
    sheet, features = lexicon.sheet, lexicon.features
    forms = sheet.cells[lexicon.form_column]
    say(f"Read {listing(sheet.names)} as dataset={kind}", "bold")
    say(f"{sum(lexicon.table_sizes):,} rows give {len(lexicon):,} words, with {forms.nunique():,} distinct forms.")
    say(f"Columns: {listing(sheet.cells.columns, 30)}. The forms are in {lexicon.form_column}.")
    if lexicon.frequency is not None:
        say(f"The frequencies sum to {lexicon.frequency.sum():,.0f}.")
    values = {column: [value for own, value in features.names if own == column] for column in features.columns}
    rows = [(column, len(own), listing(own, 10)) for column, own in values.items()]
    if rows:
        show(pd.DataFrame(rows, columns=["column", "values", "such as"]), "Features, the lexeme first")
    if count := len(lexicon.left_out):
        listed = lexicon.left_out.assign(form=lexicon.left_out_cells[lexicon.form_column].array)
        show(listed[["place", "reason", "form"]].head(_MOST_LEFT_OUT), f"Rows left out: {count:,}")
    else:
        say("\nNo row is left out as a gap or a total.")


def show_vectors(source: Source) -> None:
    if source.vectors is not None:
        (words, dimensions), missing = source.vectors.shape, source.without_vectors[source.lexicon.form_column]
        share = words / (words + len(missing))
        say(f"\nVectors of {dimensions:,} dimensions cover {words:,} of {words + len(missing):,} words ({share:.1%}).")
        if len(missing):
            say(f"Without one: {listing(missing.unique(), _MOST_LEFT_OUT)}")


def show_cues(lexicon: Lexicon, forms: Forms, encoder: CueEncoder) -> None:
    """Some words from all over the lexicon, with their cues and features."""
    space, features, places = encoder.fit(forms), lexicon.features, _samples(len(forms))
    names, encoded = space.names(), space.encode(forms.take(places))
    rows = []
    for i, place in enumerate(places.tolist()):
        cues = encoded.cues[[i]].indices if encoded.words is None else encoded.words.paths[i]
        own = [features.names[j][1] for j in sorted(features.matrix[[place]].indices)]
        rows.append((forms[place], " | ".join(names[cue] for cue in cues), ", ".join(own)))
    show(pd.DataFrame(rows, columns=["form", "cues", "features"]), f"{len(names):,} cues of {encoder.label}")
