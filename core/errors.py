"""The one error type that the core raises on purpose."""


class CompoundMemoryError(Exception):
    """A refusal or failure. `code` is stable; `message` names the cause and the next step."""

    def __init__(self, code: str, message: str, *, overrulable: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.overrulable = overrulable  # A guard refused, and `Operation.allow_flagged` gets past it.


def install_advice(extra: str) -> str:
    """How to add an extra's libraries to this install. It never names us: on PyPI that name is another program."""
    import sys
    from importlib.metadata import requires
    from importlib.util import find_spec

    listed = (line.partition(";") for line in requires("compound-memory") or ())
    libraries = " ".join(f'"{library.strip()}"' for library, _, marker in listed if f'extra == "{extra}"' in marker)
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return f"Run `{installer} {libraries}`."
