"""`python -m benchmarks [SUITE ...]` measures, and writes each table between its marks in docs/."""

import argparse
import contextlib
import importlib
import os
import re
import tempfile
from pathlib import Path

from benchmarks.harness import ldl

DOCS = Path(__file__).resolve().parent.parent / "docs"
SUITES = (
    "judiling",
    "peer",
    "commands",
    "paper",
    "unseen",
    "natural",
    "scale",
    "width",
    "features",
    "readers",
    "trials",
    "deep",
    "inflection",
    "extremes",
)


def without_targets(text: str) -> str:
    """Our own targets are printed, and stand in no doc: a column, a row or a line that is called so."""
    lines = [line for line in text.splitlines() if not line.lstrip("| ").startswith("Target")]
    if "| Target |" in lines[0]:
        column = lines[0].split("|").index(" Target ")
        lines = ["|".join(cell for place, cell in enumerate(line.split("|")) if place != column) for line in lines]
    return "\n".join(lines)


def publish(name: str, text: str) -> None:
    marks = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    for page in [*DOCS.glob("*.md"), DOCS.parent / "README.md"]:
        old = page.read_text(encoding="utf-8")
        if (new := marks.sub(lambda match: f"{match[1]}{without_targets(text)}\n{match[2]}", old)) != old:
            page.write_text(new, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"default: all of {', '.join(SUITES)}")
    parser.add_argument("--print-only", action="store_true", help="leave docs/ as it is")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {min(unknown)}")
    if "LDL_DATA_DIR" not in os.environ:
        parser.error("set LDL_DATA_DIR to the folder of the real lexicons")
    os.environ["LDL_DATA_DIR"] = str(Path(os.environ["LDL_DATA_DIR"]).resolve())
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    modules = [importlib.import_module(f"benchmarks.{suite}") for suite in options.suites or SUITES]
    for module in modules:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            # Compile the kernels and create the store, as a user's first run does.
            ldl("dataset.lexemes=1", "production=[learn,build,beam,analogy]", "measures=true", "save_model=true")
            for name, text in module.measure():
                print(f"\n## {name}\n{text}", flush=True)
                if not options.print_only:
                    publish(name, text)


if __name__ == "__main__":
    main()
