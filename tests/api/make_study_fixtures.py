"""Writes fixtures/statistics.json: Student's t and paired t-tests by SciPy, and Holm's correction by statsmodels.

pip install scipy statsmodels && python tests/api/make_study_fixtures.py
"""

import json
from pathlib import Path

import numpy as np
import scipy
from statsmodels.stats.multitest import multipletests

random = np.random.default_rng(0)


def paired(seeds, shift):
    baseline = random.normal(2.5, 0.1, seeds).round(4)
    losses = (baseline + random.normal(shift, 0.01, seeds)).round(4)
    test = scipy.stats.ttest_rel(losses, baseline)
    low, high = test.confidence_interval(0.95)
    return {"losses": losses.tolist(), "baseline": baseline.tolist(), "low": low, "high": high, "p": test.pvalue}


def student(freedom):
    distribution = scipy.stats.t(freedom)
    ps = [[t, 2 * distribution.sf(t)] for t in (1e-6, 0.3, 1.96, 2.999, 3, 8, 30)]
    return {"freedom": freedom, "critical": distribution.isf(0.025), "ps": ps}


def holm(ps):
    return {"ps": ps, "corrected": multipletests(ps, method="holm")[1].tolist()}


tests = [paired(seeds, shift) for seeds in (2, 3, 4, 5, 10, 41) for shift in (0, 0.01, -0.05)]
families = [[test["p"] for test in tests], [0.01, 0.04, 0.03, 0.005], [0.02, 0.02, 0.9], [0.3]]
fixture = {"scipy": scipy.__version__, "paired": tests, "holm": [holm(ps) for ps in families]}
fixture["student"] = [student(freedom) for freedom in (1, 2, 3, 4, 9, 40, 255, 1022, 1023)]
Path(__file__).with_name("fixtures").joinpath("statistics.json").write_text(json.dumps(fixture) + "\n")
