import random

import pytest

from wikiskill.evaluation.statistics import Paired, t_quantile


def test_the_t_quantile_matches_the_tables():
    assert [round(t_quantile(0.975, n), 2) for n in (5, 10, 100)] == [2.57, 2.23, 1.98]


@pytest.mark.parametrize("n", [6, 30, 300])
def test_six_fixes_prove_a_gain_and_five_do_not_as_in_the_exact_test(n):
    low = [Paired.of([1] * k + [0] * (n - k)).interval()[0] for k in (5, 6)]
    assert low[0] <= 0 < low[1]


def test_the_interval_covers_the_true_gain():
    draw = random.Random(0)
    runs = [
        Paired.of((draw.random() < 0.6) - (draw.random() < 0.5) for _ in range(40))
        for _ in range(1000)
    ]
    assert 0.94 <= sum(run.interval()[0] <= 0.1 <= run.interval()[1] for run in runs) / 1000 <= 0.98
