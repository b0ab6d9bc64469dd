"""Run one job: `python -m nullsig._snakemake RESULTS STEP [ARGUMENT ...]`."""

import gc
import logging
import os
import sys
import threading
import time
from pathlib import Path

from nullsig._files import write_text
from nullsig._package import library_hash
from nullsig._snakemake.jobs import Job
from nullsig._snakemake.manifest import on_a_cluster, on_this_machine
from nullsig._snakemake.plan import Plan, run_token
from nullsig.errors import NullsigError, explain_error

SECONDS_BETWEEN_LOOKS = 0.5


def run_job(out: str, step: str, *arguments: str) -> None:
    plan = Plan.load(Path(out))
    if not plan or plan.token != run_token() or not plan.is_current():
        sys.exit(f"A later run has taken over {out}.")
    if plan.software["nullsig"] != library_hash():
        raise NullsigError("nullsig changed during the run. Run the same command again.")
    threading.Thread(target=_end_with_the_run, args=[plan], daemon=True).start()
    job = Job(plan, "-".join([step, *arguments]))
    if step == "plan_jobs":
        where, slots = arguments
        job.plan_jobs((on_a_cluster if where == "cluster" else on_this_machine)(int(slots)))
    else:
        getattr(job, step)(*arguments)
    # Snakemake takes an input with the same content as before for unchanged.
    write_text(plan.folder / "done" / job.label, f"{time.time()}\n")


def _end_with_the_run(plan: Plan) -> None:
    while plan.is_current():
        time.sleep(SECONDS_BETWEEN_LOOKS)
    os._exit(1)


if __name__ == "__main__":
    # Imports make many objects and no garbage. Collecting often is a tenth of a short job.
    gc.set_threshold(100_000)
    # The standard output reaches the user, and the standard error goes to the job's log.
    logging.getLogger("nullsig").addHandler(logging.StreamHandler(sys.stdout))
    logging.getLogger("nullsig").setLevel(logging.INFO)
    try:
        run_job(*sys.argv[1:])
    except (NullsigError, OSError) as error:
        print(f"Error: {explain_error(error, sys.argv[1])}")
        sys.exit(1)
    gc.freeze()
