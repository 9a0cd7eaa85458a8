"""Runs `citewell token` again and again, killing it one write later each time, until it ends.

Like any command, it first upgrades the data folder. The last line printed is the number of kills.
"""

import itertools
import os
import signal
import sys

import alembic.command  # noqa: F401  Imported once here, and not again in each child.
from sqlalchemy import Engine, event

from citewell_cli.main import create_app
from citewell_core.migrations import all_tables

READS = ("SELECT", "PRAGMA", "SHOW")


def run_and_die_after(app, writes):
    count = itertools.count(1)

    @event.listens_for(Engine, "after_cursor_execute")
    def count_write(_connection, _cursor, statement, *_):
        if not statement.lstrip().upper().startswith(READS) and next(count) == writes:
            os.kill(os.getpid(), signal.SIGKILL)

    app(["token"])


def main():
    app = create_app()
    all_tables()
    for kills in itertools.count():
        if (child := os.fork()) == 0:
            run_and_die_after(app, kills + 1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code != -signal.SIGKILL:
            print(kills)
            sys.exit(code)


if __name__ == "__main__":
    main()
