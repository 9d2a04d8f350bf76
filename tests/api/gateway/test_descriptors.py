import os

from api.gateway.sending import drop_stalled_connections


def test_looking_for_the_listening_socket_keeps_no_other_file_open():
    reading_end, writing_end = os.pipe()
    os.set_blocking(reading_end, False)
    with os.fdopen(reading_end, "rb", buffering=0) as pipe:
        drop_stalled_connections.__wrapped__()
        os.close(writing_end)
        assert pipe.read() == b"", "a duplicate of the writing end is still open"
