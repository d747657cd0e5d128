"""A pytest plugin. In CI a skip fails, as it means that something was not installed."""

import os

import pytest

OTHER_DATABASE = ("Skipped: needs SQLite", "Skipped: needs PostgreSQL")  # CI runs the suite on each


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


def _fail_if_skipped(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        *_, reason = report.longrepr
        if reason not in OTHER_DATABASE:
            report.outcome, report.longrepr = "failed", f"{reason}. In CI, nothing may be skipped."
    return report
