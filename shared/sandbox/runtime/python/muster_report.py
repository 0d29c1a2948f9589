"""The report file of a check, and the tests that may fail in it. `shared/checks` reads the records."""

import json
import os
import uuid

# The names under which failures outside any test are listed, as in `checks/stand-ins.ts`.
LOADING = "(loading the file)"
FIXTURE = "(set-up or tear-down)"


def _failures_in(file):
    return [test["name"] for test in file["tests"] if test["outcome"] == "failed"] if file["finished"] else [LOADING]


class Run:
    """One run of a test runner. It is judged unfinished unless `finish` is called."""

    def __init__(self, runner, path):
        self._id = uuid.uuid4().hex
        self._root = os.path.dirname(path)
        self._report = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        self._files = {}
        with open(os.path.join(self._root, "waived.json"), encoding="utf-8") as waived:
            self._waived = set(json.load(waived))
        self._write(type="run", runner=runner)

    @classmethod
    def claim(cls, runner):
        """Gives None inside another run: a runner that a test starts is its subject, not evidence."""
        path = os.environ.pop("MUSTER_REPORT", None)
        return cls(runner, path) if path else None

    def add(self, file, name, outcome):
        self._file(file)["tests"].append({"name": name, "outcome": outcome})

    def leave_unfinished(self, file):
        self._file(file)["finished"] = False

    def finish(self):
        """Writes the results, and says whether there are failures and each is waived."""
        files = list(self._files.values())
        self._write(type="results", files=files)
        os.close(self._report)
        os.environ["MUSTER_REPORT"] = os.path.join(self._root, "report")
        failures = {
            os.path.relpath(file["file"], os.path.join(self._root, "files")) + " > " + name
            for file in files
            for name in _failures_in(file)
        }
        is_cut_short = any(file["tests"] and not file["finished"] for file in files)
        return bool(failures) and failures <= self._waived and not is_cut_short

    def _file(self, file):
        return self._files.setdefault(file, {"file": file, "finished": True, "tests": []})

    def _write(self, **record):
        os.write(self._report, (json.dumps({"process": self._id, **record}) + "\n").encode())
