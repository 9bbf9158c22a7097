#!/usr/bin/env python3
"""Derives the maths library's polynomials and split constants, and writes coefficients.cl.

Each polynomial minimises its worst weighted error, by Remez's exchange. Coefficients are rounded one at a time from
the lowest up, and the rest are fitted again to make up for each rounding. Needs mpmath.
"""

import argparse
import struct
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import mpmath as mp  # type: ignore[import-untyped]

Real: TypeAlias = Any
Curve: TypeAlias = Callable[[Real], Real]

OUTPUT = Path(__file__).resolve().parent.parent / "src/library/cl/maths/coefficients.cl"
GRID_POINTS = 400
EXCHANGES = 20
REWEIGHTINGS = 8

mp.mp.prec = 200


@dataclass(frozen=True)
class Format:
    """A floating-point type of OpenCL C."""

    name: str
    precision: int
    exponent_bits: int
    suffix: str

    def pick(self, for_float: Real, for_double: Real) -> Real:
        return for_float if self.name == "float" else for_double

    def round(self, value: Real) -> Real:
        code = self.pick("f", "d")
        return mp.mpf(struct.unpack(code, struct.pack(code, float(value)))[0])

    def literal(self, value: Real) -> str:
        significand, exponent = float(self.round(value)).hex().split("p")
        return f"{significand.rstrip('0').rstrip('.')}p{int(exponent)}{self.suffix}"


FLOAT = Format("float", 24, 8, "f")
DOUBLE = Format("double", 53, 11, "")


@dataclass(frozen=True)
class Fit:
    """A polynomial to find: `terms` coefficients, of which the first are `fixed`."""

    name: str
    meaning: str
    target: Curve
    interval: tuple[Real, Real]
    terms: int
    # What an error of 1 in the polynomial does to the result, relatively. By default the polynomial is the result.
    weight: Curve | None = None
    fixed: Sequence[Real] = ()


def grid(interval: tuple[Real, Real]) -> list[Real]:
    """Points that crowd towards the ends as the errors' peaks do, and miss the ends and the middle."""
    low, high = map(mp.mpf, interval)
    angles = (mp.pi * (index + mp.mpf(0.5)) / GRID_POINTS for index in range(GRID_POINTS))
    return [(low + high) / 2 - (high - low) / 2 * mp.cos(angle) for angle in angles]


def alternating_peaks(errors: Sequence[Real], count: int) -> list[int]:
    """The places of `count` large errors that alternate in sign."""
    peaks: list[int] = []
    for index, error in enumerate(errors):
        if not peaks or (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(index)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = index
    while len(peaks) > count:
        sizes = [abs(errors[peak]) for peak in peaks]
        least = sizes.index(min(sizes))
        if len(peaks) == count + 1 or least in (0, len(peaks) - 1):
            del peaks[0 if sizes[0] < sizes[-1] else -1]
        else:
            # An inner peak takes its smaller neighbour along, to keep the signs alternating.
            first = least - 1 if sizes[least - 1] < sizes[least + 1] else least
            del peaks[first : first + 2]
    return peaks


def minimax(rows: Sequence[Sequence[Real]], values: Sequence[Real], signs: Sequence[int]) -> tuple[list[Real], Real]:
    """The combination of the columns that is nearest to `values` at its worst, and that distance.

    `signs` undoes a change of sign that all the columns share, without which the errors would not alternate.
    """
    count = len(rows[0]) + 1
    reference = [(2 * index + 1) * len(rows) // (2 * count) for index in range(count)]
    best: tuple[list[Real], Real] = ([], mp.inf)
    for _ in range(EXCHANGES):
        system = mp.matrix([[*rows[place], signs[place] * (-1) ** turn] for turn, place in enumerate(reference)])
        *solution, level = mp.lu_solve(system, [values[place] for place in reference])
        errors = [sign * (mp.fdot(row, solution) - value) for row, value, sign in zip(rows, values, signs, strict=True)]
        worst = max(map(abs, errors))
        best = min(best, (solution, worst), key=lambda found: found[1])
        reference = alternating_peaks(errors, count)
        if len(reference) < count or worst < 1.01 * abs(level):
            break
    return best


def solve(fit: Fit, kind: Format) -> tuple[list[Real], Real]:
    """The rounded coefficients and their worst weighted error."""
    points = grid(fit.interval)
    targets = [fit.target(x) for x in points]
    weights = [abs(fit.weight(x) if fit.weight else 1 / y) for x, y in zip(points, targets, strict=True)]
    columns = [[weight * x**power for power in range(fit.terms)] for x, weight in zip(points, weights, strict=True)]
    left = [weight * y for weight, y in zip(weights, targets, strict=True)]
    coefficients: list[Real] = []
    for power in range(fit.terms):
        if power < len(fit.fixed):
            exact = fit.fixed[power]
        else:
            exact = minimax([row[power:] for row in columns], left, [mp.sign(x) ** power for x in points])[0][0]
        coefficients.append(kind.round(exact))
        left = [value - coefficients[-1] * row[power] for value, row in zip(left, columns, strict=True)]
    return coefficients, max(map(abs, left))


def solve_ratio(
    target: Curve, interval: tuple[Real, Real], above: int, below: int
) -> tuple[list[Real], list[Real], Real]:
    """A numerator and a denominator of so many terms, the latter starting with 1, and their worst relative error."""
    points = grid(interval)
    targets = [target(x) for x in points]
    denominator = [mp.mpf(1)]
    for _ in range(REWEIGHTINGS):
        # The error of p - y q, over the last round's y q, tends to the relative error of p / q.
        weights = [1 / (y * mp.polyval(denominator[::-1], x)) for x, y in zip(points, targets, strict=True)]
        rows = [
            [weight * x**power for power in range(above)] + [-weight * y * x**power for power in range(1, below)]
            for x, y, weight in zip(points, targets, weights, strict=True)
        ]
        solution, error = minimax(rows, [w * y for w, y in zip(weights, targets, strict=True)], [1] * len(points))
        denominator = [mp.mpf(1), *solution[above:]]
    return solution[:above], denominator, error


def of_root(curve: Curve) -> Curve:
    """An even function, as one of its argument's square."""
    return lambda z: curve(mp.sqrt(z))


def odd_tail(name: str, meaning: str, curve: Curve, limit: Real, terms: int, slope: int = 1) -> Fit:
    """The polynomial p in: curve(x) = slope x + x^3 p(x^2)."""
    target = of_root(lambda x: (curve(x) - slope * x) / x**3)
    return Fit(name, meaning, target, (0, limit**2), terms, of_root(lambda x: x**3 / curve(x)))


def twice_atanh(s: Real) -> Real:
    return 2 * mp.atanh(s)


# The reductions overshoot a little, since they round their quotients.
HALF_LN2 = mp.ln2 / 2 * 1.001
EIGHTH_TURN = mp.pi / 4 * 1.01
LOG_INTERVAL = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
ATANH_LIMIT = 3 - mp.sqrt(8)
ERF_SATURATES = 3.92
STIRLING_FROM = 20


def erfc_vanishes(kind: Format) -> Real:
    return kind.pick(10.125, 27.25)


def erfc_factor(t: Real) -> Real:
    a = 3 * (1 + t) / (1 - t)
    return mp.erfc(a) * mp.exp(a * a) * (a + 3)


def shared_fits(kind: Format) -> Iterator[Fit]:
    pick = kind.pick
    reduced, decimal = (-HALF_LN2, HALF_LN2), (-HALF_LN2 / mp.ln10, HALF_LN2 / mp.ln10)
    yield Fit("EXP_SERIES", "e^r", mp.exp, reduced, pick(6, 12), fixed=[1])
    yield Fit("EXP2_SERIES", "2^r", lambda r: 2**r, (-0.5, 0.5), pick(6, 12), fixed=[1])
    yield Fit("EXP10_SERIES", "10^r", lambda r: 10**r, decimal, pick(7, 12), fixed=[1])
    yield Fit(
        "EXPM1_TAIL",
        "(e^r - 1 - r) / r^2",
        lambda r: (mp.expm1(r) - r) / r**2,
        reduced,
        pick(5, 11),
        lambda r: r**2 / mp.expm1(r),
    )
    cosh_tail = of_root(lambda r: (mp.cosh(r) - 1) / r**2)
    yield Fit("COSH_TAIL", "(cosh r - 1) / r^2, in r^2", cosh_tail, (0, HALF_LN2**2), pick(3, 5), lambda z: z)
    yield odd_tail("SINH_TAIL", "(sinh r - r) / r^3, in r^2", mp.sinh, HALF_LN2, pick(2, 5))
    yield odd_tail("ATANH_TAIL", "(2 atanh s - 2 s) / s^3, in s^2", twice_atanh, ATANH_LIMIT, pick(3, 7), slope=2)
    eighth = (0, EIGHTH_TURN**2)
    yield Fit("SIN_SERIES", "sin r / r, in r^2", of_root(mp.sinc), eighth, pick(4, 7), fixed=[1])
    yield Fit("COS_SERIES", "cos r, in r^2", of_root(mp.cos), eighth, pick(4, 8), fixed=[1])
    sinpi = of_root(lambda r: mp.sinpi(r) / r)
    yield Fit("SINPI_SERIES", "sin(pi r) / r, in r^2", sinpi, (0, 0.25), pick(5, 9))
    (pi_high,) = pieces(mp.pi, [kind.precision])
    tanpi_rest = of_root(lambda r: mp.tan(mp.pi * r) / r - pi_high)
    meaning = "tan(pi r) / r - 2 HALF_PI_HIGH, in r^2"
    yield Fit("TANPI_REST", meaning, tanpi_rest, (0, 1 / 16), pick(8, 15), lambda _: 1 / mp.pi, fixed=[mp.pi - pi_high])
    yield odd_tail("ASIN_TAIL", "(asin s - s) / s^3, in s^2", mp.asin, 0.5, pick(5, 12))
    yield odd_tail("ATAN_TAIL", "(atan t - t) / t^3, in t^2", mp.atan, 1, pick(8, 20))
    last = (erfc_vanishes(kind) - 3) / (erfc_vanishes(kind) + 3)
    yield Fit("ERFC_FACTOR", "(a + 3) e^(a^2) erfc a, in (a - 3) / (a + 3)", erfc_factor, (-1, last), pick(9, 22))


def float_fits() -> Iterator[Fit]:
    yield Fit(
        "LOG_TAIL",
        "(ln(1 + f) - f) / f^2",
        lambda f: (mp.log1p(f) - f) / f**2,
        LOG_INTERVAL,
        8,
        lambda f: f**2 / mp.log1p(f),
    )
    yield Fit("NATIVE_EXP2_SERIES", "2^r from 0 to 1", lambda r: 2**r, (0, 1), 6, fixed=[1])
    yield Fit("NATIVE_LOG2_SERIES", "log2(1 + f) / f", lambda f: mp.log(1 + f, 2) / f, LOG_INTERVAL, 7)
    sine, cosine = of_root(lambda t: mp.sinpi(2 * t) / t), of_root(lambda t: mp.cospi(2 * t))
    yield Fit("NATIVE_SIN_SERIES", "sin(2 pi t) / t, in t^2, absolutely", sine, (0, 0.25), 6, mp.sqrt)
    yield Fit("NATIVE_COS_SERIES", "cos(2 pi t), in t^2, absolutely", cosine, (0, 0.25), 6, lambda _: 1, fixed=[1])


def stirling_series(inverse: Real) -> Real:
    a = 1 / inverse
    return a * (mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2)


def double_fits() -> Iterator[Fit]:
    yield Fit(
        "ATANH_FAR_TAIL",
        "(2 atanh s - 2 s - 2/3 s^3) / s^5, in s^2",
        of_root(lambda s: (twice_atanh(s) - 2 * s - 2 * s**3 / 3) / s**5),
        (0, ATANH_LIMIT**2),
        8,
        lambda z: z * z / 2,
    )
    yield Fit("ERF_SERIES", "erf x / x, in x^2", of_root(lambda x: mp.erf(x) / x), (0, 1), 12)
    inverse_gamma = "(1 / gamma(1 + f) - 1) / f"
    yield Fit("INVERSE_GAMMA_TAIL", inverse_gamma, lambda f: (mp.rgamma(1 + f) - 1) / f, (-0.5, 0.5), 16)
    yield Fit("LOG_GAMMA_NEAR_TWO", "ln gamma(2 + f) / f", lambda f: mp.loggamma(2 + f) / f, (-0.5, 0.5), 18)
    meaning = "a (ln gamma a - (a - 1/2) ln a + a - ln(2 pi) / 2), in 1 / a^2"
    yield Fit("STIRLING_SERIES", meaning, of_root(stirling_series), (0, mp.mpf(STIRLING_FROM) ** -2), 4, mp.sqrt)


def pieces(value: Real, bits: Sequence[int]) -> list[Real]:
    """Splits a positive number into positive parts of so many bits each."""
    parts = []
    for count in bits:
        unit = mp.ldexp(1, mp.frexp(value)[1] - count)
        parts.append(mp.floor(value / unit) * unit)
        value -= parts[-1]
    return parts


def define(name: str, literals: Sequence[str]) -> str:
    return " \\\n".join(textwrap.wrap(f"#define {name} {', '.join(literals)}", 118, subsequent_indent="    "))


def described(name: str, meaning: str, coefficients: Sequence[Real], error: Real, kind: Format) -> str:
    literals = [kind.literal(coefficient) for coefficient in coefficients]
    return f"// {meaning}. Error 2^{float(mp.log(error, 2)):.1f}.\n{define(name, literals)}"


def shared_constants(kind: Format) -> Iterator[str]:
    yield "// A high part's product with any exponent is exact."
    for name, value in [("LN2", mp.ln2), ("LOG10_2", mp.log10(2))]:
        (high,) = pieces(value, [kind.precision - kind.exponent_bits])
        yield define(f"{name}_HIGH", [kind.literal(high)])
        yield define(f"{name}_LOW", [kind.literal(value - high)])
    yield "// The parts are all positive, so that reducing -0 leaves -0."
    for name, part in zip(["HIGH", "MIDDLE", "LOW"], pieces(mp.pi / 2, [kind.precision] * 3), strict=True):
        yield define(f"HALF_PI_{name}", [kind.literal(part)])
    yield define("ERFC_VANISHES", [kind.literal(erfc_vanishes(kind))])


def float_constants() -> Iterator[str]:
    above, below, error = solve_ratio(of_root(lambda x: mp.erf(x) / x), (0, ERF_SATURATES**2), 6, 6)
    yield described("ERF_NUMERATOR", "erf x / x as a ratio, in x^2", above, error, FLOAT)
    yield define("ERF_DENOMINATOR", [FLOAT.literal(coefficient) for coefficient in below])
    yield define("ERF_SATURATES", [FLOAT.literal(ERF_SATURATES)])
    with mp.workprec(400):
        yield define("TWO_OVER_PI_PIECES", [DOUBLE.literal(piece) for piece in pieces(2 / mp.pi, [24] * 8)])


def double_constants() -> Iterator[str]:
    yield define("TWO_THIRDS_LOW", [DOUBLE.literal(mp.mpf(2) / 3 - 2 / 3)])
    yield define("STIRLING_FROM", [DOUBLE.literal(STIRLING_FROM)])
    yield define("STIRLING_CONSTANT", [DOUBLE.literal((mp.log(2 * mp.pi) - 1) / 2)])
    yield "// The first word is before the point."
    with mp.workprec(1400):
        words = [int(mp.ldexp(2 / mp.pi, 64 * index)) % 2**64 for index in range(20)]
    yield define("TWO_OVER_PI_WORDS", [f"{word:#018x}" for word in words])


def lines() -> Iterator[str]:
    yield "// Written by tools/coefficients.py. Polynomials start with their constant terms."
    for kind, fits, constants in [(FLOAT, float_fits, float_constants), (DOUBLE, double_fits, double_constants)]:
        yield f"\n#pragma types {kind.name}"
        for fit in [*shared_fits(kind), *fits()]:
            yield described(fit.name, fit.meaning, *solve(fit, kind), kind)
        yield from shared_constants(kind)
        yield from constants()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the file is out of date")
    check = parser.parse_args().check
    text = "\n".join(lines()) + "\n"
    if not check:
        OUTPUT.write_text(text)
    elif OUTPUT.read_text() != text:
        sys.exit(f"{OUTPUT} is out of date: run {sys.argv[0]}")


if __name__ == "__main__":
    main()
