"""`lpc voice` for `ray job submit`, with the same arguments."""

from lpc.cli import main

if __name__ == "__main__":
    raise SystemExit(main("voice"))
