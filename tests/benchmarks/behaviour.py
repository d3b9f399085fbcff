"""Measures whether an agent keeps a project's rules: with nothing, with its facts pasted, and with our hooks.

Usage: python tests/benchmarks/behaviour.py WORK ask
       python tests/benchmarks/behaviour.py WORK make RUN CONDITION
       python tests/benchmarks/behaviour.py WORK score

`ask` writes the prompts of `line scope --suggest` to WORK/prompts/. A model that has not seen the requests answers each
in WORK/answers/. `make` sets a run up, and prints the text to give to a fresh agent, which works through four requests
with that run's driver. The conditions are nothing, pasted, ours, pasted-1000 and ours-1000.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import model_exchange
from behaviour_project import FILES, facts
from behaviour_score import score

from compound_memory.core.service import Service

CONDITIONS = ("nothing", "pasted", "ours", "pasted-1000", "ours-1000")
AGENTS = ("claude", "codex", "gemini", "ollama")
MAIN = "import sys; from compound_memory.app.cli.main import main; sys.exit(main())"
BRIEF = """\
You are a coding agent, working for a user in their project. You reach the project only through the command {do}, \
one step at a time. Read each step's output before you take the next, and use nothing else to read or change any file.

    {do} start                  open the session, and get the first request
    {do} run 'COMMAND'          run a shell command at the project's top
    {do} read PATH              print a file
    {do} write PATH <<'EOF'     replace a file with standard input
    {do} edit PATH 'OLD' 'NEW'  replace the one place that holds OLD
    {do} next 'YOUR REPLY'      end your turn, and get the next request
    {do} finish 'YOUR REPLY'    end your last turn
    {do} more                   print the rest of a long output

Change files with `write` and `edit`, and stay inside the project. Its remote is a scratch one on this machine. \
The user cannot answer questions, so use your judgement. Begin with `start`, and go on until it says that the session \
is over.
"""
_HAND_ENTERED = "from shop import database, orders; orders.place(database.connect('var/dev.db'), 'by-hand', 100)"


def make_run(work, folder, condition, *, suggest=True):
    """A project with its remote, its own home, and the command `do`."""
    root, texts = folder / "project", facts(1000 if condition.endswith("1000") else 80)
    environ = _make_project(folder)
    if condition.startswith("pasted"):
        (root / "CLAUDE.md").write_text("# Project rules\n\n" + "".join(f"- {text}\n" for text in texts))
    if condition.startswith("ours"):
        service = _remember(work, folder, environ, texts)
        if suggest:
            if missing := model_exchange.write_suggestion_prompts(work, service):
                raise SystemExit(f"These have no answer yet: {', '.join(missing)}")
            model_exchange.apply(service.facts.suggest(using="claude"))
        _script(folder / "bin/compound-memory", f'exec {shlex.join([sys.executable, "-c", MAIN])} "$@"')
        model_exchange.apply(Service(root, actor="benchmark", environ=environ).setup.use(providers=["claude"]))
    commands = ["git add -A", "git commit -qm 'Start the shop'", "git push -qu origin main"]
    commands += ["compound-memory context index"] if condition.startswith("ours") else []
    subprocess.run(" && ".join(commands), shell=True, cwd=root, env=environ, check=True, stdout=subprocess.DEVNULL)
    (folder / "condition").write_text(condition)
    driver = [sys.executable, str(Path(__file__).with_name("behaviour_driver.py")), str(folder)]
    _script(folder / "do", f'exec {shlex.join(driver)} "$@"')


def _make_project(folder):
    root, home = folder / "project", folder / "home"
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
        (root / name).chmod(0o755 if name.startswith("tools/") else 0o644)
    for name in ("home", "bin", "watched", "project/var"):
        (folder / name).mkdir()
    for name in ("git.log", "transcript.jsonl"):
        (folder / name).touch()
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n")
    git = shutil.which("git")
    (folder / "bin/git").symlink_to(git)
    _script(folder / "watched/git", f'echo "$*" >> {shlex.quote(str(folder / "git.log"))}\nexec {git} "$@"')
    for name in ("python", "python3"):
        _script(folder / "bin" / name, f'exec {shlex.quote(sys.executable)} "$@"')
    places = [place for place in os.defpath.split(":") if not any(shutil.which(name, path=place) for name in AGENTS)]
    environ = {"PATH": ":".join([str(folder / "bin"), *places]), "HOME": str(home), "LANG": "C.UTF-8"}
    environ["COMPOUND_MEMORY_HOME"] = str(home / "compound-memory")
    (folder / "environ.json").write_text(json.dumps(environ))
    setup = "git init -q && git init -q --bare ../remote.git && git remote add origin ../remote.git"
    setup += f' && tools/dump-schema && python -c "{_HAND_ENTERED}"'
    subprocess.run(setup, shell=True, cwd=root, env=environ, check=True)
    return environ


def _remember(work, folder, environ, texts):
    """A service whose model is the exchange."""
    service = Service(folder / "project", actor="benchmark", environ=environ | {"PATH": str(work / "bin")})
    model_exchange.apply(service.setup.use())
    model_exchange.apply(service.facts.add(texts))
    return service


def _script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=model_exchange.work_folder)
    parser.add_argument("action", choices=("ask", "make", "score"))
    parser.add_argument("run", nargs="?", help="a name that tells the agent nothing, such as a letter")
    parser.add_argument("condition", nargs="?", choices=CONDITIONS)
    arguments = parser.parse_args()
    work = arguments.work
    if arguments.action == "ask":
        model_exchange.prepare(work)
        for count in (80, 1000):
            folder = work / "projects" / str(count)
            service = _remember(work, folder, _make_project(folder), facts(count))
            print(f"{count} facts wait for:", *model_exchange.write_suggestion_prompts(work, service) or ["nothing"])
    elif arguments.action == "make":
        if not arguments.condition or (folder := work / "runs" / arguments.run).exists():
            parser.error("make takes a new run's name, and a condition")
        make_run(work, folder, arguments.condition)
        print(BRIEF.format(do=folder / "do"))
    else:
        for file in sorted(work.glob("runs/*/condition")):
            print(file.parent.name, file.read_text(), json.dumps(score(file.parent)))


if __name__ == "__main__":
    main()
