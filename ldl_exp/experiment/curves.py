"""Learning curves, for solvers that learn step by step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ldl_exp.errors import InputError
from ldl_exp.model.estimator import LDL
from ldl_exp.model.fitted import Parts
from ldl_exp.model.maps import Map
from ldl_exp.model.maps.examples import DIRECTIONS, Direction, Scores
from ldl_exp.model.measures import OF_CANDIDATES, OF_PRODUCTION, PRIME, TARGET_VARIANTS, get_base_name, measure_names
from ldl_exp.model.questions.understanding import closest_rows
from ldl_exp.model.training import Plan, Trainer
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Ints, evenly_spaced
from ldl_exp.numerics.similarity import mean_correlation
from ldl_exp.numerics.workspace import Workspace

SAMPLE = 1000  # words per part
ACCURACY: dict[Direction, str] = {"comprehension": "comprehension", "production": "form_correlation"}
_MOST_MEASURED = 20_000_000  # words times steps

Curves = dict[str, list[tuple[int, float]]]  # per metric: the epochs or events so far, and the value


def followed_measures(parts: Parts) -> dict[Direction, tuple[str, ...]]:
    """Those of `solver.measures`, by the map that is being learnt when they are taken."""
    names = measure_names(parts.solver.followed_measures, "solver.measures")
    for name in (name for name in names if name in (*OF_CANDIDATES, PRIME)):
        raise InputError(f"solver.measures: {name} needs more than one map's predictions of the words. Leave it out.")
    for name in (name for name in names if name in TARGET_VARIANTS):
        raise InputError(f"solver.measures: {name} is for stimuli. Use {get_base_name(name)} instead.")
    return {
        "comprehension": tuple(name for name in names if name not in OF_PRODUCTION),
        "production": tuple(name for name in names if name in OF_PRODUCTION),
    }


@dataclass
class CurveRecorder:
    """Records comprehension accuracy while F is learnt, and the mean correlation of ĉ with c while G is.

    Jobs that share a fit share the recorder. It reports only the `directions` that the current job uses.
    """

    trainer: Trainer
    parts: Parts
    semantic_density_n: int
    directions: Sequence[Direction] = DIRECTIONS
    _curves: dict[Direction, Curves] = field(default_factory=lambda: {direction: {} for direction in DIRECTIONS})
    _vocabularies: dict[int, Vocabulary] = field(default_factory=dict)  # by step: the words of `_measured`
    _measured: dict[tuple[Direction, int], pd.DataFrame] = field(default_factory=dict)

    @classmethod
    def of(cls, trainer: Trainer, parts: Parts, semantic_density_n: int) -> CurveRecorder:
        """It gets a twin of the trainer, since a circle of references would keep the fit's memory from being freed."""
        twin = replace(trainer, examples=replace(trainer.examples))
        trainer.examples.observe = recorder = cls(twin, parts, semantic_density_n)
        return recorder

    @property
    def curves(self) -> Curves:
        return {key: list(points) for direction in self.directions for key, points in self._curves[direction].items()}

    def _accuracies(self, direction: Direction, fitted: Map, samples: list[Ints], work: Workspace) -> list[float]:
        cues, meanings = self.trainer.encoded.cues, self.trainer.examples.all_meanings
        if direction == "production":
            return [mean_correlation(fitted.predict(meanings[rows]), cues[rows].toarray()) for rows in samples]
        rows = np.concatenate(samples)  # one pass over S serves them all
        best = closest_rows(fitted, cues[rows], meanings, self.parts.similarity, rows, work).rows
        correct = self.trainer.vocabulary.same_form(best[:, 0], rows)
        return [
            float(own.mean()) for own in np.split(correct, np.cumsum([len(rows) for rows in samples[:-1]], dtype=int))
        ]

    def _measures(self, direction: Direction, fitted: Map, names: tuple[str, ...], work: Workspace) -> pd.DataFrame:
        """As the word table would have them, if learning ended here."""
        trainer, words = self.trainer, len(self.trainer.vocabulary)
        if words * len(self._measured) > _MOST_MEASURED:
            raise InputError(f"solver.measures would have over {_MOST_MEASURED:,} rows. Score the maps less often.")
        examples = replace(trainer.examples, work=work)
        so_far = replace(trainer, examples=examples, maps={"comprehension": fitted, **trainer.maps, direction: fitted})
        model = LDL.of(so_far.fit(replace(self.parts, decoders=()), Plan(words, direction == "production")))
        evaluation = model.evaluate(top_k=1, measures=names, semantic_density_n=self.semantic_density_n, work=work)
        return evaluation.words[list(names)]

    def _points(self, direction: Direction, step: int, fitted: Map, work: Workspace) -> Iterator[tuple[str, float]]:
        vocabulary, names = self.trainer.vocabulary, followed_measures(self.parts)[direction]
        if names:
            self._measured[direction, step] = self._measures(direction, fitted, names, work.untimed())
            self._vocabularies[step] = vocabulary
        parts = {"train": vocabulary.training, "heldout": np.flatnonzero(vocabulary.heldout)}
        parts = {part: words for part, words in parts.items() if len(words)}
        accuracies = self._accuracies(direction, fitted, [evenly_spaced(own, SAMPLE) for own in parts.values()], work)
        for (part, words), accuracy in zip(parts.items(), accuracies, strict=True):
            yield f"{part}/{ACCURACY[direction]}", accuracy
            if names:
                means = self._measured[direction, step].iloc[words].astype(float).mean().dropna()
                yield from ((f"{part}/{name}", mean) for name, mean in means.items())

    def __call__(self, direction: Direction, step: int, fitted: Map, scores: Scores, work: Workspace) -> None:
        renamed = {"loss": f"{direction}_loss", "accuracy": ACCURACY[direction]}
        with work.timed("curves"):
            own = [(f"{part}/{renamed[name]}", value) for (part, name), value in scores.items()]
            points = {f"curve/{key}": value for key, value in [*own, *self._points(direction, step, fitted, work)]}
            for key, value in points.items():
                curve = self._curves[direction].setdefault(key, [])
                while curve and curve[-1][0] >= step:  # of a fit that was given up
                    curve.pop()
                curve.append((step, value))
            work.watch(step, points)

    def measured(self) -> pd.DataFrame | None:
        """A row for each step and word, if any measure was followed."""
        steps = sorted({step for direction, step in self._measured if direction in self.directions})
        if not steps:
            return None
        tables = []
        for step in steps:
            vocabulary = self._vocabularies[step]
            split = np.where(vocabulary.heldout, "heldout", "train")
            words = pd.DataFrame({"row": vocabulary.rows, "target_form": vocabulary.forms.plain.array, "split": split})
            measures = [self._measured[key] for d in self.directions if (key := (d, step)) in self._measured]
            tables.append(pd.concat([words, *measures], axis=1))
        return pd.concat(tables, keys=steps, names=["step", None]).reset_index("step").reset_index(drop=True)
