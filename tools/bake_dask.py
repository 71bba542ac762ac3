"""Bake a level in shards on a Dask cluster, and join them.

Every worker needs the wayworld command, and the level and the output folder at the same paths.
Options that are not listed here, such as --lattice hex, are passed on to `wayworld bake`.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from logging import ERROR
from pathlib import Path

import dask.config
from distributed import Client, Nanny, Scheduler, SpecCluster

LOOPBACK = "127.0.0.1"


class BakeError(Exception):
    """The command could not be started, or has refused its input."""


def run_wayworld(command: Sequence[str], folder: str) -> dict[str, object]:
    """Run the command in a folder, and give its JSON report."""
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise BakeError(f"cannot run {command[0]} in {folder}: {error.strerror}") from None
    if done.returncode != 0:
        cause = done.stderr.decode(errors="replace").strip().removeprefix("error: ")
        raise BakeError(cause or f"{command[0]} ended with status {done.returncode}")
    report: dict[str, object] = json.loads(done.stdout)
    return report


@contextmanager
def local_cluster(workers: int) -> Iterator[str]:
    """Start worker processes that only this machine can reach, and give the scheduler's address.

    The scheduler and each worker open an HTTP port even without a dashboard, so those are bound
    to the loopback address too, and left without routes.
    """
    private = {"host": LOOPBACK, "dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    scheduler = {"cls": Scheduler, "options": {**private, "port": 0}}
    worker = {"cls": Nanny, "options": {**private, "nthreads": 1, "silence_logs": ERROR}}
    no_routes: dict[str, list[str]] = {
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
    }
    with (
        dask.config.set(no_routes),
        SpecCluster(
            dict.fromkeys(range(workers), worker), scheduler, silence_logs=ERROR
        ) as cluster,
    ):
        yield cluster.scheduler_address


def bake(address: str, options: argparse.Namespace, bake_flags: Sequence[str]) -> dict[str, object]:
    """Run each shard as a task and then the join, and give the world's description."""
    folder, count = str(Path.cwd()), options.shards
    command = [options.wayworld, "bake", "--json", f"--output={options.output}"]
    shard = [*command, f"--threads={options.threads}", *bake_flags]
    shards = [[*shard, f"--shard={index}/{count}", "--", options.level] for index in range(count)]
    with Client(address) as client:
        # A shard that runs twice writes the same files, so a lost worker's are just run again.
        reports = client.gather(client.map(run_wayworld, shards, folder=folder, pure=False))
        join = client.submit(run_wayworld, [*command, f"--join={count}"], folder, pure=False)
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
    add("--scheduler", metavar="ADDRESS", help="a running scheduler (default: a local cluster)")
    add("--workers", type=positive, default=2, help="of the local cluster (default: 2)")
    add("--shards", type=positive, default=8, help="tasks to split the bake into (default: 8)")
    add("--threads", type=positive, default=1, help="for each shard (default: 1)")
    add("--wayworld", default="wayworld", metavar="PATH", help="the command on the workers")
    options, bake_flags = parser.parse_known_args()
    try:
        if options.scheduler:
            report = bake(options.scheduler, options, bake_flags)
        else:
            with local_cluster(options.workers) as address:
                report = bake(address, options, bake_flags)
    except (BakeError, OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(json.dumps(report))
    return 0


if __name__ == "__main__":
    sys.exit(main())
