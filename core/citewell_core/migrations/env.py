"""Alembic's entry point. The connection comes from `alembic_config`."""

from alembic import context

from citewell_core.migrations import all_tables

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=all_tables(),
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
