"""Install the project as a user would, and run the demo and the main job from that copy, outside the checkout.

python tests/shipping/try_install.py [wheel] [sdist] [git]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LANG", "TMPDIR", "TEMP")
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


def main(kinds):
    for kind in kinds:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            venv.create(scratch / "env", with_pip=True)
            programs = scratch / "env" / ("Scripts" if os.name == "nt" else "bin")
            run(programs / "python", "-m", "pip", "install", "--quiet", requirement(kind, scratch))
            main_job(programs / "compound-memory", scratch)

        print(f"{kind}: the demo, the main job and the console run")


if __name__ == "__main__":
    main(sys.argv[1:] or ["wheel", "sdist", "git"])
