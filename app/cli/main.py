"""The entry point. An agent starts a hook after every tool call, so a hook is answered before anything else loads."""

import gc
import os
import sys


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    match words:
        case ["hook", event, "--provider", provider] if event.isalpha() and provider.isalpha():
            return _hook(event, provider, owns_process=argv is None)
    from compound_memory.app.cli.dispatch import dispatch

    return dispatch(words)


def _hook(event: str, provider: str, *, owns_process: bool) -> int:
    """Answer a hook without collecting garbage or shutting Python down, which would be a tenth of its time."""
    if owns_process:
        gc.disable()
    from compound_memory.app.agent.hooks import answer

    code = answer(event, provider)
    if owns_process:
        os._exit(code)
    return code
