"""Bake a level in shards on a Dask cluster or on this machine, and join them.

Every worker needs the wayworld command, and the level and the output folder at the same paths.
Options that are not listed here, such as --lattice hex, are passed on to `wayworld bake`.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from distributed import Client


class BakeError(Exception):
    """The command could not be started, or has refused its input."""


def run_wayworld(command: Sequence[str], folder: str) -> dict[str, Any]:
    """Run the command in a folder, and give its JSON report."""
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise BakeError(f"cannot run {command[0]} in {folder}: {error.strerror}") from None
    if done.returncode != 0:
        cause = done.stderr.decode(errors="replace").strip().removeprefix("error: ")
        raise BakeError(cause or f"{command[0]} ended with status {done.returncode}")
    report: dict[str, Any] = json.loads(done.stdout)
    return report


@contextmanager
def open_executor(scheduler: str | None, workers: int) -> Iterator[Executor]:
    """Give what runs the tasks: the cluster at an address, or else this machine.

    Dask's own local cluster listens on ports through which any user of the machine could run code.
    A task only waits for a `wayworld` process, so threads do the same job with no port.
    """
    if scheduler is None:
        with ThreadPoolExecutor(workers) as executor:
            yield executor
    else:
        with Client(scheduler) as client, client.get_executor(pure=False) as executor:
            yield executor


def bake(
    executor: Executor, options: argparse.Namespace, bake_flags: Sequence[str]
) -> dict[str, Any]:
    """Run each shard as a task and then the join, and give the world's description."""
    folder, count = str(Path.cwd()), options.shards
    command = [options.wayworld, "bake", "--json", f"--output={options.output}"]
    shard = [*command, f"--threads={options.threads}", *bake_flags]
    shards = [[*shard, f"--shard={index}/{count}", "--", options.level] for index in range(count)]
    # A shard that runs twice writes the same files, so Dask may run a lost worker's again.
    reports = list(executor.map(run_wayworld, shards, [folder] * count))
    join = executor.submit(run_wayworld, [*command, f"--join={count}"], folder)
    totals = {key: sum(report[key] for report in reports) for key in ("baked", "reused")}
    return {**join.result(), **totals}


def positive(text: str) -> int:
    """Read a count of at least 1."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def main() -> int:
    """Print the world's description as JSON, or an error with exit code 2."""
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("level", help="a level file or generated:SIZE[:SEED]; give it first")
    add("-o", "--output", required=True, metavar="DIR", help="the folder to write the world to")
    add("--scheduler", metavar="ADDRESS", help="a running scheduler (default: this machine)")
    add("--workers", type=positive, default=2, help="shards at once on this machine (default: 2)")
    add("--shards", type=positive, default=8, help="tasks to split the bake into (default: 8)")
    add("--threads", type=positive, default=1, help="for each shard (default: 1)")
    add("--wayworld", default="wayworld", metavar="PATH", help="the command on the workers")
    options, bake_flags = parser.parse_known_args()
    try:
        with open_executor(options.scheduler, options.workers) as executor:
            report = bake(executor, options, bake_flags)
    except (BakeError, OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(json.dumps(report))
    return 0


if __name__ == "__main__":
    sys.exit(main())
