"""Puts the product's prompts to a model that is not on this machine, through files.

A stand-in for `claude` writes each prompt to `prompts/NAME.txt` in the work folder and waits for `answers/NAME.json`.
A prompt is named by its digest, so a second run replays the answers that are there.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from compound_memory.core.curation.suggesting import batches
from compound_memory.core.llm.presets import Preset
from compound_memory.core.service import Service
from compound_memory.core.store.snapshot import snapshot_of

PATIENCE = 7200
PROGRAM = """
import hashlib, sys, time
from pathlib import Path
if "--help" in sys.argv:
    sys.exit()
work, prompt = Path(sys.argv[0]).parent.parent, sys.stdin.buffer.read()
name = hashlib.sha256(prompt).hexdigest()[:10]
(work / "prompts" / f"{name}.txt").write_bytes(prompt)
while not (answer := work / "answers" / f"{name}.json").exists():
    time.sleep(0.5)
time.sleep(0.1)
sys.stdout.buffer.write(answer.read_bytes())
"""


def prepare(work):
    """Projects are made afresh; prompts and answers stay."""
    for name in ("projects", "home"):
        shutil.rmtree(work / name, ignore_errors=True)
    for name in ("bin", "prompts", "answers", "projects", "home/compound-memory"):
        (work / name).mkdir(parents=True, exist_ok=True)
    (work / "bin/claude").write_text(f"#!{sys.executable} -S\n{PROGRAM}")
    (work / "bin/claude").chmod(0o755)
    (work / "home/compound-memory/settings.toml").write_text(f"[extractor]\ntimeout = {PATIENCE}\n")


def new_project(work, name):
    root = work / "projects" / name
    subprocess.run(["git", "init", "-q", root], check=True)
    home = work / "home"
    environ = {"PATH": str(work / "bin"), "HOME": str(home), "COMPOUND_MEMORY_HOME": str(home / "compound-memory")}
    service = Service(root, actor="benchmark", environ=environ)
    apply(service.setup.use())
    return service


def write_suggestion_prompts(work, service):
    """Write all that `line scope --suggest` would ask in turn, to be answered at once. Returns the unanswered."""
    with closing(snapshot_of(service._workspace)) as snapshot:
        prompts = [batch.question.prompt.encode() for batch in batches(snapshot, (), Preset.window)]
    names = [hashlib.sha256(prompt).hexdigest()[:10] for prompt in prompts]
    for name, prompt in zip(names, prompts, strict=True):
        (work / "prompts" / f"{name}.txt").write_bytes(prompt)
    return [name for name in names if not (work / "answers" / f"{name}.json").exists()]


def apply(operation):
    return operation.confirm(operation.preview()["operationId"])


def work_folder(text):
    return Path(os.path.abspath(text))
