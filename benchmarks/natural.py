"""Comprehension, learn and build on natural lexicons, which have about as many cues as words."""

from benchmarks.harness import Tables, data, ldl, table

LANGUAGES = ("ang", "ara", "got", "heb", "hun", "kor", "tur", "vep")


def sigmorphon(language: str) -> tuple[str, ...]:
    """The settings that learn a language's large training file, and hold out its test file."""
    files = data(f"sigmorphon2022/{language}")
    return "dataset=unimorph", "split=files", f"split.train={files}_large.train", f"split.heldout={files}.gold"


def measure() -> Tables:
    rows = []
    for language in LANGUAGES:
        run = ldl(*sigmorphon(language), "evaluate=[heldout]")
        metrics = run.metrics
        accuracies = (f"{100 * metrics[f'heldout/{task}']:.1f}" for task in ("comprehension", "learn", "build"))
        cost = f"{run.seconds:.0f} s, {run.gib:.1f} GiB"
        rows.append([language, f"{metrics['cues']:,}", *accuracies, run.inexact_searches, cost, "30 s, 3 GiB"])
    header = ["", "Cues", "Comprehension", "learn", "build", "Inexact searches", "Whole process", "Target"]
    yield "natural", table(header, rows)
