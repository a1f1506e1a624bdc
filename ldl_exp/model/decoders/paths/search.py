"""What learn and build share: find the paths that the support allows, and rank them."""

import threading
from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Interval

from ldl_exp.model.cues.inventory import UNSEEN
from ldl_exp.model.cues.ngrams import MOST_TOKENS
from ldl_exp.model.decoders.decoder import Candidates, Decoder
from ldl_exp.model.decoders.misses import Miss, Obstacles
from ldl_exp.model.decoders.paths.best import Best
from ldl_exp.model.decoders.paths.exact import Room, make_walk_room, walk_all
from ldl_exp.model.decoders.paths.graph import Graph, Transitions, make_graph, unseen_transitions
from ldl_exp.model.decoders.paths.greedy import walk_best
from ldl_exp.model.decoders.paths.lattice import Lattice, Rule, grow, make_lattice, number_cues, prune
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps.positions import Support
from ldl_exp.model.query import Proposals, Query
from ldl_exp.model.scorers import Scorer
from ldl_exp.numerics.arrays import Arrays, Bools, Floats, Ints, Ragged, evenly_spaced
from ldl_exp.numerics.kernel import kernel
from ldl_exp.numerics.path_sums import MOST_LOCAL, Targets, WordSums, make_word_sums, start_word

FALLBACK_WIDTH = 128  # unfinished paths kept per position, for a word over its budget
_PROBED = 16  # words of a query that show whether matrix products are the cheaper way for the others
_MATRIX_GAIN = 12  # about how many products those make in the time of one by itself
_CLEAR = 1e-7  # a gap between two correlations that neither rounding nor ties explain
_DOTS_GAIN = 4  # the same for products with the target, which stays in the cache


@kernel
def _search(
    lattice: Lattice,
    graph: Graph,
    rule: Rule,
    sums: WordSums,
    room: Room,
    columns: Ints,
    support: Floats,
    targets: Targets,
    budget: int,
    width: int,
    enough: Floats,
    r: Floats,
    slots: Ints,
    paths: Ints,
    counts: Floats,
) -> None:
    for word in range(len(support)):
        nodes = grow(lattice, graph, rule, columns, support[word])
        counts[word] = prune(lattice, nodes, rule.tolerated)
        if enough[word] == -np.inf:
            continue
        start_word(sums, number_cues(lattice, nodes, sums.cues), counts[word], targets, word)
        best = Best(r[word], slots[word], paths[word], enough[word])
        if counts[word] <= budget:
            walk_all(lattice, sums, room, best, nodes)
        else:
            walk_best(lattice, sums, best, width)


def _cues_in_play(graph: Graph, rule: Rule, support: Support) -> Ints:
    """How many distinct cues lie on the paths of each of a few words. With no more words than those, none is tried."""
    if len(support.values) <= _PROBED:
        return np.zeros(1, np.int64)
    lattice, cues = make_lattice(graph, len(support.columns), rule), np.empty(len(graph.is_end), np.int32)
    counts = []
    for values in evenly_spaced(support.values, _PROBED):
        prune(lattice, nodes := grow(lattice, graph, rule, support.columns, values), rule.tolerated)
        counts.append(number_cues(lattice, nodes, cues))
    return np.array(counts)


@dataclass(frozen=True)
class PathSearch(Decoder):
    """A decoder that follows paths of overlapping cues, and ranks them by their score.

    Parameters
    ----------
    transitions
        Which cue may follow which: as in the `training` words, wherever they `overlap`, or as in `all_forms`,
        held-out ones included.
    budget
        A word with at most so many paths is searched exactly.
    shortlist
        If the score does not add up cue by cue, as under a non-linear F, only so many paths get it: the best
        under a linear F.
    longest
        The most cues in a path. None is the tokens of the longest training form, plus 1.
    """

    needs_paths: ClassVar[bool] = True
    support_name: ClassVar[str] = "support"

    transitions: Transitions = field(default="training", kw_only=True)
    budget: Annotated[int, Interval(ge=1, le=10**9)] = field(default=1_000_000, kw_only=True)
    shortlist: Annotated[int, Interval(ge=1, le=10_000)] = field(default=100, kw_only=True)
    longest: Annotated[int, Interval(ge=1, le=MOST_TOKENS + 2)] | None = field(default=None, kw_only=True)

    @property
    @abstractmethod
    def rule(self) -> Rule:
        """How much support a cue needs."""

    @abstractmethod
    def support(self, query: Query) -> Support:
        """Each meaning's support for each cue at each position."""

    def longest_path(self, mappings: Mappings) -> int:
        return self.longest or mappings.longest_path

    def get_derived_values(self, learnt: Arrays, mappings: Mappings) -> dict[str, float]:
        return {} if self.longest else {"longest": mappings.longest_path}

    @property
    def leak(self) -> str | None:
        if self.transitions == "all_forms":
            return f"{self.kind} uses all_forms transitions: any held-out forms shape its search."
        return None

    @property
    def fit_key(self) -> Hashable:
        return PathSearch, self.transitions

    def prepare(self, learnt: Arrays, mappings: Mappings) -> Graph:
        return make_graph(mappings, self.transitions)

    def values_per_word(self, mappings: Mappings) -> int:
        listed = self.candidates if mappings.comprehension.matrix is not None else max(self.candidates, self.shortlist)
        return 3 * len(mappings.space) + 2 * listed * self.longest_path(mappings)

    def _best_paths(self, graph: Graph, query: Query, listed: int, to_beat: Floats | None = None) -> Candidates:
        """The `listed` best for each meaning, by the correlation of Σ F[cue] with it.

        With a correlation `to_beat`, paths below it are left out, and any that is clearly above may stand for the best.
        Where it is -inf, paths are only counted.
        """
        mappings, count, rule, longest = query.mappings, len(query), self.rule, self.longest_path(query.mappings)
        cue_products, support, targets = query.cue_products, self.support(query).up_to(longest), query.standardised
        assert cue_products is not None
        floor = np.full(count, -np.inf) if to_beat is None else to_beat - _CLEAR
        enough = np.full(count, np.inf) if to_beat is None else to_beat + _CLEAR
        r = np.repeat(floor[:, None], listed, axis=1)
        slots = np.tile(np.arange(listed, dtype=np.int32), (count, 1))
        paths = np.empty((count, listed + 1, longest), dtype=np.int32)
        counts, none = np.empty(count), np.empty((0, 0))
        in_play = _cues_in_play(graph, rule, support)
        needs_many_dots = in_play.mean() * _DOTS_GAIN > len(mappings.space)
        needs_many_products = (in_play**2).mean() * query.among * _MATRIX_GAIN > cue_products.side**2
        shadows = query.shadows if in_play.max() > MOST_LOCAL else (none, none)
        known = Targets(targets, query.cue_dots if needs_many_dots else none, *shadows)
        products = cue_products.complete if needs_many_products else cue_products.on_demand
        limits = (self.budget, max(FALLBACK_WIDTH, listed, self.candidates))
        of_thread = threading.local()

        def part(a: int, b: int) -> None:
            if not hasattr(of_thread, "inputs"):
                room = make_word_sums(products), make_walk_room(len(mappings.space), longest)
                of_thread.inputs = (make_lattice(graph, longest, rule), *room)
            lattice, sums, room = of_thread.inputs
            words, found = (support.values[a:b], known.part(a, b)), (r[a:b], slots[a:b], paths[a:b], counts[a:b])
            _search(lattice, graph, rule, sums, room, support.columns, *words, *limits, enough[a:b], *found)

        query.work.parallel(part, count, 8)
        meaning, place = np.nonzero((r > floor[:, None]) & targets.any(axis=1, keepdims=True))
        found = paths[meaning, slots[meaning, place]]
        words = mappings.inventory.from_paths(Ragged.from_table(found, found >= 0))
        return Candidates(Proposals.of_words(meaning, words, mappings), r[meaning, place], counts, counts > self.budget)

    def decode(self, state: Graph, query: Query, scorer: Scorer) -> Candidates:
        if scorer.adds_up(query.mappings):
            return self._best_paths(state, query, self.candidates)
        listed = max(self.candidates, self.shortlist)
        found = self._best_paths(state, query, listed)
        inexact = found.inexact | (found.considered > listed)
        return replace(found, r=scorer.score(query, found.forms), inexact=inexact).best(self.candidates)

    def successes(self, state: Graph, query: Query, scorer: Scorer, targets: Proposals) -> tuple[Bools, Floats]:
        """A word is not searched if its own path is barred, and only until another is found that beats it."""
        mappings = query.mappings
        if not scorer.adds_up(mappings) or not (mappings.vocabulary.forms.separator or mappings.inventory.spells_once):
            return super().successes(state, query, scorer, targets)
        is_open = self._barriers(state, query, targets).reason == ""
        own_r = np.full(len(query), -np.inf)
        own_r[is_open] = np.nan_to_num(scorer.score(query, targets.take(np.flatnonzero(is_open))), nan=-np.inf)
        found = self._best_paths(state, query, 1, own_r)
        return found.target_rank(targets) == 1, found.considered

    def obstacles(self, state: Graph, query: Query, targets: Proposals, found: Candidates) -> Obstacles:
        return self._barriers(state, query, targets)

    def _barriers(self, state: Graph, query: Query, targets: Proposals) -> Obstacles:
        assert targets.words is not None
        paths, rule = targets.words.paths, self.rule
        support = self.support(query).along(paths, np.arange(len(paths)))
        weak = support <= rule.threshold
        running = np.cumsum(weak)
        weak_so_far: Ints = running - np.repeat((running - weak)[paths.offsets[:-1]], paths.lengths)
        faults = {
            Miss.UNSEEN_CUE: paths.values == UNSEEN,
            Miss.UNSEEN_TRANSITION: unseen_transitions(state, paths),
            Miss.TOO_LONG: paths.positions >= self.longest_path(query.mappings),
            Miss.SUPPORT: weak & ((support <= rule.tolerance) | (weak_so_far > rule.tolerated)),
        }
        obstacles = Obstacles.first_of(paths.owners, paths.positions, len(paths), faults)
        possible = (obstacles.reason == "") | (obstacles.reason == Miss.SUPPORT.value)
        return replace(obstacles, weakest_support=np.where(possible, paths.minima(support), np.nan), support=support)
