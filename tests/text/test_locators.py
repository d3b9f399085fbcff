import pytest

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.locators import is_protected, minimize, safe_name, slug

PASSING = ["session:abc", "line-memory:lm_0a1b", "note:standup", "file:docs/a.md", "docs/a.md#L3", "meeting 2026-01-02"]
PASSING += ["v1..v2", "s3://bucket/a.md", "Q: standup", "ssh://git@example.com/a", "docs/100%.md", "metadata:notes"]
UNSAFE = ["", "a" * 513, "a\nb", "a\x1bb", "../a", "a/../b", "..\\a", "file:../a", "a/%2e%2e/b", "%252e%252e%252fa"]
UNSAFE += ["/etc/hosts", "C:\\a", "c:a", "\\\\host\\share", "~/a", "$HOME/a", "file:/a", "file:///a", "file://host/a"]
UNSAFE += ["file:C:/a", "JavaScript:x", "data:text/html,x", "vbscript:x", "ｊavascript:x", "https://", "https://a:b"]
UNSAFE += ["https://me:pw@example.com/", "ftp://me:pw@example.com/", "note:ghp" + "_" + "a1" * 18]


@pytest.mark.parametrize("ref", PASSING)
def test_relative_and_opaque_references_pass(ref):
    assert minimize(ref) == ref


@pytest.mark.parametrize(
    ("ref", "minimized"),
    [
        ("HTTPS://Example.COM:443/a/./x/../b?token=abc123def#top", "https://example.com/a/b"),
        ("http://example.com:8080", "http://example.com:8080/"),
        ("https://example.com/é b", "https://example.com/%C3%A9%20b"),
        (" docs\\adr\\1.md ", "docs/adr/1.md"),
    ],
)
def test_references_are_normalised_once_and_for_all(ref, minimized):
    assert minimize(ref) == minimized == minimize(minimized)


@pytest.mark.parametrize("ref", UNSAFE, ids=lambda ref: ascii(ref[:24]))
def test_unsafe_references_are_refused(ref):
    with pytest.raises(CompoundMemoryError) as raised:
        minimize(ref)
    assert raised.value.code == "UNSAFE_LOCATOR"


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        "app/.ENV.local",
        "prod.env",
        ".ssh/config",
        "a\\id_rsa",
        "tls/site.pem",
        "credentials.json",
        "token.txt",
        "secrets/db.md",
        ".npmrc",
    ],
)
def test_credential_files_are_protected(path):
    assert is_protected(path)


@pytest.mark.parametrize(
    "path", ["docs/tokens.md", "docs/secrets/rotation.md", "tokenizer.py", "environment.md", "keys.md", "./a.txt"]
)
def test_documents_about_credentials_are_not(path):
    assert not is_protected(path)


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("docs/Queue décision (1).md", "Queue-d-cision-1-.md"),
        ("NUL.md", "NUL_.md"),
        ("..", "file"),
        ("a" * 300 + ".md", "a" * 97 + ".md"),
    ],
)
def test_safe_name(name, safe):
    assert safe_name(name) == safe


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        ("Auth: Tokens / Keys?", "auth-tokens-keys"),
        ("Cafe\u0301 迁移", "café-迁移"),
        ("???", "untitled"),
        ("CON", "con-page"),
        ("迁" * 99, "迁" * 26),
    ],
)
def test_slug(title, stem):
    assert slug(title) == stem
