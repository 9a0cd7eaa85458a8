"""A module per command, each with a Typer `app`.

Commands import the rest of Citewell inside their functions, so that `--help` stays instant.
"""
