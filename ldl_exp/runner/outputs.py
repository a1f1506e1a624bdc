"""The files of one run."""

import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from ldl_exp.config.yaml_files import as_yaml
from ldl_exp.data.tables import beside_input
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Source
from ldl_exp.experiment.results import Results
from ldl_exp.report import page, summaries
from ldl_exp.report.csv import write_csv
from ldl_exp.tracking.record import ERROR_TABLE

_MOST_ERRORS = 300  # per task, in the table that the MLflow UI shows
_ALWAYS = (
    "config.yaml",
    "metrics.json",
    "report.html",
    "words.parquet",
    "words.csv",
    "candidates.parquet",
    ERROR_TABLE,
)


def output_names(config: Config, source: Source) -> list[str]:
    """What `write_results` is going to write."""
    general = config.general
    wanted = {
        "supports.csv": general.measures and config.cues.has_paths,
        "candidates.csv": general.candidates_csv,
        "groups.csv": general.group_by,
        "without_vectors.csv": len(source.without_vectors),
        "left_out.csv": len(source.lexicon.left_out),
        "stimuli.parquet": config.stimuli.path,
        "stimuli.csv": config.stimuli.path,
        "phases.csv": config.phases.are_given,
        "learning.csv": config.solver.followed_measures,
        "model": general.save_model,
    }
    return [*_ALWAYS, *(name for name, is_wanted in wanted.items() if is_wanted)]


def _write_large_tables(words: pd.DataFrame, candidates: pd.DataFrame, folder: Path) -> None:
    candidates.to_parquet(folder / "candidates.parquet", index=False)
    words.to_parquet(folder / "words.parquet", index=False)
    write_csv(words, folder / "words.csv")


def write_results(results: Results, name: str, hashes: Mapping[str, str], folder: Path) -> None:
    """`hashes` are those of the inputs and the code."""
    names = output_names(results.config, results.source)
    (folder / "config.yaml").write_text(as_yaml(results.config.plain() | {"origin": dict(hashes)}), encoding="utf-8")
    (folder / "metrics.json").write_text(json.dumps(results.metrics, indent=1, sort_keys=True), encoding="utf-8")
    with ThreadPoolExecutor(1) as pool:  # Arrow writes without the GIL
        tables = pool.submit(_write_large_tables, results.words, results.candidates.copy(deep=False), folder)
        (folder / "report.html").write_text(page.render(results, name, hashes), encoding="utf-8")
    tables.result()
    errors = pd.concat(summaries.errors(results, task, _MOST_ERRORS) for task in results.config.tasks)
    errors.to_json(folder / ERROR_TABLE, orient="split", index=False)
    if "supports.csv" in names:
        write_csv(results.supports, folder / "supports.csv")
    if "candidates.csv" in names:
        write_csv(results.candidates_with_targets, folder / "candidates.csv")
    if "groups.csv" in names:
        write_csv(results.accuracy_by(*results.config.general.group_by), folder / "groups.csv")
    if "without_vectors.csv" in names:
        write_csv(beside_input(results.source.without_vectors, pd.DataFrame()), folder / "without_vectors.csv")
    if "left_out.csv" in names:
        write_csv(beside_input(results.lexicon.left_out_cells, results.lexicon.left_out), folder / "left_out.csv")
    if results.stimuli is not None:
        results.stimuli.to_parquet(folder / "stimuli.parquet", index=False)
        write_csv(results.stimuli, folder / "stimuli.csv")
    if results.phases is not None:
        write_csv(results.phases, folder / "phases.csv")
    if results.learning is not None:
        write_csv(results.learning, folder / "learning.csv")
    if "model" in names:
        results.model.save(folder / "model")
