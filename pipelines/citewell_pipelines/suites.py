"""The job that runs a test suite."""

from importlib.metadata import entry_points

from dagster import Failure, OpExecutionContext, job, op, resource

from citewell_core.suites.execution import Answerer, execute_run


@resource(description="The agent loop, which the entry point citewell.suites:answerer names.")
def answerer_resource() -> Answerer:
    """Named and not imported: the loop is the assistant's, which pipelines know nothing of."""
    for entry in entry_points(group="citewell.suites", name="answerer"):
        answerer: Answerer = entry.load()
        return answerer
    raise Failure("The entry point citewell.suites:answerer is missing. Install Citewell again.")


@op(required_resource_keys={"installation", "answerer"})
def ask_questions(context: OpExecutionContext) -> None:
    # Only counts are logged: those who may open Dagster may not read every source.
    def report(done: int, total: int) -> None:
        if done * 20 // total > (done - 1) * 20 // total:
            context.log.info(f"{done} of {total} questions are done.")

    resources = context.resources
    execute_run(resources.installation, context.run.run_id, resources.answerer, report)


@job(
    name="test_suite",
    description="Asks a test suite's questions as the user who started the run in Citewell.",
)
def suite_job() -> None:
    ask_questions()
