/**
 * Runs pytest, and writes the fields of pytest-json-report that grading needs, with an entry for every collected test
 * whether or not it gave a result. So one run does the work of the runner's collection passes too, and an environment
 * needs no plugin. Its arguments are the report's path, the limit for each test, and then pytest's own.
 */
export const DRIVER = `import importlib.util
import json
import signal
import sys

import pytest

report_file, limit, *arguments = sys.argv[1:]
tests = {}


class Reporter:
    def pytest_collection_finish(self, session):
        for item in session.items:
            tests[item.nodeid] = {"nodeid": item.nodeid, "keywords": [mark.name for mark in item.iter_markers()]}

    def pytest_runtest_logreport(self, report):
        test = tests.setdefault(report.nodeid, {"nodeid": report.nodeid})
        if (report.when == "call" or not report.passed) and test.get("outcome") != "failed":
            test["outcome"] = report.outcome
        if not report.passed:
            crash = getattr(report.longrepr, "reprcrash", None)
            test[report.when] = {"crash": {"message": crash.message}} if crash else {"longrepr": str(report.longrepr)}


class Timer:
    """Stands in for pytest-timeout, which also fails a test from an alarm."""

    def pytest_configure(self, config):
        config.addinivalue_line("markers", "timeout(seconds): the limit of one test")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item):
        mark = item.get_closest_marker("timeout")
        seconds = float(mark.args[0] if mark and mark.args else mark.kwargs.get("timeout", limit) if mark else limit)
        signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"Timeout (>{seconds}s)"))
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
        signal.setitimer(signal.ITIMER_REAL, 0)


if importlib.util.find_spec("pytest_timeout"):
    code = pytest.main([f"--timeout={limit}", *arguments], plugins=[Reporter()])
else:
    code = pytest.main(arguments, plugins=[Reporter(), Timer()])
with open(report_file, "w", encoding="utf-8") as file:
    versions = {"python": sys.version.split()[0], "pytest": pytest.__version__}
    json.dump({"exitcode": int(code), "environment": versions, "tests": list(tests.values())}, file, indent=1)
sys.exit(code)
`;
