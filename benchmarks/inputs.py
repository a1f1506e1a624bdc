"""Synthetic inputs of any size, unlike the default dataset."""

from pathlib import Path

import numpy as np
import pandas as pd

FEATURES = "dataset.features=[Lexeme,Case,Number]"


def nouns(lexemes: int, cases: int, syllables: int = 60, stem: tuple[int, int] = (2, 4)) -> pd.DataFrame:
    """Two numbers of each case of each lexeme, with suffixes that depend on one of three declensions."""
    rng = np.random.default_rng(7)
    onsets = [a + b for b in ["", *"rlwyjs"] for a in "ptkbdgmnfvhzcx"]
    inventory = [onset + vowel for onset in onsets for vowel in "aeiou"][:syllables]
    stems: dict[str, None] = {}
    while len(stems) < lexemes:
        stems["".join(rng.choice(inventory, rng.integers(stem[0], stem[1] + 1)))] = None
    endings, plural = rng.choice(inventory, (3, cases, 2)), rng.choice(inventory, 3)
    rows = [
        (text + plural[i % 3] * number + "".join(endings[i % 3, case, : 1 + case % 2]), text, f"c{case}", name)
        for i, text in enumerate(stems)
        for case in range(cases)
        for number, name in enumerate(["sg", "pl"])
    ]
    table = pd.DataFrame(rows, columns=["Word", "Lexeme", "Case", "Number"])
    return table.assign(Count=rng.zipf(2.5, len(table)).clip(max=10_000))


def write_vectors(path: Path, words: list[str], rows: int, binary: bool = False) -> None:
    """A word2vec file of 300 dimensions, in which `words` are spread among fillers."""
    values = np.random.default_rng(0).normal(size=(20_011, 300))
    if binary:
        bodies = [vector.astype("<f4").tobytes() for vector in values]
    else:
        bodies = [" ".join(f"{value:.4f}" for value in vector).encode() for vector in values]
    wanted = dict(zip(np.linspace(0, rows - 1, len(words)).astype(int).tolist(), words, strict=True))
    with path.open("wb") as file:
        file.write(f"{rows} 300\n".encode())
        file.writelines(
            f"{wanted.get(i, f'filler{i}')} ".encode() + bodies[i % len(bodies)] + b"\n" for i in range(rows)
        )
