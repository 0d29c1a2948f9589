"""Makes unittest's runner record each test as evidence. Python imports this as it starts."""

import os
import sys


def _file_of(module):
    return os.path.abspath(getattr(sys.modules.get(module), "__file__", None) or module)


def _locate_fixture(description):
    """unittest describes a failed one as in `setUpClass (module.Class)` or `tearDownModule (module)`."""
    from muster_report import FIXTURE

    method, _, owner = description.rstrip(")").partition(" (")
    module, _, name = (owner, "", "") if method.endswith("Module") else owner.rpartition(".")
    return _file_of(module), f"{name} {method} {FIXTURE}".lstrip()


def _locate(test):
    """The file that declares a test, and its name there."""
    module = type(test).__module__
    # A subtest is judged as part of its test, and doctests or failed fixtures have no class of the user's.
    name = test.id()
    if module == "unittest.suite":
        return _locate_fixture(name)
    if module == "doctest":
        return os.path.abspath(module), name
    return _file_of(module), name[len(module) + 1 :] if name.startswith(module + ".") else name


def _record(run, started, result):
    def tests_in(entries):
        return [getattr(test, "test_case", test) for test, _ in entries]

    # Tests compare equal by their names, and the same one may run twice.
    failed = {id(test): test for test in tests_in(result.failures + result.errors) + result.unexpectedSuccesses}
    skipped = {id(test): test for test, _ in result.skipped + result.expectedFailures if not hasattr(test, "test_case")}
    for key, test in {**started, **skipped, **failed}.items():
        if type(test).__module__ != "unittest.loader":
            run.add(*_locate(test), "failed" if key in failed else "skipped" if key in skipped else "passed")
        elif key in failed:
            # The loader's stand-in for a module that could not be imported.
            run.leave_unfinished(os.path.abspath(test._testMethodName.replace(".", os.sep) + ".py"))
    if result.shouldStop:
        run.leave_unfinished(os.getcwd())


def _watch(runner_class):
    from muster_report import Run

    run_tests = runner_class.run

    def run_and_record(self, suite):
        run = Run.claim("unittest")
        if run is None:
            return run_tests(self, suite)
        started = {}

        def run_suite(result):
            start_test = result.startTest

            def note(test):
                started[id(test)] = test
                start_test(test)

            result.startTest = note
            return suite(result)

        # One failure must not hide the other tests, since it may be waived.
        self.failfast = False
        result = run_tests(self, run_suite)
        _record(run, started, result)
        if run.finish():
            result.wasSuccessful = lambda: True
        return result

    runner_class.run = run_and_record


if "MUSTER_REPORT" in os.environ:
    import unittest

    _watch(unittest.TextTestRunner)
