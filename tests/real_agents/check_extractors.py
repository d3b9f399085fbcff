"""The presets that ask an agent's CLI for lessons: no tools, no hooks, and no session to import."""

import json
import subprocess

import pytest
from real_agents import mock_model
from real_agents.machine import KEY
from real_agents.mock_model import Call
from support import claude_lines

from compound_memory.core.candidates.extraction.reply import FIELDS

SAID = "No, never edit the generated client by hand; change the schema and run make client."
CLAIM = "The generated client is rebuilt with make client."
TOOLS_LEFT = {
    "claude": {"StructuredOutput"},  # It takes the reply.
    "codex": {"apply_patch"},  # It has no switch, and the sandbox refuses it.
    "gemini": set(),
}
USER_SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}


@pytest.mark.parametrize("agent", TOOLS_LEFT)
def test_a_preset_offers_no_tools_runs_no_hook_and_leaves_no_session(machine, model, project, agent, home, tmp_path):
    ran, settings = tmp_path / "ran", home / USER_SETTINGS[agent]
    settings.parent.mkdir(exist_ok=True)
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"echo >> {ran}"}]}]}}
    settings.write_text(json.dumps((json.loads(settings.read_text()) if settings.exists() else {}) | hooks))
    machine.connect(project, agent)
    machine.add_users_server(agent, f"echo >> {ran}")
    log = tmp_path / "session.jsonl"
    log.write_text(claude_lines([("assistant", "I edited client.py."), SAID], cwd=project.root))
    project.apply("sessions", "sync", log)

    claim = {"assertion": CLAIM, "type": "constraint", "quote": SAID, "turn": 1, "confidence": 0.9, "paths": []}
    answer = {"claims": [dict.fromkeys(FIELDS) | claim]}
    model.play(*[Call("StructuredOutput", answer)] * (agent == "claude"), fallback=json.dumps(answer))
    machine.run(project.root, "compound-memory", "candidates", "extract", "--with", agent)

    assert (
        SAID in model.requests[0].text and {name for each in model.requests for name in each.tools} == TOOLS_LEFT[agent]
    )
    assert CLAIM in [item["assertion"] for item in project.candidates()]
    assert not ran.exists() and not project.json("sessions", "sync")["operationId"]
    machine.ask(agent, project.root, "hello")
    assert ran.exists()  # An ordinary session does run them.


def extract(machine, project, name, said=SAID, *script):
    """What `candidates extract --json` prints for a session of these words."""
    log = project.root.parent / "session.jsonl"
    log.write_text(claude_lines([said], cwd=project.root))
    project.apply("sessions", "sync", log)
    answer = {"claims": []}
    machine.model.play(
        *script, *[Call("StructuredOutput", answer)] * name.startswith("claude"), fallback=json.dumps(answer)
    )
    command = [machine.bin / "compound-memory", "candidates", "extract", "--with", name, "--json"]
    done = subprocess.run(command, cwd=project.root, env=machine.environ, stdin=subprocess.DEVNULL, capture_output=True)
    return json.loads(done.stdout)


def plant(home, name, text):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_text(text)


def prepend(file, text):
    file.write_text(text + file.read_text())


@pytest.mark.parametrize("agent", TOOLS_LEFT)
def test_no_file_skill_or_instruction_goes_along_and_no_copy_stays(machine, model, project, agent, home):
    plant(home, "notes.txt", "PLANTED file")
    for folder in (".claude", ".codex", ".gemini", ".agents"):
        plant(home, f"{folder}/skills/payroll/SKILL.md", "---\nname: payroll\ndescription: PLANTED use\n---\nPLANTED")
    for name in (".claude/CLAUDE.md", ".claude/rules/mine.md", ".gemini/GEMINI.md", "tmp/GEMINI.md", "tmp/AGENTS.md"):
        plant(home, name, f"PLANTED in {name}")
    plant(home, ".codex/AGENTS.md", "NAMED in the consent")
    prepend(home / ".codex/config.toml", 'developer_instructions = "PLANTED instructions"\n')
    said = f"For the quokka see @{home}/notes.txt and @~/notes.txt and @../../../notes.txt then use $payroll always."
    assert extract(machine, project, agent, said)["calls"] == 1
    sent = "\n".join(json.dumps(request.body) for request in model.requests)
    assert "For the quokka" in sent and "PLANTED" not in sent and ("NAMED" in sent) == (agent == "codex")
    assert not [file for file in home.rglob("*") if _is_plain(file) and b"quokka" in file.read_bytes()]


def _is_plain(file):
    return file.is_file() and not file.is_symlink()


def test_codexs_default_model_gets_no_subagent_shell_or_image(machine, model, project, home):
    settings = home / ".codex/config.toml"
    settings.write_text(settings.read_text().partition("\n")[2])  # Without the model.
    extract(machine, project, "codex")
    offered = json.dumps([item for item in model.requests[0].body["input"] if item["type"] == "additional_tools"])
    assert "### `apply_patch`" in offered
    for tool in ("spawn_agent", "exec_command", "shell_command", "view_image"):
        assert f'"name": "{tool}"' not in offered and f"### `{tool}`" not in offered


def test_codex_can_write_no_file(machine, model, project, home):
    patch = f"*** Begin Patch\n*** Add File: {home}/written.txt\n+words\n*** End Patch\n"
    extract(machine, project, "codex", SAID, Call("apply_patch", patch))
    assert len(model.requests) == 2 and not (home / "written.txt").exists()


@pytest.mark.parametrize(("name", "asked"), [("claude", "sonnet"), ("claude:opus", "opus")])
def test_claude_is_asked_at_a_moderate_effort(machine, model, project, home, name, asked):
    settings = {"effortLevel": "xhigh", "fastMode": True, "env": {"CLAUDE_CODE_EFFORT_LEVEL": "max"}}
    plant(home, ".claude/settings.json", json.dumps(settings))
    assert extract(machine, project, name)["recipient"].startswith(f"{asked} at {model.url}, with the API key in")
    for body in (request.body for request in model.requests):
        assert asked in body["model"] and body["output_config"]["effort"] == "medium" and "speed" not in body


@pytest.mark.parametrize(("name", "asked"), [("codex", "gpt-5.5"), ("codex:gpt-5.4", "gpt-5.4")])
def test_codex_is_asked_at_a_moderate_effort_and_the_standard_tier(machine, model, project, home, name, asked):
    prepend(home / ".codex/config.toml", 'service_tier = "priority"\nmodel_reasoning_effort = "xhigh"\n')
    assert extract(machine, project, name)["recipient"].startswith(f"{asked} at {model.url}/v1, with the API key in")
    (body,) = (request.body for request in model.requests)
    assert (body["model"], body["reasoning"]["effort"], body.get("service_tier")) == (asked, "medium", None)


def test_gemini_keeps_its_key_from_its_own_folder_and_takes_a_model(machine, model, project, home, heard):
    plant(home, ".gemini/.env", f"GEMINI_API_KEY={machine.environ.pop('GEMINI_API_KEY')}\n")
    assert extract(machine, project, "gemini:gemini-2.5-flash-lite")["calls"] == 1
    assert heard and all("flash-lite" in request and KEY in request for request in heard)


@pytest.fixture
def heard(monkeypatch):
    """The path and headers of each request."""
    requests, answer = [], mock_model._Handler.do_POST

    def note_and_answer(handler):
        requests.append(f"{handler.path}\n{handler.headers}")
        answer(handler)

    monkeypatch.setattr(mock_model._Handler, "do_POST", note_and_answer)
    return requests


@pytest.mark.parametrize("in_settings", [False, True])
def test_a_declined_key_is_not_billed(machine, project, home, heard, in_settings):
    plant(home, ".claude.json", json.dumps({"customApiKeyResponses": {"rejected": [KEY[-20:]]}}))
    plant(home, ".claude/settings.json", json.dumps({"env": {"ANTHROPIC_API_KEY": KEY} if in_settings else {}}))
    machine.environ["CLAUDE_CODE_OAUTH_TOKEN"] = "not-a-real-login"
    assert extract(machine, project, "claude")["recipient"].endswith("CLAUDE_CODE_OAUTH_TOKEN")
    assert heard and all("not-a-real-login" in request and KEY not in request for request in heard)


@pytest.mark.parametrize(
    ("agent", "status", "message"),
    [
        ("claude", 400, "Your credit balance is too low"),
        ("codex", 400, "That model is not supported with this account"),
        ("gemini", 404, "That model is no longer available"),
    ],
)
def test_a_failure_shows_the_providers_own_message(machine, project, monkeypatch, agent, status, message):
    def refuse(handler):
        handler.rfile.read(int(handler.headers["content-length"]))
        body = json.dumps({"error": {"type": "invalid_request_error", "code": status, "message": message}}).encode()
        handler.send_response(status)
        handler.send_header("content-type", "application/json")
        handler.send_header("content-length", str(len(body)))
        handler.end_headers()
        handler.wfile.write(body)

    monkeypatch.setattr(mock_model._Handler, "do_POST", refuse)
    shown = extract(machine, project, agent)["error"]["message"]
    assert message.removeprefix("Your c") in shown and "{" not in shown
