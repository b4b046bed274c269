"""The scripted world behind each provider's own protocol, refusing what that provider refuses.

A dialect reads a request into the OpenAI chat form that `scripted` understands, raising `Refusal`
where the provider's docs say that it answers 400, and writes the reply with signed reasoning.
"""

import asyncio
import base64
import json
from collections import Counter

from aiohttp import web
from scripted import Server, completion, role_of

from wikiskill.util.hashing import digest

THOUGHT = "Let me see."
SIGNATURE = base64.b64encode(b"signed").decode()


class Refusal(Exception):
    pass


def refuse_if(condition, message):
    if condition:
        raise Refusal(message)


def text_of(content):
    if isinstance(content, list):
        return "".join(text_of(part.get("text") or part.get("content") or "") for part in content)
    return content or ""


def calls_in(message):
    listed = message.get("tool_calls", ())
    return [(c["function"]["name"], json.loads(c["function"]["arguments"])) for c in listed]


def turns(system, messages):
    first = [{"role": "system", "content": system}] if system else []
    return first + [{"role": role, "content": text} for role, text in messages]


class Chat:
    """OpenAI's chat completions, for a reasoning model."""

    path, key_header = "/v1/chat/completions", "Authorization"

    def read(self, body):
        self.check(body)
        return turns("", [(m["role"], text_of(m.get("content"))) for m in body["messages"]])

    def check(self, body):
        refuse_if(
            "max_tokens" in body,
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.",
        )
        refuse_if("temperature" in body, "Unsupported value: 'temperature' does not support 0.")
        refuse_if(
            body.get("tools") and body.get("reasoning_effort") != "none",
            "Function tools with reasoning_effort are not supported. Use /v1/responses.",
        )

    def write(self, message, body):
        ending = "tool_calls" if "tool_calls" in message else "stop"
        choice = {"index": 0, "message": self.signed(message), "finish_reason": ending}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        head = {"id": "r", "object": "chat.completion", "created": 0, "model": "m"}
        return head | {"system_fingerprint": "f", "choices": [choice], "usage": usage}

    def signed(self, message):
        return message

    def error(self, status, message):
        return {"error": {"code": status, "message": message}}


class Azure(Chat):
    path, key_header = "/openai/deployments/m/chat/completions", "api-key"

    def check(self, body):
        refuse_if("temperature" in body, "Unsupported value: 'temperature' does not support 0.")


def earlier_calls(body):
    return [message for message in body["messages"] if message.get("tool_calls")]


class DeepSeek(Chat):
    def check(self, body):
        refuse_if(
            any(m.get("reasoning_content") != THOUGHT for m in earlier_calls(body)),
            "The reasoning_content in the thinking mode must be passed back to the API.",
        )

    def signed(self, message):
        return message | {"reasoning_content": THOUGHT}


class OpenRouter(Chat):
    details = ({"type": "reasoning.text", "text": THOUGHT, "signature": SIGNATURE},)

    def check(self, body):
        for message in earlier_calls(body):
            signatures = [part.get("signature") for part in message.get("reasoning_details", ())]
            refuse_if(signatures != [SIGNATURE], "The reasoning_details must be preserved.")

    def signed(self, message):
        return message | {"reasoning": THOUGHT, "reasoning_details": list(self.details)}


class GeminiCompatible(Chat):
    extra = (("google", {"thought_signature": SIGNATURE}),)

    def check(self, body):
        refuse_if(
            any(
                m["tool_calls"][0].get("extra_content") != dict(self.extra)
                for m in earlier_calls(body)
            ),
            "Function call is missing a thought_signature. This is required for tools to work.",
        )

    def signed(self, message):
        for call in message.get("tool_calls", ()):
            call["extra_content"] = dict(self.extra)
        return message


class Responses(Chat):
    path = "/v1/responses"

    def read(self, body):
        refuse_if("temperature" in body, "Unsupported parameter: 'temperature'.")
        schema = body.get("text", {}).get("format", {}).get("schema", {"type": "object"})
        refuse_if(schema.get("type") != "object", "Invalid schema: the root must be an object.")
        refuse_if(
            body["max_output_tokens"] < 100,
            "Could not finish the message because max_tokens or model output limit was reached.",
        )
        found, items = [], body["input"]
        for before, item in zip([{}, *items], items, strict=False):
            if item.get("type") == "function_call":
                refuse_if(
                    before.get("encrypted_content") != SIGNATURE,
                    "A function_call was provided without its required reasoning item.",
                )
                found.append(("assistant", ""))
            elif item.get("type") == "function_call_output":
                found.append(("tool", item["output"]))
            elif item.get("type") != "reasoning":
                found.append((item["role"], text_of(item["content"])))
        return turns("", found)

    def write(self, message, body):
        summary = [{"type": "summary_text", "text": THOUGHT}]
        output = [{"type": "reasoning", "id": "rs_1", "summary": summary}]
        if "reasoning.encrypted_content" in body.get("include", ()):
            output[0]["encrypted_content"] = SIGNATURE
        for name, arguments in calls_in(message):
            call = {"type": "function_call", "id": "fc_1", "call_id": f"c{len(body['input'])}"}
            output.append(call | {"name": name, "arguments": json.dumps(arguments)})
        if message["content"]:
            text = {"type": "output_text", "text": message["content"], "annotations": []}
            output.append(
                {"type": "message", "id": "msg_1", "role": "assistant", "content": [text]}
            )
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        return {
            "id": "resp_1",
            "object": "response",
            "model": "m",
            "status": "completed",
            "output": output,
            "usage": usage,
        }


class Anthropic:
    """It also bills as Anthropic does, at four characters a token."""

    path, key_header = "/v1/messages", "Authorization"

    def __init__(self):
        self.cached, self.tokens = set(), Counter()

    def read(self, body):
        refuse_if("temperature" in body, "`temperature` is deprecated for this model.")
        refuse_if(
            json.dumps(body).count("cache_control") > 4, "A maximum of 4 blocks with cache_control."
        )
        for position, message in enumerate(body["messages"]):
            if message["role"] == "assistant" and "tool_use" in str(message):
                first = message["content"][0]
                refuse_if(first["type"] != "thinking", "Expected a `thinking` block first.")
                refuse_if(
                    (first["thinking"], first["signature"])
                    != (THOUGHT, self.binding(body, position)),
                    "The block is bound to a different conversation.",
                )
        messages = [(m["role"], text_of(m["content"])) for m in body["messages"]]
        return turns(text_of(body.get("system")), messages)

    def binding(self, body, position):
        earlier = [text_of(message["content"]) for message in body["messages"][:position]]
        return digest(body.get("tools"), text_of(body.get("system")), earlier)

    def write(self, message, body):
        signature = self.binding(body, len(body["messages"]))
        content = [{"type": "thinking", "thinking": THOUGHT, "signature": signature}]
        for name, arguments in calls_in(message):
            content.append(
                {
                    "type": "tool_use",
                    "id": f"t{len(body['messages'])}",
                    "name": name,
                    "input": arguments,
                }
            )
        if message["content"]:
            content.append({"type": "text", "text": message["content"]})
        usage = self.usage(body)
        self.tokens.update(usage)
        head = {"id": "m", "type": "message", "role": "assistant", "model": body["model"]}
        return head | {"content": content, "stop_reason": "end_turn", "usage": usage}

    def usage(self, body):
        prefix, read, written = json.dumps(body.get("tools")), 0, 0
        for part in [body.get("system"), *(message["content"] for message in body["messages"])]:
            prefix += text_of(part)
            if prefix in self.cached:
                read = len(prefix) // 4
            if "cache_control" in str(part) and len(prefix) // 4 >= 1024:
                written = len(prefix) // 4
                # A cache can be read only once the request that writes it has been answered.
                asyncio.get_running_loop().call_later(0.01, self.cached.add, prefix)
        read = min(read, written)
        return {
            "input_tokens": len(prefix) // 4 - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written - read,
            "output_tokens": 10,
        }

    def dollars(self, read=0.3, write=3.75):
        rates = {"input_tokens": 3, "output_tokens": 15}
        rates |= {"cache_read_input_tokens": read, "cache_creation_input_tokens": write}
        return sum(rate * self.tokens[name] for name, rate in rates.items()) / 1e6

    def error(self, status, message):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}


class Gemini(Chat):
    path, key_header = "/v1beta/models/gemini-3-pro:generateContent", "x-goog-api-key"

    def read(self, body):
        found = []
        for message in body["contents"]:
            calls = [part for part in message["parts"] if "functionCall" in part]
            refuse_if(
                calls and calls[0].get("thoughtSignature") != SIGNATURE,
                "Function call is missing a thought_signature.",
            )
            found.append((message["role"].replace("model", "assistant"), text_of(message["parts"])))
        return turns(text_of(body.get("systemInstruction", {}).get("parts")), found)

    def write(self, message, body):
        parts = [{"text": message["content"]}] if message["content"] else []
        for name, arguments in calls_in(message):
            parts.append(
                {"functionCall": {"name": name, "args": arguments}, "thoughtSignature": SIGNATURE}
            )
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
        return {"candidates": [candidate], "usageMetadata": usage}


class Bedrock:
    path, key_header = "/model/anthropic.claude-sonnet-5/converse", "Authorization"
    reasoning = (("reasoningText", {"text": THOUGHT, "signature": SIGNATURE}),)

    def read(self, body):
        refuse_if(
            "temperature" in body["inferenceConfig"], "`temperature` is deprecated for this model."
        )
        for message in body["messages"]:
            if any("toolUse" in part for part in message["content"]):
                first = message["content"][0].get("reasoningContent")
                refuse_if(first != dict(self.reasoning), "Expected a `thinking` block first.")
        messages = [(m["role"], text_of(m["content"])) for m in body["messages"]]
        return turns(text_of(body.get("system")), messages)

    def write(self, message, body):
        content = [{"reasoningContent": dict(self.reasoning)}]
        for name, arguments in calls_in(message):
            content.append(
                {
                    "toolUse": {
                        "toolUseId": f"t{len(body['messages'])}",
                        "name": name,
                        "input": arguments,
                    }
                }
            )
        if message["content"]:
            content.append({"text": message["content"]})
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": "end_turn",
            "usage": {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110},
            "metrics": {"latencyMs": 1},
        }

    def error(self, status, message):
        return {"message": message}


class StrictServer(Server):
    """`failures` are answered first, each a status and a message. `sent` has every request."""

    def __init__(self, *dialects):
        super().__init__()
        self.dialects = {dialect.path: dialect for dialect in dialects}
        self.failures, self.sent, self.headers, self.refusals = [], [], [], []
        self.connections = set()

    async def _handle(self, request):
        self.connections.add(request.transport)
        dialect, body = self.dialects[request.path], await request.json()
        self.sent.append(body)
        self.headers.append({name.lower(): value for name, value in request.headers.items()})
        status = 400
        try:
            if "dummy" not in request.headers.get(
                dialect.key_header, request.headers.get("x-api-key", "")
            ):
                self.failures.append((401, "No key."))
            if self.failures:
                status, message = self.failures.pop(0)
                raise Refusal(message)
            refuse_if(
                isinstance(dialect, Azure) and "api-version" not in request.query, "No version."
            )
            neutral = {"messages": dialect.read(body)}
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            body = dialect.error(502 if status == 200 else status, str(refusal))
            return web.json_response(body, status=status)
        self.requests.append(neutral)
        reply = getattr(self, role_of(neutral))(neutral)
        message = (completion(reply) if isinstance(reply, str) else reply)["choices"][0]["message"]
        written = dialect.write(message, body)
        await asyncio.sleep(self.latency)
        return web.json_response(written)
