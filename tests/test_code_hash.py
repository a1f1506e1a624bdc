"""The code hash of a run covers all of the user's code and data that a plug-in class reaches."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import COMMAND, SMALL, write

import ldl_exp
from ldl_exp.tracking.provenance import code_of

PLUGIN = """
from dataclasses import dataclass
import ldl_exp
{header}

@dataclass(frozen=True)
class Chunks(ldl_exp.CueType):
    def cut(self, form):
        {statement}
        return [form[i : i + size] for i in range(0, len(form), size)]
"""


def run_cell(source, namespace=None):
    """Execute `source` as a notebook does: in a namespace that has no file."""
    namespace = {"__name__": "__main__"} if namespace is None else namespace
    exec(source, namespace)
    return namespace


def define_plugin(header, statement):
    return run_cell(PLUGIN.format(header=header, statement=statement))


def get_code_hash(namespace):
    return code_of([namespace["Chunks"]()])


@pytest.fixture(autouse=True)
def importable_directory(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # an edit within one second would not invalidate a .pyc
    yield
    unload_helpers()


def unload_helpers():
    for name in [name for name in sys.modules if name.startswith("lab_")]:
        del sys.modules[name]


# A cell in which $ stands for the chunk size, and the statement that reads it.
NOTEBOOK_DEFINITIONS = {
    "function": ("def get(): return $", "size = get()"),
    "indirect function": ("def inner(): return $\ndef get(): return inner()", "size = get()"),
    "recursive function": ("def get(i): return get(i - 1) if i else $", "size = get(2)"),
    "constant": ("SIZE = $", "size = SIZE"),
    "set": ("SIZES = {'a', 'b', $}", "size = len(SIZES)"),
    "array": ("import numpy as np\nSIZES = np.full(2000, 1)\nSIZES[1000] = $", "size = SIZES[1000]"),
    "data frame": ("import pandas as pd\nTABLE = pd.DataFrame({'n': [$], 's': ['a']})", "size = TABLE['n'][0]"),
    "pattern": ("import re\nPATTERN = re.compile('.{$}')", "size = len(PATTERN.match(form)[0])"),
    "default": ("def get(size=$): return size", "size = get()"),
    "closure": ("get = (lambda size: lambda: size)($)", "size = get()"),
    "partial": ("from functools import partial\nget = partial(int, $)", "size = get()"),
    "cached function": ("from functools import cache\n@cache\ndef get(): return $", "size = get()"),
    "jitted function": ("import numba\n@numba.njit\ndef get(): return $", "size = get()"),
    "vectorized function": ("import numpy as np\nget = np.vectorize(lambda x: $)", "size = get(0)"),
    "dispatched function": (
        "from functools import singledispatch\n@singledispatch\ndef get(x): pass\nget.register(int, lambda x: $)",
        "size = get(0)",
    ),
    "static method": ("class Rules:\n    @staticmethod\n    def get(): return $", "size = Rules.get()"),
    "instance": ("class Rules:\n    def __call__(self): return $\nget = Rules()", "size = get()"),
    "bound decorated method": (
        "from functools import cache\nclass Rules:\n    @cache\n    def get(self): return self.n\n"
        "rules = Rules()\nrules.n = $\nget = rules.get",
        "size = get()",
    ),
    "decorator class": (
        "from functools import update_wrapper\nclass Scaled:\n    def __call__(self): return self.n\n"
        "get = update_wrapper(Scaled(), len)\nget.n = $",
        "size = get()",
    ),
    "enum": ("import enum\nclass Size(enum.Enum):\n    ONE = $", "size = Size.ONE.value"),
    "named tuple": ("from typing import NamedTuple\nclass Row(NamedTuple):\n    n: int = $", "size = Row().n"),
    "generator expression": ("SIZE = $", "size = sum(SIZE for _ in 'a')"),
}


@pytest.mark.parametrize("name", NOTEBOOK_DEFINITIONS)
def test_hash_depends_on_notebook_definitions(name):
    header, statement = NOTEBOOK_DEFINITIONS[name]
    first, repeated, edited = (get_code_hash(define_plugin(header.replace("$", size), statement)) for size in "223")
    assert first == repeated != edited


def test_hash_follows_mutated_global_and_ignores_unrelated_ones():
    namespace = define_plugin("SIZES = {'all': 2}", "size = SIZES.get('all')")
    original = get_code_hash(namespace)
    assert get_code_hash(run_cell("get = form = results = object()", namespace)) == original
    assert get_code_hash(run_cell("SIZES['all'] = 3", namespace)) != original


@pytest.mark.parametrize(
    ("header", "statement"),
    [
        ("import lab_helper", "size = lab_helper.get()"),
        ("from lab_helper import get", "size = get()"),
        ("lazy from lab_helper import get", "size = get()"),
        ("from lab_package.sizes import SIZE", "size = SIZE"),
        ("", "import lab_helper; size = lab_helper.get()"),
        ("", "from lab_package import sizes; size = sizes.SIZE"),
        ("from lab_package.relative import get", "size = get()"),
    ],
)
def test_hash_depends_on_imported_modules(header, statement):
    Path("lab_package").mkdir()
    write("lab_helper.py", "from lab_package import sizes\ndef get(): return sizes.SIZE")
    write("lab_package/relative.py", "def get():\n    from .sizes import SIZE\n    return SIZE")
    hashes = []
    for size in (2, 2, 3):
        unload_helpers()
        write("lab_package/sizes.py", f"SIZE = {size}")
        namespace = define_plugin(header, statement)
        hashes.append(get_code_hash(namespace))
        assert len(namespace["Chunks"]().cut("abcdef")[0]) == size
        assert get_code_hash(namespace) == hashes[-1]
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize(
    ("header", "statement"),
    [
        ("import threading\nLOCK = threading.Lock()", "size = 2 + LOCK.locked()"),
        ("", "size = eval('2')"),
        ("import importlib", "size = importlib.import_module('lab_helper').SIZE"),
    ],
)
def test_unhashable_code_never_gets_the_same_hash(header, statement):
    namespace = define_plugin(header, statement)
    assert get_code_hash(namespace) != get_code_hash(namespace)


def run_sweep(seeds, hash_seed="0"):
    settings = (*SMALL, "cues=chunks", "production=[]", f"seed={seeds}", "resume=true", "tracking.enabled=false")
    command = [*COMMAND, "--plugin", "lab_plugin.py", "-m", *settings, "hydra.sweep.dir=out"]
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    return subprocess.run(command, capture_output=True, text=True, check=True, env=environment).stdout


def read_seed_counts():
    return pd.read_csv("out/summary.csv").query("metric == 'train/comprehension'")["seeds"].tolist()


@pytest.mark.slow
def test_sweep_resumes_only_until_a_helper_is_edited():
    helper = "VOWELS = set('aeiou')\nMEMO = {{}}\ndef get_size(form): return MEMO.setdefault(form, {})"
    write("lab_plugin.py", PLUGIN.format(header="import lab_helper", statement="size = lab_helper.get_size(form)"))
    write("lab_helper.py", helper.format(2))
    run_sweep("1,2")
    assert run_sweep("3,2,1", hash_seed="1").count("finished before") == 2
    assert read_seed_counts() == [3]
    write("lab_helper.py", helper.format(3))
    assert "finished before" not in run_sweep("1,4")


@pytest.mark.slow
def test_unhashable_code_is_neither_resumed_nor_pooled():
    header = "import threading\nLOCK = threading.Lock()"
    write("lab_plugin.py", PLUGIN.format(header=header, statement="size = 2 + LOCK.locked()"))
    run_sweep("1")
    output = run_sweep("1,2")
    assert "finished before" not in output
    assert "LOCK in cut" in output
    assert read_seed_counts() == [1, 1]


@pytest.mark.slow
def test_study_restarts_after_a_notebook_function_is_redefined(store):
    def get_study_directory():
        return ldl_exp.tune(*SMALL, "production=learn", "tuning.trials=1", cues=namespace["Chunks"]()).folder

    namespace = define_plugin("def get_size(): return 2", "size = get_size()")
    original = get_study_directory()
    assert get_study_directory() == original
    run_cell("def get_size(): return 3", namespace)
    assert get_study_directory() != original
