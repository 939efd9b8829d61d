"""On PYTHONPATH, stops every Python process from reaching past this machine, and logs any try."""

import os
import sys


def refuse_outside(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "localhost", "::1") and not str(host).startswith("127."):
        with open(os.environ["GUARD_LOG"], "a") as log:
            log.write(f"{event} {host} {sys.argv[0]}\n")
        raise OSError("blocked by the test's guard")


sys.addaudithook(refuse_outside)
