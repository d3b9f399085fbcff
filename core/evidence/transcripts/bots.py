"""Accounts that are programs."""

import re

# `gh` and git leave out the `[bot]` that GitHub's API adds, so the busiest are known by name.
_BOT = re.compile(
    r"\[bot\]|(?:^|[\s._-])bot(?:@|$)|^app/|^(?:dependabot|renovate|github-actions|github actions|coderabbitai|codecov"
    r"|copilot(?:-[\w-]+)?|gemini-code-assist|chatgpt-codex-connector|sonarqubecloud|vercel|netlify)(?:@|$)"
    r"|^(?:noreply@anthropic\.com|cursoragent@cursor\.com)$",
    re.IGNORECASE,
)
# These are programs only as logins on GitHub. In a commit, Claude may well be a person.
_APPS = frozenset(
    {
        "amazon-q-developer",
        "augmentcode",
        "claude",
        "codeant-ai",
        "codescene-delta-analysis",
        "cubic-dev-ai",
        "cursor",
        "deepsource-io",
        "devin-ai-integration",
        "ellipsis-dev",
        "github-advanced-security",
        "google-labs-jules",
        "graphite-app",
        "greptile-apps",
        "korbit-ai",
        "qodo-code-review",
        "qodo-merge-pro",
        "sourcery-ai",
    }
)


def is_bot(*names: str) -> bool:
    """Whether any of these logins, names or email addresses is a bot's."""
    return any(map(_BOT.search, names))


def is_bot_login(login: str) -> bool:
    return is_bot(login) or login.lower() in _APPS
