"""Source references, protected paths and file names."""

import re
import unicodedata
from urllib.parse import quote, unquote, urlsplit

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import holds_secret
from compound_memory.core.text.visible import visible

MAX_LOCATOR_CHARS = 512
MAX_NAME_CHARS = 100
MAX_SLUG_BYTES = 80

_WEB_URL = re.compile(r"https?:", re.IGNORECASE)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_ACTIVE_SCHEME = re.compile(r"(?:^|:)\s*(?:javascript|vbscript|livescript|data|blob|jar|view-source|about):", re.I)
_PARENT_SEGMENT = re.compile(r"(?:^|[/:])\s*\.\.\s*(?:[/?#;]|$)")
_ROOTED = re.compile(r"/|~|[a-z]:(?!\s)|\$\{?(?:home|userprofile)\b|%\w+%", re.IGNORECASE)
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+):", re.IGNORECASE)
_USER_INFO = re.compile(r"://(?!git@)[^/?#]*@|^[^\s/:@]+:[^\s/@]+@[\w.-]+[:/]")

_PROTECTED_FOLDERS = frozenset({".ssh", ".gnupg", ".aws", ".azure", ".kube", ".git", ".secrets", ".password-store"})
_CREDENTIAL_WORD = re.compile(r"\.?(?:credentials?|secrets?|tokens?|passwords?|api[-_]?keys?)")
_PROTECTED_FILE = re.compile(
    r"""\.env.*|.*\.env|id_(?:rsa|dsa|ecdsa|ed25519).*|[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials)
    |\.(?:dockercfg|vault-token|my\.cnf|s3cfg|boto)|kubeconfig|auth\.json|oauth_creds\.json
    |(?:client[-_]secret|service[-_]?account).*\.json|.*[-_.](?:credentials|secrets)\.(?:json|ya?ml|toml|ini|csv|txt)
    |.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfstate)(?:\.(?:bak|backup|old|orig))?""",
    re.VERBOSE | re.DOTALL,
)
_PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


def minimize(ref: str) -> str:
    """The form of a source reference that is safe to keep and share, or `UNSAFE_LOCATOR`."""
    ref = ref.strip()
    if "\n" in ref or "\t" in ref or visible(ref) != ref:
        raise _unsafe("holds a line break or a control character")
    ref = _minimize_url(ref) if _WEB_URL.match(ref) else ref.replace("\\", "/")
    if not 1 <= len(ref) <= MAX_LOCATOR_CHARS:
        raise _unsafe(f"must have 1 to {MAX_LOCATOR_CHARS} characters")
    plain = _fully_decoded(ref)
    if visible(plain) != plain or "\n" in plain:
        raise _unsafe("holds an encoded control character")
    if holds_secret(ref) or holds_secret(plain) or _USER_INFO.search(ref):
        raise _unsafe("holds a credential")
    if _PARENT_SEGMENT.search(plain):
        raise _unsafe("has a `..` segment")
    if not _WEB_URL.match(ref):
        _check_local(plain)
    return ref


def is_protected(path: str) -> bool:
    """Whether a path, relative to the project, names a file that usually holds credentials."""
    # Windows ignores case, and dots and spaces at the end of a name.
    *folders, name = (part.rstrip(". ") for part in path.replace("\\", "/").rstrip("/").lower().split("/"))
    if any(part in _PROTECTED_FOLDERS or part.startswith(".env") for part in (*folders, name)):
        return True
    if name.endswith(_PROSE_SUFFIXES):
        return any(folder in {"secret", "secrets", "credentials"} for folder in folders[:1])
    return bool(_PROTECTED_FILE.fullmatch(name)) or any(
        _CREDENTIAL_WORD.fullmatch(part) for part in (*folders, name[:1] + name[1:].partition(".")[0])
    )


def safe_name(name: str) -> str:
    """A file's basename in ASCII letters, digits, `.`, `_` and `-`, keeping its extension when shortened."""
    basename = name.replace("\\", "/").rstrip("/").rpartition("/")[2]
    safe = re.sub(r"[^A-Za-z0-9._-]+", "-", basename)
    safe = _WINDOWS_DEVICE.sub(r"\g<0>_", safe, count=1) if _WINDOWS_DEVICE.match(safe) else safe
    if len(safe) > MAX_NAME_CHARS:
        extension = safe[safe.rfind(".") :] if "." in safe[-12:] else ""
        safe = safe[: MAX_NAME_CHARS - len(extension)] + extension
    return safe.rstrip(".") or "file"


def slug(title: str) -> str:
    """A lower-case file stem that keeps the letters of every script."""
    lowered = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", title[:1000]).lower())
    words = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in lowered).split()
    stem = "-".join(words).encode()[:MAX_SLUG_BYTES].decode(errors="ignore").rstrip("-")
    return f"{stem}-page" if _WINDOWS_DEVICE.match(stem) else stem or "untitled"


def _minimize_url(url: str) -> str:
    try:
        parts = urlsplit(url.replace("\\", "/"))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise _unsafe("is not a valid URL") from None
    if "@" in parts.netloc:
        raise _unsafe("holds a credential")
    if not host or " " in host:
        raise _unsafe("is not a valid URL")
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        authority += f":{port}"
    return f"{parts.scheme}://{authority}" + quote(_resolve_dots(parts.path), safe="/%:@!$&'()*+,;=[]|^")


def _resolve_dots(path: str) -> str:
    """Resolve `.` and `..` as a browser does; within a URL they cannot leave the site."""
    segments: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del segments[-1:]
        elif dots != ".":
            segments.append(segment)
    return "/" + "/".join([*segments, ""] if dots in {".", ".."} else segments)


def _fully_decoded(ref: str) -> str:
    while (decoded := unicodedata.normalize("NFKC", unquote(ref))) != ref:
        ref = decoded
    return ref.replace("\\", "/").strip()


def _check_local(ref: str) -> None:
    if _ACTIVE_SCHEME.search(ref.replace("\t", "")) and not re.match(r"(?i)(?:data|about): [^,/]*$", ref):
        raise _unsafe("uses a scheme that can run code or embed content")
    scheme = _SCHEME.match(ref)
    path = ref[scheme.end() :].lstrip() if scheme else ref
    is_remote = scheme is not None and scheme[1].lower() not in {"file", "smb"} and re.match(r"//[^/]", path)
    if _ROOTED.match(path) and not is_remote:
        raise _unsafe("is an absolute path")


def _unsafe(cause: str) -> CompoundMemoryError:
    # The reference is not repeated: it may hold a secret.
    advice = "Give a path relative to the project, a plain https URL or a label such as note:standup."
    return CompoundMemoryError("UNSAFE_LOCATOR", f"The source reference {cause}. {advice}")
