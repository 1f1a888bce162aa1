"""Statistics, signals, physics and linear algebra."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .registry import Case, Rng, integers, normal, program


@program()
def k_means(rng: Rng) -> Case:
    """Lloyd's algorithm, until the centres stop moving."""

    def cluster(points: Array) -> Any:
        def assign(centres: Array) -> Array:
            return jnp.linalg.norm(points[:, None] - centres, axis=-1).argmin(axis=-1)

        def step(state: Any) -> Any:
            centres, _, rounds = state
            labels = assign(centres)
            moved = jax.ops.segment_sum(points, labels, 4) / jnp.maximum(jnp.bincount(labels, length=4), 1)[:, None]
            return moved, jnp.abs(moved - centres).max(), rounds + 1

        centres, _, rounds = lax.while_loop(lambda state: state[1] > 1e-3, step, (points[:4], jnp.inf, 0))
        return centres, assign(centres), rounds

    return cluster, (normal(rng, 53, 3) + 3 * normal(rng, 4, 3)[integers(rng, 4, 53)],)


@program()
def n_body(rng: Rng) -> Case:
    """Six leapfrog steps of 19 bodies, with forces as the gradient of the potential."""

    def simulate(positions: Array, velocities: Array, masses: Array) -> Any:
        def potential(positions: Array) -> Array:
            squares = jnp.sum((positions[:, None] - positions) ** 2, axis=-1)
            return -jnp.sum(jnp.tril(jnp.outer(masses, masses) * (squares + 0.1) ** -0.5, k=-1))

        def step(_: Array, state: Any) -> Any:
            positions, velocities = state
            velocities -= 0.01 * jax.grad(potential)(positions) / masses[:, None]
            return positions + 0.01 * velocities, velocities

        positions, velocities = lax.fori_loop(0, 6, step, (positions, velocities))
        return positions, velocities, masses @ jnp.cross(positions, velocities)

    return simulate, (normal(rng, 19, 3), normal(rng, 19, 3), 1 + np.abs(normal(rng, 19)))


@program(tolerance=2e-4)
def rfft_filter(rng: Rng) -> Case:
    """A low-pass filter and a delay through a real FFT of length 90, and a spectrogram in frames of 17."""

    def process(signal: Array) -> Any:
        frequencies = jnp.fft.rfftfreq(90)
        response = (frequencies < 0.21) * jnp.exp(-2j * jnp.pi * frequencies * 2.5)
        filtered = jnp.fft.irfft(jnp.fft.rfft(signal) * response, 90)
        frames = signal[0, jnp.arange(17) + 9 * jnp.arange(8)[:, None]] * jnp.hanning(17)
        spectrum = jnp.fft.fftshift(jnp.fft.fft(frames), axes=-1)
        return filtered, spectrum, jnp.log10(jnp.abs(spectrum) ** 2 + 1)

    return process, (normal(rng, 3, 90),)


@program()
def histogram(rng: Rng) -> Case:
    """A histogram, quantiles, an interpolated distribution and running extremes of data with a NaN in it."""

    def describe(x: Array, labels: Array) -> Any:
        clean = jnp.nan_to_num(x)
        counts, edges = jnp.histogram(clean, bins=12, range=(-3, 3))
        below = jnp.interp(clean[:9], edges[1:], jnp.cumsum(counts) / x.size)
        quantiles = jnp.nanquantile(x, jnp.array([0.1, 0.5, 0.9]))
        unique = jnp.unique(labels, size=8, fill_value=-1, return_counts=True)
        return counts, below, quantiles, jnp.nanvar(x), lax.cummax(clean), unique

    x = normal(rng, 101)
    x[40] = np.nan
    return describe, (x, 3 * integers(rng, 6, 29))


def gaussian_process(rng: Rng) -> Case:
    def posterior(x: Array, y: Array, query: Array) -> Any:
        def kernel(a: Array, b: Array) -> Array:
            return jnp.exp(-0.5 * jnp.sum((a[:, None] - b) ** 2, axis=-1))

        factor = jnp.linalg.cholesky(kernel(x, x) + 0.5 * jnp.eye(len(x)))
        return kernel(query, x) @ jax.scipy.linalg.cho_solve((factor, True), y), jnp.log(jnp.diag(factor)).sum()

    return posterior, (normal(rng, 11, 2), normal(rng, 11), normal(rng, 5, 2))


@program(platform="tpu")
def cholesky_solve(rng: Rng) -> Case:
    """Gaussian-process regression, with StableHLO's own Cholesky factor and triangular solves."""
    return gaussian_process(rng)


@program()
def cholesky_solve_lapack(rng: Rng) -> Case:
    """The same regression as JAX exports it for a CPU, where the factor and the solves are LAPACK calls."""
    return gaussian_process(rng)


@program(tolerance=2e-4)
def option_greeks(rng: Rng) -> Case:
    """Black-Scholes prices with first and second derivatives, and the log densities of three distributions."""

    def price(spot: Array, volatility: Array) -> Array:
        d = (jnp.log(spot) + 0.03 + volatility**2 / 2) / volatility
        return spot * jax.scipy.stats.norm.cdf(d) - jnp.exp(-0.03) * jax.scipy.stats.norm.cdf(d - volatility)

    def report(spot: Array, volatility: Array) -> Any:
        greeks = [jax.vmap(f)(spot, volatility) for f in (price, jax.grad(price), jax.hessian(price))]
        stats = jax.scipy.stats
        densities = stats.gamma.logpdf(spot, 1 + volatility), stats.t.logpdf(spot, 3 + spot), stats.norm.ppf(volatility)
        return greeks, densities, jax.scipy.special.digamma(spot)

    return report, (rng.uniform(0.6, 1.6, 37).astype(np.float32), rng.uniform(0.1, 0.6, 37).astype(np.float32))


@program()
def game_of_life(rng: Rng) -> Case:
    """Five generations on a torus, with the board packed into bits and its population counted from those."""

    def play(board: Array) -> Any:
        def step(board: Array, _: None) -> Any:
            cells = board.astype(jnp.uint8)
            around = sum(jnp.roll(cells, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
            board = (around == 3) | (board & (around == 2))
            return board, lax.population_count(jnp.packbits(board, axis=-1)).sum()

        return lax.scan(step, board, length=5)

    return play, (rng.random((15, 22)) < 0.35,)


@program(x64=True)
def hash_table(rng: Rng) -> Case:
    """64-bit keys are mixed by SplitMix64 and put in buckets, each of which keeps its count and its least key."""

    def insert(keys: Array) -> Any:
        z = keys + np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
        buckets = ((z ^ (z >> 31)) % 13).astype(jnp.int64)
        least = jnp.full(13, np.iinfo(np.uint64).max, jnp.uint64).at[buckets].min(keys)
        return jnp.bincount(buckets, length=13), least, lax.clz(z), jnp.sort(z)

    return insert, (rng.integers(2**64, size=31, dtype=np.uint64),)
