"""JAX's memory, threads, precision and tags. Each test has its own process, since JAX starts once in each."""

import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PRELUDE = """
import json, resource, sys
from pathlib import Path
import ldl_exp, numpy as np, psutil
from ldl_exp import LDL, Analogy, Beam, Deep

FORMS, S = ["black", "brick", "click"], np.random.default_rng(0).normal(size=(3, 6))
DEEP, BEAM, ANALOGY = Deep(hidden=4, epochs=2), Beam(hidden=4, epochs=1), Analogy(hidden=4, steps=2)

def limit_address_space(extra_mib):
    LDL().fit(FORMS, S).evaluate()
    limit = psutil.Process().memory_info().vms + extra_mib * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
"""
TRAINING_CALLS = {
    "deep": "LDL(solver=DEEP, threads=2).fit(FORMS, S)",
    "beam": "LDL(decoders=BEAM, threads=2).fit(FORMS, S)",
    "analogy": "LDL(decoders=ANALOGY, threads=2).fit(FORMS, S)",
    "fit_map": "ldl_exp.fit_map(S, S, DEEP)",
    "run": "ldl_exp.run('dataset.lexemes=1', 'solver=deep', 'semantics.dimensions=6')",
}


def run_program(program, **environment):
    command = [sys.executable, "-c", PRELUDE + program]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == 0, result.stderr[-2000:]
    return result.stdout


@pytest.mark.parametrize("name", TRAINING_CALLS)
def test_too_little_address_space_for_jax_is_an_input_error(name):
    program = f"""
limit_address_space(800)
try:
    {TRAINING_CALLS[name]}
except ldl_exp.InputError as error:
    print(error, "jax" in sys.modules)
"""
    output = run_program(program)
    assert output.startswith("Starting JAX to train a network needs about")
    assert "Raise the memory limit (ulimit -v)" in output
    assert output.endswith(" False\n")


def test_the_smallest_accepted_address_space_suffices():
    program = f"""
from ldl_exp.numerics.descent import BACKEND
limit_address_space(2**16)
limit_address_space(2**16 - BACKEND.check_memory(2) // 2**20 + 16)
print(*{TRAINING_CALLS["analogy"]}.understand(FORMS, top=1)["predicted"])
"""
    assert run_program(program) == "black brick click\n"


def test_threads_sets_the_size_of_the_thread_pool_and_changes_no_result():
    program = """
def count_pool_threads():
    return [file.read_text().strip() for file in Path("/proc/self/task").glob("*/comm")].count("tf_XLAEigen")

first = LDL(solver=DEEP, threads=1).fit(FORMS, S).meanings(FORMS)
print(count_pool_threads())
second = LDL(solver=DEEP, threads=5).fit(FORMS, S).meanings(FORMS)
print(count_pool_threads(), (first == second).all())
"""
    first_count, second_count, is_equal = run_program(program).split()
    assert (first_count, is_equal) == ("1", "True")
    assert second_count in ("5", "6")  # the first pool ends when its client is garbage-collected


def test_training_is_compiled_with_full_precision_and_deterministic_operations():
    run_program(TRAINING_CALLS["beam"], XLA_FLAGS="--xla_dump_to=dump")
    module = next(Path("dump").glob("*jit_steps*before_optimizations.txt")).read_text()
    products = [line for line in module.splitlines() if " dot(" in line]
    assert products and all("operand_precision={highest,highest}" in line for line in products)
    assert "xla_gpu_deterministic_ops: true" in next(Path("dump").glob("*jit_steps*debug_options")).read_text()


def test_only_a_model_with_a_network_has_backend_tags():
    program = """
def print_tags(**params):
    print(json.dumps(LDL(**params).fit(FORMS, S).fitted_.parts.get_backend_tags()))

print_tags()
assert "jax" not in sys.modules
print_tags(solver=DEEP)
print_tags(decoders=BEAM)
print_tags()
"""
    expected = {"version.jax": version("jax"), "device": "cpu"}
    tags = list(map(json.loads, run_program(program, JAX_PLATFORMS="cpu").splitlines()))
    assert tags == [{}, expected, expected, {}]
