"""A model on loopback that speaks the four APIs of the agents, plays a script, and keeps every request."""

import json
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    """A step of the script: call the shortest offered tool whose name ends in `tool`."""

    tool: str
    arguments: dict | str
    after_seconds: float = 0


@dataclass
class Request:
    body: dict
    # name: (namespace, declaration)
    tools: dict = field(init=False)

    def __post_init__(self):
        self.tools = dict(_declared(self.body.get("tools") or []))

    @property
    def texts(self):
        """Every string that the model is shown, besides its tools."""
        return list(_strings({key: value for key, value in self.body.items() if key != "tools"}))

    @property
    def text(self):
        return "\n".join(self.texts)


def _declared(tools, namespace=None):
    for tool in tools:
        if members := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _declared(members, tool.get("name"))
        elif name := tool.get("name") or tool.get("function", tool.get("custom", {})).get("name") or tool.get("type"):
            yield name, (namespace, tool)


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings(member)


class MockModel(ThreadingHTTPServer):
    """Requests that offer tools take the script's steps in turn. The rest, such as a title's, get `fallback`."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.play()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, *script, fallback="Done."):
        self.script, self.fallback, self.requests = list(script), fallback, []

    @property
    def turns(self):
        """The requests of the agent's own loop."""
        return [request for request in self.requests if request.tools]

    def step_for(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if request.tools and self.script else self.fallback
        if isinstance(step, Call):
            time.sleep(step.after_seconds)
            names = (name for name in request.tools if name.endswith(step.tool))
            return Call(min(names, key=len, default=step.tool), step.arguments)
        return step


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send("application/json", json.dumps({"data": [], "models": []}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        speak = next((speak for ending, speak in _APIS.items() if path.endswith(ending)), None)
        if speak is None:  # Token counts.
            self._send("application/json", json.dumps({"input_tokens": 10, "totalTokens": 10}))
            return
        request = Request(body)
        events = list(speak(self.server.step_for(request), request))
        if path.endswith(":generateContent"):
            self._send("application/json", json.dumps(events[0]))
            return
        named = speak in (_messages, _responses)
        lines = [f"event: {event.get('type')}\n" * named + f"data: {json.dumps(event)}\n\n" for event in events]
        self._send("text/event-stream", "".join(lines) + "data: [DONE]\n\n" * (speak is _chat))

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def _messages(step, request):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": request.body["model"]}
    if is_call := isinstance(step, Call):
        block = {"type": "tool_use", "id": _new_id("toolu"), "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if is_call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step, request):
    if not isinstance(step, Call):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": _new_id("call"), "name": step.tool, "input": step.arguments}
    elif step.tool == "tool_search":
        item = {
            "type": "tool_search_call",
            "call_id": _new_id("call"),
            "execution": "client",
            "arguments": step.arguments,
        }
    else:
        namespace, _, name = step.tool.rpartition(".")
        item = {"type": "function_call", "call_id": _new_id("call"), "name": name}
        item |= {"arguments": json.dumps(step.arguments), "namespace": namespace or request.tools.get(name, [None])[0]}
    response = {"id": _new_id("resp"), "usage": {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item | {"id": _new_id("item")}}
    yield {"type": "response.completed", "response": response}


def _gemini(step, request):
    part = {"functionCall": {"name": step.tool, "args": step.arguments}} if isinstance(step, Call) else {"text": step}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": len(request.text), "candidatesTokenCount": 1},
    }


def _chat(step, request):
    if is_call := isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": _new_id("call"), "type": "function", "function": function}]}
    else:
        delta = {"content": step}
    chunk = {"id": _new_id("chat"), "object": "chat.completion.chunk", "created": 1, "model": request.body["model"]}
    yield chunk | {"choices": [{"index": 0, "delta": delta | {"role": "assistant"}, "finish_reason": None}]}
    yield chunk | {
        "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if is_call else "stop"}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11},
    }


_APIS = {
    "/messages": _messages,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    ":generateContent": _gemini,
    "/chat/completions": _chat,
}
