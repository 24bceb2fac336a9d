"""The vendors' formats as the clouds and a keyed gateway serve them: each has its own address, sign-in and prices."""

import base64
import json
import struct
import zlib

from app.sandbox.models.chat import Chat
from app.sandbox.models.wire import KEY, RequestRejected, require
from tests.support.providers.anthropic import Anthropic
from tests.support.providers.gemini import Gemini
from tests.support.providers.openai import Responses

PROJECT = "acme-plans"
AWS_KEY_ID = "SANDBOXKEYID"
GOOGLE_TOKEN = "sandbox-google-token"
AWS_ERRORS = {400: "validationException", 429: "throttlingException"}


def require_bearer(http, token):
    if http.headers.get("authorization") != f"Bearer {token}":
        raise RequestRejected(401, "The request had invalid credentials")


class Gateway(Chat):
    provider = "gateway"
    path = "/gateway/v1/chat/completions"

    def env(self, url):
        return {
            "PLAN_PANEL_GATEWAY_URL": f"{url}/gateway/v1",
            "PLAN_PANEL_GATEWAY_KEY": KEY,
            "PLAN_PANEL_MODEL_STANDARD": "gateway:anthropic/claude-sonnet-5-6",
        }

    def authenticate(self, http):
        require_bearer(http, KEY)


class Bedrock(Anthropic):
    provider = "bedrock"
    path = "/model/{model}/invoke-with-response-stream"
    price_list = "aws"
    request_id_header = "x-amzn-requestid"
    content_type = "application/vnd.amazon.eventstream"
    models = frozenset(f"{profile}.anthropic.{name}" for profile in ("global", "us") for name in Anthropic.models)

    def env(self, url):
        return {
            "PLAN_PANEL_CLOUDS": self.provider,
            "ANTHROPIC_BEDROCK_BASE_URL": url,
            "AWS_REGION": "us-east-1",
            "AWS_BEARER_TOKEN_BEDROCK": KEY,
        }

    def authenticate(self, http):
        authorization = http.headers.get("authorization", "")
        signed = authorization.startswith(f"AWS4-HMAC-SHA256 Credential={AWS_KEY_ID}/") and "/bedrock/" in authorization
        if not signed and authorization != f"Bearer {KEY}":
            raise RequestRejected(403, "The security token included in the request is invalid.")

    def parse(self, http, body):
        require(body.pop("anthropic_version", None), "anthropic_version: Field required")
        require(not body.keys() & {"model", "stream"}, "Extra inputs are not permitted")
        return self.read(body | {"model": http.path_params["model"], "stream": True})

    def error(self, rejected):
        return {"message": str(rejected)}

    def error_event(self, rejected):
        kind = AWS_ERRORS.get(rejected.status, "internalServerException")
        return f"event: {kind}\ndata: {json.dumps(self.error_body(rejected))}\n\n"

    def encode(self, events):
        frames = []
        for event in filter(None, events.split("\n\n")):
            name, _, data = event.removeprefix("event: ").partition("\ndata: ")
            if name.endswith("Exception"):
                frames.append(_frame({":message-type": "exception", ":exception-type": name}, data))
            else:
                chunk = json.dumps({"bytes": base64.b64encode(data.encode()).decode()})
                frames.append(_frame({":message-type": "event", ":event-type": "chunk"}, chunk))
        return b"".join(frames)


class Mantle(Anthropic):
    provider = "bedrock-mantle"
    path = "/mantle/anthropic/v1/messages"
    price_list = "aws"
    models = frozenset(f"anthropic.{name}" for name in Anthropic.models)

    def env(self, url):
        return {
            "PLAN_PANEL_CLOUDS": self.provider,
            "ANTHROPIC_BEDROCK_MANTLE_BASE_URL": f"{url}/mantle/anthropic",
            "AWS_REGION": "us-east-1",
            "AWS_BEARER_TOKEN_BEDROCK": KEY,
        }

    def authenticate(self, http):
        require_bearer(http, KEY)


def _frame(headers, payload):
    """One message of AWS's event stream: its lengths, string headers and payload, with two checksums."""
    head = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in headers.items()
    )
    body = payload.encode()
    lengths = struct.pack(">II", 16 + len(head) + len(body), len(head))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + head + body
    return message + struct.pack(">I", zlib.crc32(message))


class VertexClaude(Anthropic):
    provider = "vertex-claude"
    path = f"/v1/projects/{PROJECT}/locations/us-east5/publishers/anthropic/models/{{model}}:streamRawPredict"
    price_list = "google"

    def env(self, url):
        return {
            "PLAN_PANEL_CLOUDS": self.provider,
            "ANTHROPIC_VERTEX_BASE_URL": f"{url}/v1",
            "ANTHROPIC_VERTEX_PROJECT_ID": PROJECT,
            "CLOUD_ML_REGION": "us-east5",
        }

    def authenticate(self, http):
        require_bearer(http, GOOGLE_TOKEN)

    def parse(self, http, body):
        require(body.pop("anthropic_version", None), "anthropic_version: Field required")
        require("model" not in body, "model: Extra inputs are not permitted")
        return self.read(body | {"model": http.path_params["model"]})


class VertexGemini(Gemini):
    provider = "vertex-gemini"
    path = f"/v1beta1/projects/{PROJECT}/locations/global/publishers/google/models/{{model}}:{{method}}"

    def env(self, url):
        return {"PLAN_PANEL_CLOUDS": self.provider, "GOOGLE_VERTEX_BASE_URL": url, "GOOGLE_CLOUD_PROJECT": PROJECT}

    def authenticate(self, http):
        require_bearer(http, GOOGLE_TOKEN)


class Foundry(Anthropic):
    provider = "foundry"
    path = "/anthropic/v1/messages"
    price_list = "azure"

    def env(self, url):
        return {
            "PLAN_PANEL_CLOUDS": self.provider,
            "ANTHROPIC_FOUNDRY_BASE_URL": f"{url}/anthropic",
            "ANTHROPIC_FOUNDRY_API_KEY": KEY,
        }


class Azure(Responses):
    provider = "azure"
    path = "/openai/v1/responses"
    price_list = "azure"
    request_id_header = "apim-request-id"

    def env(self, url):
        return {"PLAN_PANEL_CLOUDS": self.provider, "AZURE_OPENAI_ENDPOINT": url, "AZURE_OPENAI_API_KEY": KEY}
