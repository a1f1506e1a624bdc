"""`ldl-exp sync`."""

from pathlib import Path

from ldl_exp.cli.arguments import Parser
from ldl_exp.errors import InputError
from ldl_exp.tracking.reporting import warn_of_skipped
from ldl_exp.tracking.saved import all_records, records_below
from ldl_exp.tracking.sync import log_missing
from ldl_exp.tracking.tracker import required_store


def main(arguments: list[str]) -> int:
    parser = Parser("ldl-exp sync", description="Log the runs on disk that the MLflow store lacks.")
    parser.add_argument("folders", nargs="*", type=Path, help="where to look; default: all runs started from here")
    parser.add_argument("--experiment", metavar="NAME", help="log to it; default: each run's tracking.experiment")
    options = parser.parse_args(arguments)
    for directory in options.folders:
        if not directory.is_dir():
            parser.error(f"there is no folder {directory}")
    skipped: list[Path] = []

    def on_error(path: Path, cause: str) -> None:
        skipped.append(path)
        warn_of_skipped(path, cause)

    saved = records_below(options.folders, on_error) if options.folders else all_records(on_error=on_error)
    for _, record in saved:
        record.experiment = options.experiment or record.experiment
    with required_store(create=bool(saved)) as store:
        logged = log_missing(store, saved, on_error)
    print(f"Logged {len(logged)} runs.")
    if skipped:
        raise InputError(f"Skipped {len(skipped)} records. Fix the causes above, and run ldl-exp sync again.")
    return 0
