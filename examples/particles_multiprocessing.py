"""The hysteresis loop, with the particles shared between a process and its children.

ferrocl run -- python particles_multiprocessing.py fork
"""

import argparse
import multiprocessing

from particles import PARTICLES, print_loop, simulate

SHARES = 4


def simulate_share(share: int) -> list[int]:
    return list(simulate(share * PARTICLES // SHARES, PARTICLES // SHARES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Simulates magnetic particles in several processes.")
    parser.add_argument("method", choices=multiprocessing.get_all_start_methods(), help="how to start them")
    method = parser.parse_args().method
    # The parent goes first, so forked children inherit a driver that is already in use.
    shares = [simulate_share(0)]
    with multiprocessing.get_context(method).Pool(2) as pool:
        shares += pool.map(simulate_share, range(1, SHARES))
    print_loop(map(sum, zip(*shares, strict=True)))
