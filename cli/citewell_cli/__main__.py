"""Lets `python -m citewell_cli` stand for `citewell`."""

from citewell_cli.main import main

if __name__ == "__main__":
    main()
