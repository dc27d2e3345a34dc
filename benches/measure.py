"""The time and memory that a process or a Python statement takes."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

# Each figure is the best of the runs that fit in this many seconds.
BUDGET = 1.0

# A first run may have to fetch its files from the disk, so it is repeated unless it took this long.
LONG = 10.0

TIMER = """
import sys, timeit
timer = timeit.Timer(sys.argv[2], sys.argv[1])
times = timer.repeat(1, 1)
if times[0] < {long}:
    times += timer.repeat(1, 1)
if times[-1] < {budget}:
    times += timer.repeat(int({budget} / times[-1]), 1)
print(min(times))
"""


@dataclass
class Cost:
    seconds: float
    megabytes: float | None = None

    def __str__(self) -> str:
        scale, unit = (1, "s") if self.seconds >= 0.9995 else (1e3, "ms") if self.seconds >= 0.9995e-3 else (1e6, "µs")
        return f"{self.seconds * scale:.3g} {unit}" + (f", {self.megabytes:,.0f} MB" if self.megabytes else "")


def offline(command: tuple[str, ...]) -> tuple[str, ...]:
    return ("unshare", "-n", *command)


@functools.cache
def of_process(command: tuple[str, ...], fresh: tuple[str, ...], statuses: tuple[int, ...]) -> Cost:
    """Memory is left out where it is so small that this script's own would be taken for it."""
    costs: list[Cost] = []
    while sum(cost.seconds for cost in costs) < (BUDGET if len(costs) > 1 else LONG):
        for folder in fresh:
            shutil.rmtree(folder, ignore_errors=True)
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss / 1024
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in statuses:
                errors.seek(0)
                sys.exit(f"{command} ended with {process.returncode}: {errors.read().decode()}")
        costs.append(Cost(seconds, megabytes if megabytes > 20 else None))
    return min(costs, key=lambda cost: cost.seconds)


def as_printed(command: tuple[str, ...], each: int) -> Cost:
    return Cost(float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout) / each)


def of_python(setup: str, statement: str, each: int) -> Cost:
    return as_printed(offline((sys.executable, "-c", TIMER.format(budget=BUDGET, long=LONG), setup, statement)), each)
