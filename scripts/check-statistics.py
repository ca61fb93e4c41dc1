"""Recomputes a report's intervals and paired tests with statsmodels and SciPy, from its counts by task.

    pip install scipy statsmodels
    python scripts/check-statistics.py reports/main
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.api import OLS
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

TOLERANCE = 1e-6
PASSES = {
    "archived": ["passed", "lost"],
    "corrected": ["passed", "gained"],
    "hypothetical": ["passed", "gained", "ambiguous"],
}

folder = Path(sys.argv[1])
report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
cells = pd.read_csv(folder / "tables/tasks.csv", dtype={"task": str, "system": str}, keep_default_na=False)
scored = ["passed", "gained", "lost", "ambiguous", "failed"]
if any(row["excluded_as_failures"] for row in report["rows"]):
    scored.append("excluded")
gaps = {}


def note(what, ours, theirs):
    gaps.setdefault(what, []).append(abs(ours - theirs))


def counts(system, metric, column):
    # A name that a spreadsheet would take for a formula has a quote before it.
    own = cells[cells.system.isin([system, f"'{system}"]) & (cells.metric == metric)].set_index("task")
    table = pd.DataFrame({"passes": own[PASSES[column]].sum(axis=1), "trials": own[scored].sum(axis=1)})
    return table[table.trials > 0]


def trials_of(table):
    outcomes = np.concatenate([np.arange(n) < passes for passes, n in table.to_numpy()])
    return outcomes.astype(float), np.repeat(table.index.to_numpy(), table.trials)


def clustered(outcomes, design, tasks):
    """The last coefficient and its error, with G/(G-1) as the only correction for small samples."""
    groups, names = pd.factorize(tasks)
    fit = OLS(outcomes, design).fit(cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False})
    return fit.params[-1], fit.bse[-1] * np.sqrt(len(names) / (len(names) - 1)), len(names) - 1


def check_interval(ours, table):
    outcomes, tasks = trials_of(table)
    rate, error, freedom = clustered(outcomes, np.ones((len(outcomes), 1)), tasks)
    if outcomes.std() == 0:
        effective = len(outcomes) ** 2 / (table.trials**2).sum()
    else:
        effective = min(len(outcomes), rate * (1 - rate) / max(error**2, 1e-300))
    alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, freedom))
    low, high = proportion_confint(rate * effective, effective, alpha, method="wilson")
    note("standard errors (statsmodels)", ours["standardError"], error)
    note("intervals (statsmodels)", np.array([ours["low"], ours["high"]]), np.array([low, high]))


def check_pair(ours, first, second):
    (a, tasks_a), (b, tasks_b) = trials_of(first), trials_of(second)
    design = np.column_stack([np.ones(len(a) + len(b)), np.r_[np.ones(len(a)), np.zeros(len(b))]])
    difference, error, freedom = clustered(np.r_[a, b], design, np.r_[tasks_a, tasks_b])
    p = 2 * stats.t.sf(abs(difference / error), freedom)
    found = np.array([ours["interval"]["low"], ours["interval"]["high"], ours["p"]])
    bounds = np.clip(stats.t.interval(0.95, freedom, difference, error), -1, 1)
    note("paired tests (statsmodels)", found, np.r_[bounds, p])
    if first.index.equals(second.index) and first.trials.nunique() == second.trials.nunique() == 1:
        test = stats.ttest_rel(first.passes / first.trials, second.passes / second.trials)
        note("paired tests (SciPy)", found, np.r_[np.clip(test.confidence_interval(), -1, 1), test.pvalue])


for ranking in (ranking for group in report["statistics"]["groups"] for ranking in group["rankings"]):
    for column in PASSES:
        tables = {own["system"]: counts(own["system"], ranking["metric"], column) for own in ranking["systems"]}
        for own in ranking["systems"]:
            if own[column]["interval"]:
                check_interval(own[column]["interval"], tables[own["system"]])
        pairs = [pair for pair in ranking["pairs"] if column in pair and pair[column]["p"] is not None]
        for pair in pairs:
            if pair[column]["interval"]:
                check_pair(pair[column], tables[pair["first"]], tables[pair["second"]])
        if pairs:
            adjusted = multipletests([pair[column]["p"] for pair in pairs], method="holm")[1]
            for pair, theirs in zip(pairs, adjusted):
                note("Holm's adjustment (statsmodels)", pair[column]["adjustedP"], theirs)

for what, found in gaps.items():
    print(f"{len(found)} {what}: largest difference {np.max(found):.1e}")
if not gaps:
    sys.exit("The report has no interval to check.")
sys.exit(0 if all(np.max(found) <= TOLERANCE for found in gaps.values()) else 1)
