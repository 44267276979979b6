"""Runs exported scripts with a command line, `argv`, and reports what they print."""

import contextlib
import io
import os

from torch import distributed

from jobs import serve


def command(script, job):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            script.main(job["argv"])
        except SystemExit as refusal:
            return {"output": output.getvalue(), "refusal": str(refusal)}
    return {"output": output.getvalue()}


if "RANK" in os.environ:
    # One group serves all the jobs. journey.test.ts launches the script itself.
    distributed.init_process_group("gloo")
    leave = distributed.destroy_process_group
    distributed.init_process_group = lambda _: distributed.barrier()
    distributed.destroy_process_group = distributed.barrier
    serve(command)
    leave()
else:
    serve(command)
