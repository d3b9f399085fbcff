"""The consent names who gets the words and who pays, and nothing else is ever used."""

import json
import os
import plistlib
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from stand_ins import StandIn, after_hook, session

from compound_memory.core.llm.routes import SYSTEM_ROOT_VARIABLE, find_route

KEY = "not-a-real-key-but-longer-than-twenty"
GATEWAY = "https://gateway.example"


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


def test_the_preview_names_the_credential_the_endpoint_and_the_model(project, monkeypatch):
    model = StandIn()
    shown = project.run("use", "--extractor", "claude")[1]
    assert all(words in shown for words in ("api.anthropic.com", "your `claude` login", "Model: sonnet"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://me:hunter2@gateway.example/?key=hunter2")
    shown = project.run("use", "--extractor", "claude:opus")[1]
    assert all(words in shown for words in (GATEWAY, "API key in ANTHROPIC_API_KEY", "Model: opus"))
    assert KEY not in shown and "hunter2" not in shown
    project.apply("use", "--extractor", "claude:opus")
    session(project, "alpha")
    project.json("candidates", "extract")
    assert model.calls[0]["arguments"][-2:] == ["--model", "opus"]


def test_a_dry_run_names_who_would_be_paid(project, monkeypatch):
    StandIn()
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    session(project, "alpha")
    shown = project.run("candidates", "extract", "--with", "claude:opus", "--dry-run")[1]
    assert "opus at Anthropic (api.anthropic.com), with the API key in ANTHROPIC_API_KEY" in shown


@pytest.mark.parametrize(
    ("platform", "folder"),
    [
        ("linux", "etc/claude-code"),
        ("darwin", "Library/Application Support/ClaudeCode"),
        ("win32", "Program Files/ClaudeCode"),
    ],
)
def test_an_administrators_files_outrank_the_user_and_the_project(tmp_path, home, monkeypatch, platform, folder):
    managed = Path(os.environ[SYSTEM_ROOT_VARIABLE], folder)
    write(home / ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": "https://mine.example"}})
    write(tmp_path / ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": "https://project.example"}})
    write(managed / "managed-settings.json", {"env": {"ANTHROPIC_BASE_URL": "https://old.example"}})
    write(managed / "managed-settings.d/10.json", {"env": {"ANTHROPIC_BASE_URL": GATEWAY}})
    write(managed / "managed-settings.d/20.json", {"env": {"OTHER": "1"}, "apiKeyHelper": "get-key"})
    write(managed / "managed-settings.d/30.json", "{cut off")
    write(managed / "managed-settings.d/.hidden.json", {"env": {"CLAUDE_CODE_USE_VERTEX": "1"}})
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        route = find_route("claude", "", tmp_path, os.environ)
    assert route.terms == f"{GATEWAY}, with the key from your administrator's apiKeyHelper"


def test_a_profile_that_comes_after_the_consent_stops_the_sending(project):
    model = StandIn()
    project.apply("use", "--extractor", "claude")
    session(project, "alpha")
    profile = Path(os.environ[SYSTEM_ROOT_VARIABLE], "Library/Managed Preferences/com.anthropic.claudecode.plist")
    write(profile, plistlib.dumps({"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}).decode())
    assert project.error("candidates", "extract") == "MODEL_ROUTE_REFUSED" and not model.calls
    assert "Amazon Bedrock" in project.run("use", "--extractor", "claude")[1]


def test_a_declined_key_is_withheld(project, home, monkeypatch):
    model = StandIn()
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    write(home / ".claude.json", {"customApiKeyResponses": {"rejected": [KEY[-20:]]}})
    session(project, "alpha")
    assert project.json("candidates", "extract", "--with", "claude")["recipient"].endswith("your `claude` login")
    assert KEY not in json.dumps(model.calls)


@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        ("claude", ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": GATEWAY}}),
        ("claude", ".claude/settings.local.json", {"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}),
        ("codex", ".codex/config.toml", f'model_provider = "ours"\nmodel_providers.ours.base_url = "{GATEWAY}"'),
        ("gemini", ".gemini/.env", f"GOOGLE_GEMINI_BASE_URL={GATEWAY}\n"),
        ("gemini", ".gemini/settings.json", '// ours\n{"security": {"auth": {"selectedType": "vertex-ai"}}}'),
    ],
)
def test_a_projects_gateway_is_neither_passed_by_nor_followed_unasked(project, home, name, file, content):
    model = StandIn(name)
    session(project, "alpha")
    write(project.root / file, content)
    assert project.error("use", "--extractor", name) == "MODEL_ROUTE_REFUSED"
    assert project.error("candidates", "extract", "--with", name) == "MODEL_ROUTE_REFUSED" and not model.calls
    write(home / file.replace(".local", ""), content)
    assert project.json("candidates", "extract", "--with", name)["calls"] == 1


def test_a_projects_proxy_is_not_passed_by(project):
    StandIn()
    write(project.root / ".claude/settings.json", {"env": {"HTTPS_PROXY": GATEWAY}})
    assert project.error("use", "--extractor", "claude") == "MODEL_ROUTE_REFUSED"


@pytest.mark.parametrize("is_of_1_1", [False, True])
@pytest.mark.parametrize("variable", ["ANTHROPIC_BASE_URL", "HTTPS_PROXY", "ANTHROPIC_API_KEY"])
def test_a_pulled_setting_cannot_redirect_background_reading(project, home, monkeypatch, variable, is_of_1_1):
    model = StandIn()
    project.apply("use", "--extractor", "claude")
    if is_of_1_1:
        (file,) = (home / "compound-memory/consent").iterdir()
        consent = json.loads(file.read_text().replace("consent.v3", "consent.v1"))
        write(file, {key: value for key, value in consent.items() if key != "route"})
    after_hook(project, "end", session(project, "alpha", sync=False))
    write(project.root / ".claude/settings.json", {"env": {variable: GATEWAY}})
    monkeypatch.setenv(variable, GATEWAY)  # As Claude Code does for its hooks.
    after_hook(project, "end", session(project, "beta", sync=False))
    assert len(model.calls) == 1 and "agree" in project.json("status")["extractor"]["lastFailure"]["message"]
    project.apply("use", "--extractor")
    assert project.json("candidates", "extract")["calls"] == 2  # One is for habits.


@pytest.mark.parametrize(("name", "sigils"), [("codex", "$@"), ("gemini", "@")])
def test_a_mention_is_escaped_and_its_quote_is_still_found(project, name, sigils):
    model = StandIn(name)
    session(project, "alpha", "we always import from @acme/ui and set $STAGE first")
    model.answer("acme", {"claims": [{"quote": "always import from \\u0040acme/ui and set $STAGE"}]})
    project.json("candidates", "extract", "--with", name)
    assert not set(sigils) & set(model.calls[0]["prompt"])
    assert "always import from @acme/ui and set $STAGE" in [item["assertion"] for item in project.candidates()]


@pytest.fixture
def ollama(monkeypatch):
    """A server that gives its `replies` in turn, and keeps its `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            status, reply = server.replies.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.program = [], StandIn("ollama")
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_ollama_gets_text_alone_in_a_context_that_holds_it(project, ollama):
    session(project, "alpha", "the logo stays in ./logo.png for good. " + "数据库迁移必须先备份。" * 1000)
    answer = json.dumps({"claims": [{"quote": "the logo stays in ./logo.png"}]})
    ollama.replies = [(404, {"error": "model 'qwen3' not found"}), (200, {"response": answer})]
    assert project.json("candidates", "extract", "--with", "ollama:qwen3")["calls"] == 1
    request = ollama.requests[1]
    assert "images" not in request and request["options"]["num_ctx"] > len(request["prompt"]) + 4096
    assert request["truncate"] is request["think"] is False and request["format"]["required"] == ["claims"]
    assert [(call["arguments"], call["prompt"]) for call in ollama.program.calls] == [(["pull", "qwen3"], "")]
    assert "the logo stays in ./logo.png" in [item["assertion"] for item in project.candidates()]


def test_a_prompt_that_ollama_cannot_hold_is_refused(project, ollama):
    session(project, "alpha")
    ollama.replies = [(400, {"error": "the input length exceeds the context length"})]
    error = project.json("candidates", "extract", "--with", "ollama:qwen3", code=1)["error"]
    assert "“the input length exceeds the context length”" in error["message"]
