"""The hook events that a recorded Claude Code or Codex session would have fired."""

import json

NOT_TYPED = ("[Request interrupted", "<local-command-", "<bash-")


def events_of(provider, lines):
    """Each event's payload, with the number of the record at which the agent reads the reply."""
    yield 0, _event("SessionStart", source="startup")
    yield from {"claude": _of_claude, "codex": _of_codex}[provider](map(json.loads, lines))


def _of_claude(records):
    calls, last_said = {}, None
    for number, record in enumerate(records):
        if record.get("subtype") == "compact_boundary":
            yield number, _event("SessionStart", source="compact")
        if record.get("isSidechain") or record.get("isMeta") or record.get("isCompactSummary"):
            continue
        content = record.get("message", {}).get("content", ())
        for part in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if part["type"] == "tool_use":
                last_said = None
                calls[part["id"]] = {"tool_name": part["name"], "tool_input": part["input"], "tool_use_id": part["id"]}
                yield number, _event("PreToolUse", **calls[part["id"]])
            elif part["type"] == "tool_result" and (call := calls.pop(part["tool_use_id"], None)):
                result = part.get("content", "")
                if part.get("is_error"):
                    yield number, _event("PostToolUseFailure", **call, error=str(result))
                else:
                    yield number, _event("PostToolUse", **call, tool_response={"stdout": str(result)})
            elif part["type"] == "text" and record["type"] == "assistant":
                last_said = number
            elif part["type"] == "text":
                # A turn that the person cut short fires no Stop.
                if last_said is not None and not part["text"].startswith(NOT_TYPED[0]):
                    yield last_said, _event("Stop", stop_hook_active=False)
                last_said = None
                if not part["text"].startswith(NOT_TYPED):
                    yield number, _event("UserPromptSubmit", prompt=part["text"])
    if last_said is not None:
        yield last_said, _event("Stop", stop_hook_active=False)


def _of_codex(records):
    calls = {}
    for number, record in enumerate(records):
        item = record.get("payload", {})
        kind, key = item.get("type", ""), item.get("call_id")
        if record["type"] == "compacted":
            yield number, _event("SessionStart", source="compact")
        elif kind == "user_message":
            yield number, _event("UserPromptSubmit", prompt=item["message"])
        elif kind == "task_complete":
            yield number, _event("Stop", stop_hook_active=False)
        elif item.get("name") in ("exec_command", "apply_patch"):
            is_patch = item["name"] == "apply_patch"
            given = {"command": item["input"] if is_patch else json.loads(item["arguments"])["cmd"]}
            calls[key] = {"tool_name": "apply_patch" if is_patch else "Bash", "tool_input": given, "tool_use_id": key}
            yield number, _event("PreToolUse", **calls[key])
        elif kind.endswith("call_output") and key in calls:
            yield number, _event("PostToolUse", **calls.pop(key), tool_response=item["output"])


def _event(name, **payload):
    return {"hook_event_name": name, **payload}
