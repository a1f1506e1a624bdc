"""Telling whether the process behind a run that looks alive still exists."""

import os
import socket
import threading
import time

import psutil

ACTING_FOR = "LDL_ACTING_FOR"  # set for a process that logs another one's run


def this_process() -> str:
    if other := os.environ.get(ACTING_FOR):
        return other
    process = psutil.Process()
    return f"{process.pid} {process.create_time()} {socket.gethostname()}"


def is_local(owner: str | None) -> bool:
    return owner is not None and owner.split(" ", 2)[-1] == socket.gethostname()


def is_gone(owner: str | None) -> bool:
    """True only if that is certain, which it never is of another machine's process."""
    if not owner or not is_local(owner):
        return False
    try:
        pid, born, _ = owner.split(" ", 2)
        process = psutil.Process(int(pid))
        return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - float(born)) > 2
    except psutil.NoSuchProcess:
        return True
    except ValueError, psutil.AccessDenied:  # a malformed `owner`, or another user's process
        return False


def end_with(leader: str) -> None:
    """Make this worker end soon after its `leader` does. A leader that was killed outright cannot tell it to."""

    def watch() -> None:
        while not is_gone(leader):
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
