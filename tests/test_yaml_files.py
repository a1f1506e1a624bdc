"""Malformed YAML is an InputError, whichever setting names the file."""

from pathlib import Path

import pytest
from hydra._internal.sources_registry import SourcesRegistry
from support import config, write

from ldl_exp import InputError
from ldl_exp.config.compose import Composer
from ldl_exp.config.yaml_files import read_yaml
from ldl_exp.data.phases import Phase, Phases

FILE = "lab/cues/mine.yaml"
LOADERS = {
    "phases.path": lambda: Phases(path=FILE).listed(),
    "--from": lambda: Composer(saved=FILE),
    "tuning.space": lambda: read_yaml(FILE, "tuning.space"),
    "--config-dir": lambda: Composer("lab").values(["cues=mine"]),
    "hydra.searchpath": lambda: Composer().values(
        [f"hydra.searchpath=['file://{Path('lab').absolute()}']", "cues=mine"]
    ),
}
ALIAS_CHAIN = "".join(f"a{index + 1}: &a{index + 1} [*a{index}]\n" for index in range(3000))
DOCUMENTS = {
    "deep lists": ("a: " + "[" * 3000 + "]" * 3000, "nested more than 20 levels"),
    "deep mappings": ("{a: " * 100 + "1" + "}" * 100, "nested more than 20 levels"),
    "deep aliases": ("a0: &a0 [1]\n" + ALIAS_CHAIN[: ALIAS_CHAIN.index("a200:")], "nested more than 20 levels"),
    "recursive alias": ("a: &a [*a]", "nested more than 20 levels"),
    "duplicate key": ("n: 2\nn: 3", "line 2: duplicate key 'n'"),
    "duplicate number": ("a:\n  1: x\n  1: y", "line 3: duplicate key '1'"),
    "bad boolean": ("a: !!bool x", "not valid YAML"),
    "bad number": ("a: 0x_", "not valid YAML"),
}


@pytest.fixture(autouse=True)
def config_directory(own_folder):
    Path(FILE).parent.mkdir(parents=True)


@pytest.mark.slow
@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize("document", DOCUMENTS)
def test_a_malformed_file_is_named_in_one_line(document, loader):
    text, message = DOCUMENTS[document]
    write(FILE, text)
    with pytest.raises(InputError, match=rf"^mine\.yaml.*{message}.*\Z"):
        LOADERS[loader]()


def test_exponential_aliases_are_rejected():
    levels = (f"a{index + 1}: &a{index + 1} [{', '.join([f'*a{index}'] * 9)}]\n" for index in range(12))
    write(FILE, "a0: &a0 [1]\n" + "".join(levels))
    with pytest.raises(InputError, match="expand to too many values"):
        LOADERS["phases.path"]()


def test_a_phase_with_two_filters_is_rejected():
    write(FILE, "- events: 5\n  filter: Tense=past\n  filter: Person=1\n")
    with pytest.raises(InputError, match=r"line 3: duplicate key 'filter'.*\[a, b\]"):
        LOADERS["phases.path"]()


@pytest.mark.parametrize("name", ["2020-13-45", "2020-01-31"])
def test_a_date_as_a_phase_name_needs_quotes(name):
    write(FILE, f"- {{events: 5, name: {name}}}")
    with pytest.raises(InputError, match=f"line 1: YAML reads {name} as a date. Put it in quotes"):
        LOADERS["phases.path"]()
    write(FILE, f"- {{events: 5, name: '{name}'}}")
    assert LOADERS["phases.path"]() == (Phase(5, name=name),)


def test_a_merge_key_may_be_overridden():
    write(FILE, "- &first {events: 5, name: a}\n- {<<: *first, name: b}")
    assert LOADERS["phases.path"]() == (Phase(5, name="a"), Phase(5, name="b"))


@pytest.mark.parametrize("defaults", ["5", "[base, 5]", "base"])
def test_malformed_defaults_of_a_saved_config_are_rejected(defaults):
    write(FILE, f"defaults: {defaults}\nseed: 2")
    with pytest.raises(InputError, match="must be a list of options"):
        LOADERS["--from"]()


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("[{events:5,filter:'Tense=past', filter:'Person=1'}]", "duplicate key 'filter'"),
        ("[" * 3000 + "]" * 3000, "nested more than 20 levels"),
    ],
    ids=["duplicate key", "deep lists"],
)
def test_a_malformed_override_is_rejected(value, message):
    with pytest.raises(InputError, match=f"phases.steps.*{message}"):
        config("solver=widrow_hoff", f"phases.steps={value}")


@pytest.mark.slow
def test_keys_may_repeat_across_phases_and_inside_quotes():
    steps = config("solver=widrow_hoff", "phases.steps=[{events:5,name:'a, name: b'},{events:6}]").phases.steps
    assert steps == (Phase(5, name="a, name: b"), Phase(6))


@pytest.mark.slow
def test_hydras_own_file_source_is_restored():
    config()
    assert SourcesRegistry.instance().resolve("file").__module__.startswith("hydra.")
