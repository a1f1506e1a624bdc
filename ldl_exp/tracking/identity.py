"""What makes two runs the same run. Resuming, tuning, --from and compare all go by it."""

from collections.abc import Mapping
from dataclasses import dataclass

from ldl_exp.digests import digest_of, path_digest
from ldl_exp.errors import InputError, listing
from ldl_exp.experiment.config import MACHINE, Config
from ldl_exp.experiment.corpus import Corpus, InMemory, input_paths
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.numerics.workspace import Workspace
from ldl_exp.tracking.provenance import find_user_classes, hash_code
from ldl_exp.tracking.record import CODE, FINGERPRINT, HASH


def get_identifying_settings(settings: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """Return the sorted items of `settings`, without those that only describe the machine."""
    return tuple(sorted((key, value) for key, value in settings.items() if key not in MACHINE))


@dataclass(frozen=True)
class Identity:
    """A run's settings, the hash of each of its inputs (as `SETTING.sha256`), and the hash of the code.

    `unhashable` names the object in the user's code that could not be hashed, in which case `code` is random.
    """

    settings: Mapping[str, str]
    inputs: Mapping[str, str]
    code: str
    unhashable: str | None = None

    @property
    def fingerprint(self) -> str:
        settings = list(get_identifying_settings(self.settings))
        return digest_of(repr((settings, sorted(self.inputs.items()), self.code)).encode())

    @property
    def hashes(self) -> dict[str, str]:
        return {**self.inputs, CODE: self.code}

    @property
    def tags(self) -> dict[str, str]:
        return self.hashes | {FINGERPRINT: self.fingerprint}


def file_digests(config: Config, in_memory: InMemory) -> dict[str, str]:
    """Return one hash for each setting. The files of a directory or glob, with the keys SETTING/NAME, share one."""
    digests: dict[str, str] = {}
    for key, path in input_paths(config, in_memory).items():
        setting, _, name = key.partition("/")
        previous, digest = digests.get(setting + HASH), path_digest(path)
        digests[setting + HASH] = digest_of(repr((previous, name, digest)).encode()) if name else digest
    return digests


def changed(before: Mapping[str, str], after: Mapping[str, str]) -> str:
    """The settings whose inputs are in both, with different hashes."""
    return listing(
        key.removesuffix(HASH) for key in before if key != CODE and after.get(key, before[key]) != before[key]
    )


def _hash_code_once(config: Config, cache: RecentCache) -> tuple[str, str | None]:
    """Hash the code once for all jobs that share `cache`, since a job may fill a global of the user's as a memo."""
    classes = find_user_classes(config.options)
    hashes: dict[tuple[type, ...], tuple[str, str | None]] = cache.get("code", None, dict)
    if classes not in hashes or hashes[classes][1]:  # a random hash is never shared
        hashes[classes] = hash_code(classes)
    return hashes[classes]


def load_identified(
    config: Config, in_memory: InMemory, work: Workspace, cache: RecentCache
) -> tuple[Corpus, Identity]:
    """Read a run's inputs. The hashes are those of what was read."""
    with work.stage("load"):
        code, unhashable = _hash_code_once(config, cache)
        inputs = file_digests(config, in_memory)
        corpus = Corpus.load(config, in_memory, work, cache, dict(inputs))
        if edited := changed(inputs, file_digests(config, in_memory)):
            cache.clear()
            raise InputError(f"The file of {edited} changed while it was being read. Run the command again.")
    if in_memory.meanings is not None:
        inputs["semantics.sha256"] = corpus.source.digests["semantics.sha256"]
    if corpus.stimuli and in_memory.stimuli is not None:
        inputs["stimuli.sha256"] = corpus.stimuli.sheet.digest
    if in_memory.table is not None or not config.split.tables():
        inputs["dataset.sha256"] = corpus.lexicon.sheet.digest
    return corpus, Identity(config.parameters(), inputs, code, unhashable)


def departures(origin: Mapping[str, str], identity: Identity, corpus: Corpus) -> list[str]:
    """Return notes on unhashable code, and on data or code that differ from those of the run given by --from."""
    notes = []
    if origin and (edited := changed(origin, {**corpus.source.digests, **identity.inputs})):
        notes.append(f"The data differ from those of the run that --from repeats, in: {edited}.")
    if identity.unhashable:
        notes.append(
            f"Your code cannot be hashed because of {identity.unhashable}, so this run is never resumed or averaged "
            "with others. Import modules by name, and create locks, open files and connections inside a method."
        )
    elif origin.get(CODE, identity.code) != identity.code:
        notes.append("The run that --from repeats was made by another version of ldl_exp, or of your own code.")
    return notes
