"""S for the words of a fold, or of its phases so far."""

from dataclasses import dataclass

import numpy as np

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.semantics import LabelledMeanings, Semantics
from ldl_exp.experiment import limits
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Source
from ldl_exp.model.cues import CueSpace
from ldl_exp.model.fitted import Fitted
from ldl_exp.model.meanings.vectors import checked
from ldl_exp.numerics.arrays import Bools, Ints
from ldl_exp.numerics.workspace import Workspace


@dataclass(frozen=True)
class MeaningSource:
    """`raw` is S for the whole `lexicon`, before `Semantics.finished`.

    With `refits_dimensions`, a subset of the words gets the dimensions of its own training words.
    """

    semantics: Semantics
    lexicon: Lexicon
    raw: LabelledMeanings
    refits_dimensions: bool

    @classmethod
    def from_config(
        cls,
        config: Config,
        source: Source,
        training: Ints,
        spaces: list[CueSpace],
        start: Fitted | None,
        work: Workspace,
    ) -> MeaningSource:
        """Check the size of the model, and create S unless `source` has it.

        `spaces` are the cue spaces from the first phase to the whole fold. The default width follows the first, or
        the `start` model.
        """
        semantics, lexicon, vectors = config.semantics, source.lexicon, source.vectors
        default_width = start.mappings.dimensions if start else len(spaces[0])
        width = semantics.width(lexicon, default_width) if vectors is None else vectors.shape[1]
        limits.check_size(config, len(lexicon), len(spaces[-1]), width, vectors is None)
        if vectors is None:
            if fitted := semantics.fit_meanings(lexicon, training, start.mappings if start else None):
                checked(fitted[0], f"The S of semantics={semantics.label}", exempt=lexicon.lacks_outcomes)
                return cls(semantics, lexicon, fitted, refits_dimensions=start is None)
            vectors = semantics.make(lexicon, width, config.general.seed, work)
        return cls(semantics, lexicon, (vectors, range(vectors.shape[1])), refits_dimensions=False)

    def build_meanings(self, mask: Bools, heldout: Bools, work: Workspace) -> LabelledMeanings:
        """Return S for the lexicon's words in `mask`. It depends on no other word, and on no `heldout` word."""
        lexicon, (vectors, keys), training = self.lexicon, self.raw, np.flatnonzero(~heldout[mask])
        if not mask.all():
            lexicon = lexicon.keep(mask)
            fitted = self.semantics.fit_meanings(lexicon, training, None) if self.refits_dimensions else None
            vectors, keys = fitted or (vectors[mask], keys)
        return self.semantics.finished(vectors, lexicon, training, work), keys
