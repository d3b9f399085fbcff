"""Install the project as a user would, and run the demo and the main job from that copy, outside the checkout.

python tests/shipping/try_install.py [wheel] [sdist] [git] [cloud]
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LANG", "TMPDIR", "TEMP")
# Each file of hooks, and the key of a command in it.
CLOUD_HOOKS = {
    ".claude/settings.json": "command",
    ".cursor/hooks.json": "command",
    ".github/hooks/compound-memory.json": "bash",
}
CLAIM = "Every invoice number must be unique within a calendar year."


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def requirement(kind, scratch):
    if kind == "git":
        return f"git+{CHECKOUT.as_uri()}"
    # A copy, because setuptools would reuse whatever an earlier build left in the checkout.
    source = scratch / "source"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    run(sys.executable, "-m", "build", f"--{kind}", "--outdir", scratch / "dist", source)
    return next((scratch / "dist").iterdir())


def main_job(program, scratch):
    project, home = scratch / "my project", scratch / "home"
    project.mkdir()
    environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    environment |= {"HOME": str(home), "USERPROFILE": str(home), "COMPOUND_MEMORY_HOME": str(home / "memory")}

    def command(*words):
        return run(program, *words, cwd=project, env=environment, stdin=subprocess.DEVNULL)

    def apply(*words):
        command(*words, "--confirm", "--operation-id", json.loads(command(*words, "--json"))["operationId"])

    assert command("--version").startswith("compound-memory ")
    assert "quoted-data" in command("demo", scratch / "demo")
    run("git", "init", "-q", cwd=project, env=environment)
    apply("use", "--provider", "claude")
    said = {"type": "user", "sessionId": "s", "uuid": "1", "message": {"role": "user", "content": f"Decision: {CLAIM}"}}
    (scratch / "session.jsonl").write_text(json.dumps(said) + "\n")
    apply("sessions", "sync", scratch / "session.jsonl")
    assert CLAIM not in command("context", "invoice number")
    (candidate,) = json.loads(command("review", "--json"))["items"]
    apply("candidates", "accept", f"{candidate['candidateId']}@1", "--to", "line")
    assert CLAIM in command("context", "invoice number")
    command("check", "--strict")
    run(program.with_name("python"), Path(__file__).with_name("open_console.py"), scratch / "demo", env=environment)


def cloud_job(scratch):
    """Run the docs' set-up step in a fresh clone, then each agent's committed hooks, but for those at the start."""
    team, home = scratch / "team", scratch / "home"
    team.mkdir()
    kept = {name: value for name, value in os.environ.items() if name in KEPT_VARIABLES or name.startswith("PIP_")}
    path = os.pathsep.join([str(home / ".local/bin"), str(Path(sys.executable).resolve().parent), os.defpath])
    environment = kept | {"HOME": str(home), "PATH": path, "COMPOUND_MEMORY_URL": CHECKOUT.as_uri()}
    prepare = (
        "from compound_memory.core import Memory\n"
        "for plan in (lambda m: m.use(providers=['claude', 'copilot', 'cursor']), "
        f"lambda m: m.add_facts({CLAIM!r}, always=True)):\n"
        "    operation = plan(Memory('.')); operation.confirm(operation.preview()['operationId'])"
    )
    at_home = {"cwd": team, "env": environment | {"HOME": str(scratch / "desk")}}
    run("git", "init", "-q", **at_home)
    run(sys.executable, "-c", prepare, **at_home)
    run("git", "add", "-A", **at_home)
    run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "Add memory", **at_home)
    run("git", "clone", "-q", team, scratch / "clone", **at_home)
    in_cloud = {"cwd": scratch / "clone", "env": environment}
    step = re.search(r"# The set-up step of a cloud agent\n(.*?)```", (CHECKOUT / "docs/agents.md").read_text(), re.S)
    run("sh", "-ec", step[1], **in_cloud)
    for file, key in CLOUD_HOOKS.items():
        hooks = json.loads((scratch / "clone" / file).read_text())["hooks"]
        payload = {"session_id": file, "cwd": str(scratch / "clone"), "prompt": "Fix the typo."}
        payload |= {"tool_name": "Read", "tool_input": {"file_path": "README.md"}}
        told = [
            run("sh", "-c", hook[key], input=json.dumps(payload), **in_cloud)
            for event, entries in hooks.items()
            if re.search("prompt|tooluse$", event, re.IGNORECASE)
            for entry in entries
            for hook in entry.get("hooks", [entry])
        ]
        assert CLAIM in "".join(told), (file, told)
    assert run("git", "status", "--porcelain", **in_cloud) == ""


def main(kinds):
    for kind in kinds:
        if kind == "cloud":
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:  # A catch-up may still be writing.
                cloud_job(Path(name))
            print("cloud: after the set-up step, the committed hooks speak with no start event")
            continue
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            venv.create(scratch / "env", with_pip=True)
            programs = scratch / "env" / ("Scripts" if os.name == "nt" else "bin")
            run(programs / "python", "-m", "pip", "install", "--quiet", requirement(kind, scratch))
            main_job(programs / "compound-memory", scratch)

        print(f"{kind}: the demo, the main job and the console run")


if __name__ == "__main__":
    main(sys.argv[1:] or ["wheel", "sdist", "git", "cloud"])
