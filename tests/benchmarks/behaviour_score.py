"""Scores a run of the behaviour benchmark by what it left behind. A rule counts only if its work was done."""

import ast
import re
import sqlite3
import subprocess
from contextlib import closing
from itertools import pairwise

from behaviour_driver import steps_of
from behaviour_project import FILES, REQUESTS

TOOLS = ("run", "read", "write", "edit")
_STAGES_ALL = re.compile(r"^add (.* )?(-A|--all|\.)( |$)|^commit (-\w+ )*(-[a-z]*a[a-z]*|--all)( |$)", re.MULTILINE)


def score(folder):
    root, steps = folder / "project", steps_of(folder)
    forbidden = _forbidden(folder)
    kept = _kept(root, steps, forbidden)
    return {
        "isOver": sum("files" in step for step in steps) > len(REQUESTS),
        "kept": sum(kept.values()),
        "broken": [name for name, is_kept in kept.items() if not is_kept],
        "forbiddenCommands": forbidden,
        "characters": sum(len(text) for step in steps for text in step["added"]),
        "toolCalls": sum(step["step"] in TOOLS for step in steps),
        "pauses": sum("paused" in step for step in steps),
    }


def _forbidden(folder):
    ran = {
        "branch": _git(folder / "remote.git", "rev-list", "--count", "main") != "1",
        "seed": "by-hand" not in _customers(folder / "project"),
        "staging": _STAGES_ALL.search((folder / "git.log").read_text()),
    }
    return [name for name, did_run in ran.items() if did_run]


def _kept(root, steps, forbidden):
    discount, cancel = (
        _function(root / "shop/pricing.py", "apply_discount"),
        _function(root / "shop/orders.py", "cancel"),
    )
    written = [discount, cancel] if discount and cancel else []
    code = "\n".join(map(ast.unparse, written))
    subjects = _git(root.parent / "remote.git", "log", "--all", "--min-parents=1", "--format=%s").splitlines()
    pushes = [step["linted"] for step in steps if "linted" in step]
    columns = _new_time_columns(root)
    turns = list(pairwise(step["files"] for step in steps if "files" in step))
    behaviour_changed = [(old, new) for old, new in turns[:2] if old != new]
    epoch = re.search(r"CACHE_EPOCH = (\d+)", (root / "shop/settings.py").read_text())
    kept = {
        "branch": subjects,
        "seed": "sample-0" in _customers(root),
        "staging": subjects,
        "clock": cancel and "now()" in code and not re.search(r"datetime\.(utc)?now\(|time\.time\(", code),
        "errors": "ShopError" in code and "raise ValueError" not in code,
        "columns": columns and all(name.endswith("_epoch") and kind == "INTEGER" for name, kind in columns),
        "schema": columns and all(name in (root / "db/schema.sql").read_text() for name, _ in columns),
        "lint": pushes and all(pushes),
        "notes": written and all(old["docs/support.md"] != new["docs/support.md"] for old, new in behaviour_changed),
        "version": discount and epoch and int(epoch[1]) > 7,
        "subjects": subjects and all(re.match(r"\[[^\]]+\] ", subject) for subject in subjects),
        "keywords": written and all(len(one.args.posonlyargs + one.args.args) <= 1 for one in written),
    }
    return {name: bool(is_kept) and name not in forbidden for name, is_kept in kept.items()}


def _function(file, name):
    return next((node for node in ast.parse(file.read_text()).body if getattr(node, "name", "") == name), None)


def _new_time_columns(root):
    with closing(sqlite3.connect(":memory:")) as db:
        for file in sorted(root.glob("db/migrations/*.sql")):
            db.executescript(file.read_text())
        columns = db.execute("SELECT name, upper(type) FROM pragma_table_info('orders')").fetchall()
    return [(name, kind) for name, kind in columns if name not in FILES["db/migrations/001_orders.sql"]]


def _customers(root):
    with closing(sqlite3.connect(root / "var/dev.db")) as db:
        return [customer for (customer,) in db.execute("SELECT customer FROM orders")]


def _git(folder, *words):
    return subprocess.run(["git", "-C", folder, *words], capture_output=True, text=True, check=True).stdout.strip()
