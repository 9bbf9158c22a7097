"""Prints and plots the hysteresis loop of magnetic particles, with PyOpenCL.

pip install pyopencl tqdm matplotlib && ferrocl run -- python particles.py loop.png
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyopencl as cl
from matplotlib.figure import Figure
from tqdm import tqdm

PARTICLES, STEPS, PARTICLE_BYTES, MOMENT_SCALE = 16384, 50, 12, 65536
FIELDS = [(abs(step) - 10) / 10 for step in range(-20, 21)]


def simulate(first: int, count: int) -> Iterator[int]:
    """Yields, for each field, the summed moments of `count` particles from number `first`."""
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, Path(__file__).with_name("particles.cl").read_text()).build()
    prepare, relax = cl.Kernel(program, "prepare"), cl.Kernel(program, "relax")
    host_moments = np.empty(count, np.int32)
    particles = cl.Buffer(context, cl.mem_flags.READ_WRITE, count * PARTICLE_BYTES)
    moments = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, host_moments.nbytes)
    prepare(queue, (count,), None, particles, np.uint32(first))
    for field in FIELDS:
        relax(queue, (count,), None, particles, moments, np.float32(field), np.int32(STEPS))
        cl.enqueue_copy(queue, host_moments, moments)
        yield int(host_moments.sum(dtype=np.int64))


def print_loop(totals: Iterable[int]) -> list[float]:
    """Prints each field with the mean magnetisation, and returns the means."""
    means = [total / MOMENT_SCALE / PARTICLES for total in totals]
    for field, mean in zip(FIELDS, means, strict=True):
        print(f"{field:+.1f} {mean:+.9f}")
    return means


def plot(means: list[float], path: Path) -> None:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    turn = len(FIELDS) // 2
    axes.plot(FIELDS[: turn + 1], means[: turn + 1], "<-", label="falling field")
    axes.plot(FIELDS[turn:], means[turn:], ">-", label="rising field")
    axes.set(title=f"Hysteresis of {PARTICLES} particles", xlabel="field / anisotropy field", ylabel="magnetisation")
    axes.grid()
    axes.legend()
    figure.savefig(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Simulates the hysteresis of magnetic particles.")
    parser.add_argument("picture", type=Path, nargs="?", default="loop.png", help="where the plot goes")
    picture = parser.parse_args().picture
    plot(print_loop(tqdm(simulate(0, PARTICLES), total=len(FIELDS), unit="field")), picture)
