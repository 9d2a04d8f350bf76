"""Tells long jobs that the process is stopping, and stops a process whose parent has died."""

import os
import signal
import threading
import time

ORPHAN_GRACE_SECONDS = 3  # An orphan has this long to stop by itself.
PARENT_CHECK_SECONDS = 0.5

# This is set when the process has been told to stop, so that long jobs hand their work back.
stopping = threading.Event()


def end_with_parent(parent: int) -> None:
    """Ends this process when its parent dies. An orphan would hold its port, or work on with nobody to stop it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(PARENT_CHECK_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(ORPHAN_GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, name="orphan", daemon=True).start()
