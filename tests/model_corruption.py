"""Seeded corruptions of a saved model's files.

As a program, it corrupts each file of the model at argv[1] in turn, and queries every version that loads. It prints a
line before each trial, so that a test can name the one that crashed the process.
"""

import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

import ldl_exp

NPY_HEADER_BYTES = 128


def flip_bit(content, index, rng):
    return content[:index] + bytes([content[index] ^ 1 << rng.integers(8)]) + content[index + 1 :]


def generate_corruptions(content, rng, flip_count):
    """Yield descriptions and corrupted versions of `content`. None stands for a deleted file."""
    size = len(content)
    start, stop = sorted(rng.choice(size + 1, 2, replace=False))
    yield "deleted", None
    for length in (0, rng.integers(size), size - 1):
        yield f"truncated to {length}", content[:length]
    data_start = NPY_HEADER_BYTES if content.startswith(b"\x93NUMPY") and size > NPY_HEADER_BYTES else 0
    for first, last in (((data_start + size) // 2, size), (start, stop)):
        if any(content[first:last]):
            yield f"zeroed {first}:{last}", content[:first] + bytes(last - first) + content[last:]
    for index in [rng.integers(min(size, NPY_HEADER_BYTES)), *rng.integers(data_start, size, flip_count)]:
        yield f"flipped at {index}", flip_bit(content, index, rng)


@contextmanager
def replace_file(file, content):
    """Unlink rather than overwrite `file`, since an earlier load may still have it mapped."""
    original = file.read_bytes()
    file.unlink()
    if content is not None:
        file.write_bytes(content)
    try:
        yield
    finally:
        file.unlink(missing_ok=True)
        file.write_bytes(original)


def corrupt_each_file(directory, seed=0, flip_count=3):
    """Yield a description of each corruption while it is on disk."""
    rng = np.random.default_rng(seed)
    for file in sorted(Path(directory).iterdir()):
        for description, content in generate_corruptions(file.read_bytes(), rng, flip_count):
            with replace_file(file, content):
                yield f"{file.name} {description}"


def query_model(model, forms, meanings):
    """Run the kernels of comprehension, the measures and every decoder."""
    model.understand(forms)
    model.measures(forms)
    model.evaluate([0, -1], measures=True, semantic_density_n=2)
    if model.decoders:
        model.produce(vectors=meanings)


def main(directory, seed=0, flip_count=3):
    meanings = ldl_exp.load_model(directory).matrices()["S"].iloc[:2]
    query_model(ldl_exp.load_model(directory), meanings.index.tolist(), meanings.to_numpy())
    for description in corrupt_each_file(directory, int(seed), int(flip_count)):
        print(description, flush=True)
        with suppress(ldl_exp.InputError):
            query_model(ldl_exp.load_model(directory), meanings.index.tolist(), meanings.to_numpy())


if __name__ == "__main__":
    main(*sys.argv[1:])
