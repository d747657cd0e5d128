"""How often the A/B test finds an effect among simulated readers: python benchmarks/experiment.py"""

import numpy as np

from explain.experiment import assign, randomisation_test

RUNS, DAYS = 1000, 14


def many_readers(rng: np.random.Generator, effect: float) -> float:
    """Forty readers of very different appetites, stratified by the fortnight before."""
    appetite = rng.lognormal(1.5, 0.8, 40)
    groups, strata = assign(rng.poisson(appetite * DAYS), seed=rng.integers(2**32))
    reads = rng.poisson(appetite * DAYS * (1 + effect * groups))
    return randomisation_test(reads / DAYS, groups, strata).p_value


def one_reader(rng: np.random.Generator, effect: float) -> float:
    """Four weeks of one reader, whose appetite doubles along the way."""
    appetite = np.linspace(8, 16, 2 * DAYS)
    groups, strata = assign(np.zeros(len(appetite)), seed=rng.integers(2**32))
    return randomisation_test(rng.poisson(appetite * (1 + effect * groups)), groups, strata).p_value


if __name__ == "__main__":
    print(f"Share of {RUNS:,} runs with p ≤ 0.05")
    for simulate in (many_readers, one_reader):
        for effect in (0, 0.2, 0.5):
            rng = np.random.default_rng(0)
            found = np.mean([simulate(rng, effect) <= 0.05 for _ in range(RUNS)])
            print(f"  {simulate.__name__.replace('_', ' ')}, {effect:.0%} more reads: {found:.1%}")
