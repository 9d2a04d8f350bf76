"""How a process comes to stop."""

import os
import signal
import threading
import time

GRACE = 3  # seconds

stopping = threading.Event()  # set when the process has been told to stop, so that long jobs hand their work back


def end_with_parent(parent: int) -> None:
    """An orphan would hold its port, or go on working with nobody to stop it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE)
        os._exit(1)

    threading.Thread(target=watch, name="orphan", daemon=True).start()
