"""Set when the process has been told to stop, so that long jobs hand their work back."""

import threading

stopping = threading.Event()
