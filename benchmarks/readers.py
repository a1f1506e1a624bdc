"""Each kind of lexicon with 100,000 words, from the file to the checked lexicon; and `ldl-exp inspect` on it."""

import csv
import json
import sys
from itertools import batched
from pathlib import Path

import numpy as np
import pandas as pd
import rdata

from benchmarks.harness import Tables, median, process, table, timed
from benchmarks.inputs import nouns
from ldl_exp.config.compose import Composer
from ldl_exp.config.overrides import in_hydra_grammar
from ldl_exp.data.stimuli import Stimuli
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import InMemory, Source

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
TABLE = ("dataset=table", "dataset.features=Lexeme,Case,Number")
EMBEDDINGS = (*TABLE, "semantics=embeddings")
SENTENCE_LENGTH = 20
TRIAL_EXPORTS = {
    "Trials: jsPsych's CSV, all stimuli distinct and in HTML": "jspsych.csv",
    "Trials: the same as JSON": "jspsych.json",
    "Trials: PCIbex": "pcibex.csv",
    "Trials: a directory of 100 files": "participants",
}
CASES = {
    "CSV": ("words.csv", *TABLE),
    "CSV, zipped": ("words.csv.zip", *TABLE),
    "Excel's Unicode text": ("unicode.txt", *TABLE),
    "No header": ("bare.tsv", "dataset=table", "dataset.form=2", "dataset.features=1,3"),
    "UniMorph as .xz, with nested tags, gaps and variants": ("words.xz", "dataset=unimorph"),
    "Wide": ("wide.csv", "dataset=wide"),
    "Paralex": ("paralex", "dataset=paralex"),
    "CLDF": ("cldf", "dataset=cldf"),
    "CSV, with JudiLing's S of 50 dimensions": ("words.csv", *TABLE, "semantics=matrix", "semantics.path=S.txt"),
    "CSV, with vectors of 50 dimensions as CSV": ("words.csv", *EMBEDDINGS, "semantics.path=vectors.csv"),
    "CSV, with those vectors as .npz": ("words.csv", *EMBEDDINGS, "semantics.path=vectors.npz"),
    "CSV, with those vectors as .rds": ("words.csv", *EMBEDDINGS, "semantics.path=vectors.rds"),
    "R's .rds": ("words.rds", *TABLE),
    "Frequency list": ("counts.txt", "dataset=table", "dataset.form=1", "dataset.features=1", "dataset.frequency=2"),
    "Pronouncing dictionary": ("words.dict", "dataset=cmudict"),
    "CoNLL-U, as types": ("words.conllu", "dataset=conllu"),
    "CoNLL-U, as tokens": ("words.conllu", "dataset=conllu", "dataset.unit=token"),
}


def _write_files() -> None:
    words = nouns(5000, 10)
    words.to_csv("words.csv", index=False)
    words.to_csv("words.csv.zip", index=False)
    words.to_csv("unicode.txt", sep="\t", index=False, encoding="utf-16")
    words[["Lexeme", "Word", "Case"]].to_csv("bare.tsv", sep="\t", index=False, header=False)
    tags = "N;" + words["Case"].str.upper() + "(" + words["Number"].str.upper() + ";PSS(1,SG))"
    forms = (
        words["Word"]
        .mask(words.index % 20 == 0, "-")
        .mask(words.index % 20 == 1, words["Word"] + ", " + words["Word"] + "e")
    )
    words[["Lexeme"]].assign(form=forms, tags=tags).to_csv("words.xz", sep="\t", index=False, header=False)
    cells, phones = words["Case"] + "." + words["Number"], words["Word"].map(" ".join)
    words.assign(cell=cells).pivot(index="Lexeme", columns="cell", values="Word").to_csv("wide.csv")
    for folder in ("paralex", "cldf"):
        Path(folder).mkdir()
    paralex = {"lexeme": words["Lexeme"], "cell": cells, "phon_form": phones, "orth_form": words["Word"]}
    words[[]].assign(**paralex).to_csv("paralex/forms.csv", index_label="form_id")
    Path("paralex/nouns.package.json").write_text(json.dumps({"resources": [{"name": "forms", "path": "forms.csv"}]}))
    cldf = {"Language_ID": "x", "Parameter_ID": words["Lexeme"], "Form": words["Word"], "Segments": phones}
    words[[]].assign(**cldf).to_csv("cldf/forms.csv", index_label="ID")
    tables = [{"url": "forms.csv", "dc:conformsTo": f"{TERMS}FormTable"}]
    Path("cldf/Wordlist-metadata.json").write_text(json.dumps({"tables": tables}))
    meanings = words[["Word"]].join(pd.DataFrame(np.random.default_rng(0).normal(size=(len(words), 50))))
    meanings.to_csv("S.txt", sep=" ", index=False, header=False, quoting=csv.QUOTE_NONNUMERIC)
    vectors = meanings.drop_duplicates("Word").set_axis(["Word", *(f"V{i}" for i in range(1, 51))], axis=1)
    vectors.to_csv("vectors.csv", index=False)
    np.savez("vectors.npz", words=vectors["Word"].to_numpy(str), vectors=vectors.iloc[:, 1:].to_numpy())
    for name, frame in {"words.rds": words, "vectors.rds": vectors}.items():
        text_columns = dict.fromkeys(frame.select_dtypes("str"), "string[python]")
        rdata.write_rds(name, frame.astype(text_columns).reset_index(drop=True))
    Path("counts.txt").write_text("".join(f"{word} {count}\n" for count, word in enumerate(words["Word"], 5)))
    Path("words.dict").write_text("".join(words["Word"] + " " + phones.str.upper() + "\n"))
    _write_treebank(words)


def _write_treebank(words: pd.DataFrame) -> None:
    with Path("words.conllu").open("w") as file:
        for number, rows in enumerate(batched(words.itertuples(), SENTENCE_LENGTH, strict=True)):
            file.write(f"# sent_id = {number}\n# text = {' '.join(row.Word for row in rows)}\n")
            for token_id, row in enumerate(rows, 1):
                features = f"Case={row.Case}|Number={row.Number}"
                file.write(f"{token_id}\t{row.Word}\t{row.Lexeme}\tNOUN\t_\t{features}\t0\tdep\t0:dep\t_\n")
            file.write("\n")


def _row(name: str, file: str, *settings: str) -> list[str]:
    config = Config.of(Composer().values(in_hydra_grammar([*settings, f"dataset.path={file}"])))
    assert len(Source.load(config, InMemory()).lexicon) == 100_000
    seconds = median(lambda: timed(lambda: Source.load(config, InMemory()))[0])
    command = process([sys.executable, "-m", "ldl_exp", "inspect", file, *settings])
    return [name, f"{seconds:.2f} s", f"{command.seconds:.1f} s"]


def _write_trial_exports() -> None:
    words = pd.read_csv("words.csv")["Word"]
    trials = pd.DataFrame({"rt": np.random.default_rng(0).integers(400, 900, len(words)), "Stimulus": words})
    marked_up = trials.assign(Stimulus='<p class="word">' + words + "</p>", task="response")
    marked_up.to_csv("jspsych.csv", index=False, quoting=csv.QUOTE_ALL)
    marked_up.to_json("jspsych.json", orient="records")
    comments = "# Columns below this comment are as follows:\n# 1. rt.\n# 2. Stimulus.\n"
    Path("pcibex.csv").write_text(comments + trials.to_csv(index=False, header=False))
    Path("participants").mkdir()
    for participant, rows in trials.groupby(trials.index % 100):
        rows.to_csv(f"participants/{participant}.csv", index=False)


def _time_trial_export(name: str, path: str) -> list[str]:
    stimuli = Stimuli(path=path)
    assert len(stimuli.read(responses="rt")) == 100_000
    return [name, f"{median(lambda: timed(lambda: stimuli.read(responses='rt'))[0]):.2f} s", ""]


def measure() -> Tables:
    _write_files()
    _write_trial_exports()
    rows = [_row(name, *case) for name, case in CASES.items()]
    rows += [_time_trial_export(name, path) for name, path in TRIAL_EXPORTS.items()]
    yield "readers", table(["File", "Reading", "`ldl-exp inspect`, whole process"], rows)
