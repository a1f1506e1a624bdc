"""`LDL`: fit once, then ask about any form or meaning."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ldl_exp.errors import InputError, format_value, listing
from ldl_exp.model import arguments, incremental, parameter_updates, saving
from ldl_exp.model.arguments import FeaturesLike, FormsLike
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.decoders import Decoder
from ldl_exp.model.decoders.decoder import MOST_CANDIDATES
from ldl_exp.model.fitted import SEED, Fitted, FittedDecoder, Parts, Seed
from ldl_exp.model.maps import Solver
from ldl_exp.model.maps.examples import Direction
from ldl_exp.model.meanings.features import SEPARATOR
from ldl_exp.model.meanings.labelled import WordLabels
from ldl_exp.model.measures import NAMES, SEMANTIC_DENSITY_N, Wanted, measure_names
from ldl_exp.model.parameters import Parameterised, html_summary
from ldl_exp.model.questions import evaluation, measuring, producing, understanding
from ldl_exp.model.questions.evaluation import TOP, Evaluation
from ldl_exp.model.questions.items import Items
from ldl_exp.model.questions.matrices import labelled_matrices
from ldl_exp.model.questions.requests import matched, request_of
from ldl_exp.model.scorers import Scorer
from ldl_exp.model.stimuli import measure_stimuli
from ldl_exp.model.stimuli.learning import RATE, Learning
from ldl_exp.model.training import Trainer, events_for
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.similar_rows import SIMILARITY, Similarity
from ldl_exp.numerics.workspace import MEMORY_MB, Compute, Workspace
from ldl_exp.persistence import folder
from ldl_exp.presets import resolve
from ldl_exp.settings import Count, Positive, check, check_ordered, check_value
from ldl_exp.text import clean


def _check_top(top: int) -> None:
    if isinstance(top, bool) or not isinstance(top, int | np.integer) or not 1 <= top <= MOST_CANDIDATES:
        raise InputError(f"top={format_value(top)} is not possible. Ask for 1 to {MOST_CANDIDATES} candidates.")


class LDL(Parameterised):
    """A model of Linear Discriminative Learning, in the style of a scikit-learn estimator.

    `fit` makes all its state, and no question changes any. In each result, `row` is the input's number, from 0.

    Parameters
    ----------
    cues, solver, scorer
        An option's name, as on the command line, or an object such as `Letters(n=2)` or `Endstate(ridge=0.1)`.
    decoders
        The production algorithms, likewise. With none, `fit` is quicker and `produce` is refused.
    similarity
        By which comprehension picks a word: "correlation", "cosine" or "euclidean".
    seed
        For the order of learning events, and for training networks.
    feature_separator
        Divides a cell of features such as `V;PST`.
    memory_mb, threads
        Working memory, and threads (None: all that the process may use). No answer depends on them.

    Examples
    --------
    >>> meanings = np.random.default_rng(0).normal(size=(3, 20))
    >>> model = LDL(cues="letter3", solver="endstate").fit(["black", "brick", "click"], meanings)
    >>> model.meanings(["blick"]).shape
    (1, 20)
    >>> model.understand(["brack", "clock"], top=1)["predicted"].tolist()
    ['black', 'click']
    >>> model.produce(vectors=meanings[1], algorithm="learn", top=1)["form"].tolist()
    ['brick']
    """

    fitted_: Fitted

    def __init__(
        self,
        cues: str | CueEncoder = "letter3",
        solver: str | Solver = "endstate",
        decoders: str | Decoder | Sequence[str | Decoder] = ("learn", "build"),
        *,
        scorer: str | Scorer = "synthesis",
        similarity: Similarity = SIMILARITY,
        seed: int = SEED,
        feature_separator: str | None = SEPARATOR,
        memory_mb: float = MEMORY_MB,
        threads: int | None = None,
    ) -> None:
        self.cues, self.solver, self.decoders, self.scorer, self.seed = cues, solver, decoders, scorer, seed
        self.similarity, self.feature_separator = similarity, feature_separator
        self.memory_mb, self.threads = memory_mb, threads

    @classmethod
    def of(cls, fitted: Fitted) -> Self:
        """The estimator of a state that a `Trainer` has fitted."""
        parts, separator = fitted.parts, fitted.mappings.vocabulary.features.separator
        model = cls(
            parts.cues, parts.solver, parts.decoders, scorer=parts.scorer, seed=parts.seed, feature_separator=separator
        )
        model.similarity = parts.similarity
        model._set_state(fitted)
        return model

    def _list_decoders(self) -> list[Any]:
        return list(self.decoders) if isinstance(self.decoders, list | tuple) else [self.decoders]

    def _describe_params(self) -> str:
        """Return a snapshot of the parameters on which answers depend."""
        values = self.cues, self.solver, self.scorer, self.similarity, self.seed, self.feature_separator
        return repr([*values, *self._list_decoders()])

    def _set_state(self, fitted: Fitted) -> None:
        self.fitted_, self._fitted_params = fitted, self._describe_params()

    def _parts(self) -> Parts:
        return Parts(
            resolve(CueEncoder, self.cues, "cues"),
            resolve(Solver, self.solver, "solver"),
            tuple(resolve(Decoder, decoder, "decoders") for decoder in self._list_decoders()),
            resolve(Scorer, self.scorer, "scorer"),
            check_value(Seed, self.seed, "seed"),
            check_value(Similarity, self.similarity, "similarity"),
        )

    @property
    def _separator(self) -> str | None:
        return check_value(str | None, self.feature_separator, "feature_separator")

    @contextmanager
    def _workspace(self, work: Workspace | None = None) -> Iterator[Workspace]:
        if work is not None:
            yield work
            return
        with check(Compute, {"memory_mb": self.memory_mb, "threads": self.threads}, "").workspace() as own:
            yield own

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fitted_")

    @property
    def _fitted(self) -> Fitted:
        """The fitted state, with any parameters that were set since."""
        if not self.__sklearn_is_fitted__():
            raise InputError("This model is not fitted yet. Call fit(forms, meanings) first.")
        if self._describe_params() == self._fitted_params:
            return self.fitted_
        return parameter_updates.apply_for_inference(self.fitted_, self._parts(), self._separator)

    def _words(self, forms: FormsLike) -> tuple[WordLabels, Forms]:
        mappings = self.fitted_.mappings
        return arguments.words_of(forms, mappings.encoder, mappings.vocabulary.form_column)

    def _items(self, forms: FormsLike, meanings: ArrayLike | None = None) -> tuple[list[str], Items]:
        mappings, (labels, read) = self._fitted.mappings, self._words(forms)
        targets = None if meanings is None else mappings.check_width(labels.meanings(meanings))
        return labels.forms.tolist(), Items.of_forms(mappings, read, targets)

    def fit(
        self,
        forms: FormsLike,
        meanings: ArrayLike,
        frequency: ArrayLike | None = None,
        *,
        features: pd.DataFrame | Sequence[str] | None = None,
        heldout: ArrayLike | None = None,
        events: Iterable[str] | None = None,
        start: LDL | None = None,
    ) -> Self:
        """Learn from these words, forgetting any earlier fit. All is copied, and pandas data are joined on labels.

        Parameters
        ----------
        forms
            Strings, or a DataFrame whose only column, or column Word or Form, has them. For `cues="matrix"`, C.
        meanings
            S, words x dimensions.
        frequency
            A count for each word, which some solvers need.
        features
            A table with the lexeme in its first column, or the headers of such columns in `forms`. With it,
            `produce` takes bundles of features.
        heldout
            True for each word that is to compete in comprehension without being learnt.
        events, start
            For Widrow-Hoff: the forms that make up an epoch, in order, and a fitted model to go on from.
        """
        parts = self._parts()
        if start is not None and not (isinstance(start, LDL) and start.__sklearn_is_fitted__()):
            raise InputError("start must be a fitted LDL. For a saved model, give start=ldl_exp.load_model(path).")
        check_ordered(events, "events")
        for source, given, name in zip(parts.solver.sources, (events, start), ("events", "start"), strict=True):
            if source and given is None:
                raise InputError(f"The solver names {source}, which only a run reads. Give it to fit as {name}=.")
        labels, read = arguments.words_of(forms, parts.cues)
        vocabulary = arguments.vocabulary_of(labels, read, parts, features, self._separator, heldout)
        parts.cues.check(vocabulary.forms)
        order = None
        if events is not None:
            order, _ = events_for(list(parts.cues.read(arguments.word_labels(events).forms)), vocabulary.training_forms)
        counts = None if frequency is None else arguments.counts_of(frequency, labels)
        with self._workspace() as work:
            extras: dict[str, Any] = {"frequency": counts, "events": order, "start": start and start.fitted_}
            self._set_state(Trainer.of(vocabulary, labels.meanings(meanings), parts, work, **extras).fit(parts))
        return self

    def partial_fit(
        self,
        forms: FormsLike,
        meanings: ArrayLike,
        *,
        features: pd.DataFrame | Sequence[str] | None = None,
        rate: float | None = None,
        production_rate: float | None = None,
    ) -> Self:
        """Update F and G by Widrow-Hoff, one event per form and in order. An unfitted model starts from zero.

        New words join the vocabulary, and their new cues are learnt. The decoders are then fitted anew. Without
        `rate` (for F) or `production_rate` (for G), the solver's is used, or else one that cannot diverge.
        """
        earlier = self.fitted_ if self.__sklearn_is_fitted__() else None
        parts = earlier.parts if earlier and self._describe_params() == self._fitted_params else self._parts()
        if earlier:
            parameter_updates.check_for_partial_fit(earlier, parts, self._separator)
        if not parts.solver.is_linear:
            raise InputError(f"partial_fit updates matrices, and solver={parts.solver.label} has networks. Use fit.")
        labels, read = self._words(forms) if earlier else arguments.words_of(forms, parts.cues)
        read = earlier.mappings.completed(read) if earlier else read
        words = arguments.vocabulary_of(labels, read, parts, features, self._separator)
        rates: dict[Direction, float | None] = {
            "comprehension": check_value(Positive | None, rate, "rate"),
            "production": check_value(Positive | None, production_rate, "production_rate"),
        }
        with self._workspace() as work:
            self._set_state(incremental.updated(earlier, words, labels.meanings(meanings), rates, parts, work))
        return self

    def meanings(self, forms: FormsLike) -> Floats:
        """Ŝ, the predicted meanings (forms x dimensions). Unseen cues add nothing."""
        return self._fitted.mappings.predicted_meanings(self._items(forms)[1].encoded.cues)

    def understand(self, forms: FormsLike, top: int = TOP) -> pd.DataFrame:
        """For each form, the `top` words of the vocabulary whose meanings it evokes best.

        A form with no known cue evokes nothing, and gets one row without a word.
        """
        _check_top(top)
        forms = arguments.sort_if_unordered(forms)
        with self._workspace() as work:
            return understanding.evoked_words(self._fitted.mappings, *self._items(forms), top, work)

    def _decoders(self, algorithm: str | None) -> list[FittedDecoder]:
        fitted, algorithm = self._fitted, check_value(str | None, algorithm, "algorithm")
        if decoders := [decoder for decoder in fitted.decoders if algorithm in (None, decoder.settings.kind)]:
            return decoders
        raise InputError(
            f"The model was fitted with production=[{listing(d.kind for d in fitted.parts.decoders)}]. "
            f"Fit it again with {algorithm or 'a decoder'} in production (in LDL, decoders)."
        )

    def produce(
        self,
        features: FeaturesLike | None = None,
        *,
        vectors: ArrayLike | None = None,
        base: str | Iterable[str] | None = None,
        base_features: FeaturesLike | None = None,
        algorithm: str | None = None,
        top: int | None = None,
    ) -> pd.DataFrame:
        """Ranked forms for bundles of features (column: value), or for meaning vectors.

        Every decoder is used, unless `algorithm` names one. Where one finds no form, it gets one row without.
        By default there are up to 5 forms each; a `top` beyond a decoder's `candidates` or `width` raises those.

        To inflect a new word, give a form of it as `base`: one for all bundles, or one for each. The features that a
        bundle leaves out are the base's. `base_features` name those, if the base is not a citation form.
        """
        fitted, decoders = self._fitted, self._decoders(algorithm)
        if top is not None:
            _check_top(top)
            decoders = [replace(decoder, settings=decoder.settings.with_room_for(top)) for decoder in decoders]
        with self._workspace() as work:
            request = request_of(fitted, features, vectors, base, base_features, work)
            return producing.produced_forms(fitted.mappings, decoders, fitted.parts.scorer, request, top or TOP, work)

    def score_forms(
        self,
        forms: FormsLike,
        features: FeaturesLike | None = None,
        *,
        vectors: ArrayLike | None = None,
        base: str | Iterable[str] | None = None,
        base_features: FeaturesLike | None = None,
        algorithm: str | None = None,
    ) -> pd.DataFrame:
        """The r of forms of your own and, from beam and analogy, their probability.

        The other arguments are those of `produce`. They give one meaning for all the forms, or one for each.
        """
        fitted, decoders, texts = self._fitted, self._decoders(algorithm), self._words(forms)[0].forms
        fitted.mappings.vocabulary.forms.check_written_alike(texts, "the forms to score")
        with self._workspace() as work:
            request = request_of(fitted, features, vectors, base, base_features, work)
            rows, own = matched({"meanings": len(request), "forms": len(texts)})
            scorer = fitted.parts.scorer
            return producing.scored_forms(fitted.mappings, decoders, scorer, request.take(rows), texts.iloc[own], work)

    def measures(
        self,
        forms: FormsLike,
        meanings: ArrayLike | None = None,
        *,
        primes: Iterable[str | None] | None = None,
        names: Sequence[str] | None = None,
        semantic_density_n: int | None = None,
    ) -> pd.DataFrame:
        """JudiLingMeasures' measures, or those of these `names`: one row per form, against all the model's words.

        By default each form is a stimulus: ĉ is ŝ G, and its target is the first word that has the form. If none
        does, `TargetCorrelation`, `rank` and `recognition` are missing. `primes`, one for each form, add
        `PrimeTargetCorrelation`. With `meanings`, those are the targets and ĉ is s G, as in a run's word table.
        """
        wanted = self._select_measures(names, primes is not None, semantic_density_n)
        if meanings is None:
            forms = arguments.sort_if_unordered(forms) if primes is None else forms
            return self._measure_stimuli(forms, primes, None, wanted, None)
        if primes is not None:
            raise InputError("A prime is compared with a word of the model. Give either primes or meanings.")
        texts, items = self._items(forms, meanings)
        with self._workspace() as work:
            table = measuring.measures_of(self._fitted, items, False, wanted, work)
        about = {"row": np.arange(len(texts)), "form": texts, "unseen_cues": items.encoded.unseen_cues}
        return pd.concat([pd.DataFrame(about), table], axis=1)

    def trials(
        self,
        forms: FormsLike,
        *,
        primes: Iterable[str | None] | None = None,
        participants: Iterable[object] | None = None,
        is_word: ArrayLike | None = None,
        rate: float = RATE,
        production_rate: float | None = None,
        nonword: Sequence[str] = (),
        names: Sequence[str] | None = None,
        semantic_density_n: int | None = None,
    ) -> pd.DataFrame:
        """As `measures`, but each trial then updates F and G by Widrow-Hoff. The model itself stays as it is.

        Parameters
        ----------
        participants
            One for each form. Each participant starts from the fitted model.
        is_word
            One truth value for each form, as `stimuli.lexicality` gives. A word that the model lacks teaches nothing.
        rate, production_rate
            η for F, and for G if that is to differ.
        nonword
            Words of the model. A nonword teaches its ŝ plus their meanings; without any, it teaches nothing.

        Examples
        --------
        >>> model = LDL(decoders=[]).fit(["black", "brick", "not"], np.random.default_rng(0).normal(size=(3, 20)))
        >>> norms = model.trials(["zeb", "zeb"], nonword=["not"], names=["L1Shat"])["L1Shat"]
        >>> bool(norms[0] == 0 < norms[1])
        True
        """
        learning = Learning(
            check_value(Positive, rate, "rate"),
            check_value(Positive | None, production_rate, "production_rate"),
            tuple(map(clean, arguments.parse_strings(arguments.sort_if_unordered(nonword), "nonword"))),
        )
        wanted = self._select_measures(names, primes is not None, semantic_density_n)
        return self._measure_stimuli(forms, primes, participants, wanted, learning, is_word)

    def _select_measures(self, names: Any, has_primes: bool, semantic_density_n: Any) -> Wanted:
        names = None if names is None else arguments.parse_strings(names, "names")
        neighbour_count = check_value(Count | None, semantic_density_n, "semantic_density_n")
        return measuring.wanted_of(self._fitted, names, has_primes, neighbour_count, "names")

    def _measure_stimuli(
        self,
        forms: FormsLike,
        primes: Any,
        participants: Any,
        wanted: Wanted,
        learning: Learning | None,
        is_word: Any = None,
    ) -> pd.DataFrame:
        labels, read = self._words(forms)
        trials = arguments.trials_of(labels, read, self._fitted.parts.cues, primes, participants)
        if is_word is not None:
            if (flags := np.asarray(is_word)).dtype != bool or flags.shape != (len(trials),):
                raise InputError(f"is_word needs True or False for each of the {len(trials):,} forms.")
            trials = trials.with_lexicality(flags)
        with self._workspace() as work:
            try:
                table = measure_stimuli(self._fitted, trials, wanted, learning, work)
            except InputError as error:  # it names a run's settings
                raise InputError(re.sub(r"stimuli\.(?=\w)", "", str(error))) from None
        about = {"row": np.arange(len(trials)), "form": labels.forms}
        return pd.concat([pd.DataFrame(about), table], axis=1)

    def evaluate(
        self,
        places: Ints | None = None,
        *,
        top_k: int = TOP,
        measures: bool | Sequence[str] = False,
        semantic_density_n: int = SEMANTIC_DENSITY_N,
        work: Workspace | None = None,
        understood: pd.DataFrame | None = None,
    ) -> Evaluation:
        """A run's tables (`words`, `candidates`, `supports`) for the words at these `places` of the vocabulary, or all.

        `measures` is True for all, or their names. A run also passes its `work`, which times the stages, and the
        `understood` of an earlier evaluation of the same maps and words.
        """
        fitted, top_k = self._fitted, check_value(Count, top_k, "top_k")
        semantic_density_n = check_value(Count, semantic_density_n, "semantic_density_n")
        if measures is None or isinstance(measures, bool | np.bool_):
            measures = NAMES if measures else ()
        names = measure_names(arguments.parse_strings(measures, "measures"), "measures")
        with self._workspace(work) as work, work.timed("tables"):
            if understood is None:
                indices = arguments.parse_indices(places, len(fitted.mappings.vocabulary), "places")
                understood = evaluation.comprehension_table(fitted, indices, top_k, work)
            return evaluation.evaluate(fitted, understood, Wanted(names, semantic_density_n) if names else None, work)

    def matrices(self) -> dict[str, pd.DataFrame]:
        """Copies of C and S for all words, and of F and G if they are matrices, labelled by word, cue and dimension."""
        return labelled_matrices(self._fitted.mappings)

    def feature_vectors(self) -> pd.DataFrame:
        """A row for each feature of the training words, by column and value: the regression of S on the features."""
        assert self._fitted.feature_space is not None
        return self._fitted.feature_space.table()

    def save(self, path: str | Path) -> None:
        """Write a new folder, with no pickle in it, for `load_model` and `ldl-exp predict`."""
        folder.write(saving.contents_of(self._fitted), check_value(Path, path, "path").expanduser())

    def _repr_html_(self) -> str:
        if not self.__sklearn_is_fitted__():
            return html_summary(repr(self), {"state": "not fitted"})
        parts, mappings = self.fitted_.parts, self.fitted_.mappings
        vocabulary = mappings.vocabulary
        facts = {
            "words": f"{len(vocabulary):,}, of which {len(vocabulary.training):,} are learnt",
            "cues": f"{len(mappings.space):,} ({parts.cues.title})",
            "dimensions": f"{mappings.dimensions:,}",
            "features": ", ".join(vocabulary.features.columns) or "none",
            "solver": parts.solver.label,
            "decoders": ", ".join(decoder.label for decoder in parts.decoders) or "none",
        }
        return html_summary(repr(self), facts)


def load_model(path: str | Path) -> LDL:
    """The model in a run's folder, or in its own."""
    with folder.reading(check_value(Path, path, "path")) as contents:
        return LDL.of(saving.fitted_from(contents))
