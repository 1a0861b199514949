"""`python -m elmtutor` is the `elmtutor` command."""

from elmtutor.lab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
