"""Claude on Amazon Bedrock. AWS's libraries are an extra, so they may be missing."""

from collections.abc import Callable

import anthropic

from app.llm.errors import ProviderError
from app.llm.providers.addresses import ApiAddress
from app.llm.providers.anthropic import MESSAGES_PATH, AnthropicClient, sdk_options
from app.llm.providers.exchange import ProviderRequest, Reply
from app.llm.settings import ModelSettings, reveal

NO_REGION = "neither AWS_REGION nor the AWS profile names one"
BedrockSdk = anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicBedrockMantle


class BedrockClient(AnthropicClient):
    async def stream(self, request: ProviderRequest, reply: Reply) -> None:
        from botocore.eventstream import ParserError

        try:
            await super().stream(request, reply)
        except ParserError:
            raise ProviderError.dropped() from None


def connect(settings: ModelSettings) -> BedrockClient:
    return _connect(anthropic.AsyncAnthropicBedrock, settings.bedrock_base_url, settings)


def mantle(settings: ModelSettings) -> BedrockClient:
    """Bedrock's second endpoint, which speaks Anthropic's own API and stays in one region."""
    url = settings.mantle_base_url and ApiAddress.of(settings.mantle_base_url, ending=MESSAGES_PATH).root
    return _connect(anthropic.AsyncAnthropicBedrockMantle, url, settings)


def _connect(make_sdk: Callable[..., BedrockSdk], url: str | None, settings: ModelSettings) -> BedrockClient:
    try:
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise ProviderError("boto3 is not installed", "no_extra") from None
    options = sdk_options(settings)
    try:
        sdk = make_sdk(api_key=reveal(settings.bedrock_token), aws_region=settings.aws_region, base_url=url, **options)
    except (ValueError, anthropic.AnthropicError):
        raise ProviderError(NO_REGION, "no_region") from None
    except BotoCoreError as error:
        raise ProviderError.signed_out(error) from None
    if not (sdk.aws_region or settings.bedrock_token):  # Given an address, Mantle's SDK misses this only as it signs.
        raise ProviderError(NO_REGION, "no_region")
    # With no credentials at all, the SDK raises a bare RuntimeError.
    return BedrockClient(sdk, (BotoCoreError, ClientError, RuntimeError))
