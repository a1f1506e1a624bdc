"""Production, block by block: candidates for any meanings, and the word table's columns where there is a target."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ldl_exp.model.cues.forms import without_separator
from ldl_exp.model.decoders import Candidates
from ldl_exp.model.decoders.misses import Miss, Obstacles
from ldl_exp.model.fitted import FittedDecoder
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.query import Bases, Proposals, Query
from ldl_exp.model.questions.requests import Request
from ldl_exp.model.scorers import Scorer
from ldl_exp.numerics.arrays import TIE, Bools, Floats, Ints
from ldl_exp.numerics.row_products import RowProducts
from ldl_exp.numerics.workspace import Workspace


def values_per_word(mappings: Mappings, decoders: Sequence[FittedDecoder]) -> int:
    """About how many float64 values a query needs for each meaning."""
    own = sum(decoder.settings.values_per_word(mappings) for decoder in decoders)
    return 2 * mappings.dimensions + len(mappings.space) + own


def queries(
    mappings: Mappings,
    decoders: Sequence[FittedDecoder],
    meanings: Callable[[slice], Floats],
    count: int,
    work: Workspace,
    bases: Bases | None = None,
) -> Iterator[tuple[slice, Query]]:
    """`count` meanings, fetched in blocks that fit the working memory."""
    products = mappings.shared_products
    if products is None and decoders and mappings.cue_vectors is not None:
        products = RowProducts(mappings.cue_vectors, work)
    for block in work.blocks(count, values_per_word(mappings, decoders)):
        yield block, Query(mappings, meanings(block), products, work, None if bases is None else bases[block], count)


def decode(decoder: FittedDecoder, query: Query, scorer: Scorer) -> Candidates:
    with query.work.timed(decoder.settings.kind):
        return decoder.settings.decode(decoder.state, query, scorer)


def candidate_table(found: Candidates, algorithm: str, rows: Ints, mappings: Mappings) -> pd.DataFrame:
    """One row per candidate, where the query's meaning i is known as `rows[i]`."""
    forms = without_separator(found.forms.spelled, mappings.vocabulary.forms.separator)
    columns = {"row": rows[found.meaning], "algorithm": algorithm, "rank": found.rank}
    probability = {} if found.probability is None else {"probability": found.probability}
    return pd.DataFrame(columns | {"form": forms, "r": found.r} | probability)


def _asking(
    mappings: Mappings, decoders: Sequence[FittedDecoder], request: Request, work: Workspace
) -> Iterator[tuple[FittedDecoder, slice, Query]]:
    """Each decoder with each block of the request. Those that get the same meanings share their queries."""
    for edits_bases in (False, True):
        if own := [decoder for decoder in decoders if decoder.settings.edits_bases == edits_bases]:
            meanings = request.for_editing if edits_bases else request.meanings
            for block, query in queries(mappings, own, meanings.__getitem__, len(request), work, request.bases):
                yield from ((decoder, block, query) for decoder in own)


def _beside_request(found: pd.DataFrame, decoders: Sequence[FittedDecoder], request: Request) -> pd.DataFrame:
    """By row and algorithm, with the columns that describe each row. A pair that `found` lacks gets an empty row."""
    algorithms = pd.DataFrame({"algorithm": [decoder.settings.kind for decoder in decoders]})
    asked = request.about.reset_index(names="row").merge(algorithms, how="cross")
    return asked.merge(found, how="left", on=["row", "algorithm"])


def produced_forms(
    mappings: Mappings, decoders: Sequence[FittedDecoder], scorer: Scorer, request: Request, top: int, work: Workspace
) -> pd.DataFrame:
    """Each decoder's `top` forms for each meaning. Where it finds none, it gets one row without a form."""
    everyone = np.arange(len(request))
    found = pd.concat(
        candidate_table(decode(decoder, query, scorer), decoder.settings.kind, everyone[block], mappings)
        for decoder, block, query in _asking(mappings, decoders, request, work)
    )
    table = _beside_request(found[found["rank"] <= top], decoders, request)
    return table.fillna({"form": "", "rank": 1}).astype({"rank": int})


def scored_forms(
    mappings: Mappings,
    decoders: Sequence[FittedDecoder],
    scorer: Scorer,
    request: Request,
    forms: pd.Series,
    work: Workspace,
) -> pd.DataFrame:
    """Each decoder's r and, if it has any, probability for form i under the request's meaning i."""
    tables, everyone = [], np.arange(len(request))
    for decoder, block, query in _asking(mappings, decoders, request, work):
        own = Proposals.of_forms(np.arange(len(query)), forms.iloc[block].tolist(), mappings)
        log_p = decoder.settings.log_probability(decoder.state, query, own)
        columns = {"row": everyone[block], "algorithm": decoder.settings.kind, "form": forms.iloc[block].array}
        scores = {"r": scorer.score(query, own), "probability": np.nan if log_p is None else np.exp(log_p)}
        tables.append(pd.DataFrame(columns | scores))
    return _beside_request(pd.concat(tables), decoders, request)


def _reasons(obstacle: np.ndarray, correct: Bools, inexact: Bools, target_r: Floats, best_r: Floats) -> np.ndarray:
    conditions = [correct, obstacle != "", inexact & ~(target_r <= best_r + TIE), np.abs(target_r - best_r) <= TIE]
    return np.select(conditions, ["", obstacle, Miss.BUDGET.value, Miss.TIED.value], Miss.OUTRANKED.value)


def production_columns(
    decoder: FittedDecoder, query: Query, scorer: Scorer, found: Candidates, targets: Proposals, obstacles: Obstacles
) -> dict[str, Any]:
    """The word table's columns on one decoder, for a query whose meanings should give `targets`."""
    rank, winners = found.target_rank(targets), np.flatnonzero(found.rank == 1)
    correct, winner = rank == 1, np.full(len(query), -1)
    winner[found.meaning[winners]] = winners
    best_r = np.append(found.r, np.nan)[winner]
    target_r, wrong = best_r.copy(), np.flatnonzero(~correct)
    target_r[wrong] = scorer.score(query, targets.take(wrong))
    predicted = pd.Series(found.forms.spelled.array.take(winner, allow_fill=True)).fillna("")
    columns = {
        "predicted": without_separator(predicted, query.mappings.vocabulary.forms.separator).array,
        "r": best_r,
        "correct": correct,
        "target_rank": pd.arrays.IntegerArray(rank, rank == 0),
        "paths": found.considered,
        "inexact": found.inexact,
        "target_r": target_r,
        "miss": _reasons(obstacles.reason, correct, found.inexact, target_r, best_r),
        "miss_position": pd.arrays.IntegerArray(obstacles.position, correct | (obstacles.position == 0)),
    }
    if obstacles.weakest_support is not None:
        columns["weakest_support"] = obstacles.weakest_support
    return {f"{decoder.settings.kind}_{name}": values for name, values in columns.items()}
