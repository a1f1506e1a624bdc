"""`ldl-exp ui`."""

import webbrowser
from contextlib import suppress
from urllib.parse import urlsplit

from ldl_exp.cli.arguments import Parser
from ldl_exp.tracking.location import is_server, tracking_uri
from ldl_exp.tracking.server import serving


def main(arguments: list[str]) -> int:
    parser = Parser("ldl-exp ui", description="Open the MLflow UI on the runs of this folder, for this machine only.")
    parser.add_argument("--port", type=int, help="default: the first free one from 5000")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    options = parser.parse_args(arguments)
    if is_server(tracking_uri()):
        remote = urlsplit(tracking_uri())
        print(f"Runs go to a server with its own UI: {remote.scheme}://{remote.netloc.rpartition('@')[2]}{remote.path}")
        return 0
    with suppress(KeyboardInterrupt), serving(options.port) as (address, server):
        print(f"MLflow is at {address} (Ctrl-C stops it)", flush=True)
        if not options.no_browser:
            webbrowser.open(address)
        return server.wait()
    return 0
