"""OpenAI's models on Azure."""

import openai

from app.llm.errors import ProviderError
from app.llm.providers.addresses import ApiAddress
from app.llm.providers.exchange import ProviderRequest, Reply
from app.llm.providers.openai import ResponsesClient, sdk_for, sdk_options, without_openai_account
from app.llm.settings import ModelSettings, reveal


class AzureClient:
    """Asks the v1 API, and the versioned one once v1 turns out to be missing, as it often is behind a company's proxy.

    A version alone does not decide, since other programs set one that is older than the Responses API.
    """

    def __init__(self, current: ResponsesClient, versioned: ResponsesClient) -> None:
        self._current = current
        self._versioned = versioned
        self._lacks_v1 = False

    async def stream(self, request: ProviderRequest, reply: Reply) -> None:
        if not self._lacks_v1:
            try:
                await self._current.stream(request, reply)
                return
            except ProviderError as error:
                if error.reason != "wrong_address":
                    raise
        await self._versioned.stream(request, reply)
        self._lacks_v1 = True

    async def aclose(self) -> None:
        await self._current.aclose()
        await self._versioned.aclose()


def connect(settings: ModelSettings) -> AzureClient | ResponsesClient:
    endpoint = ApiAddress.of(settings.azure_endpoint or "", ending="/openai(/.*)?")
    token = reveal(settings.azure_ad_token)
    key = reveal(settings.azure_api_key)
    # The v1 API needs no version, and takes a key or an Entra token as the bearer.
    current = ResponsesClient(sdk_for(token or key or "", ApiAddress.of(f"{endpoint.root}/openai/v1"), settings))
    version = endpoint.query.get("api-version") or settings.azure_api_version
    if not version:
        return current
    versioned = openai.AsyncAzureOpenAI(
        base_url=f"{endpoint.root}/openai",
        api_version=version,
        api_key=None if token else key,
        azure_ad_token=token,
        default_headers=without_openai_account(),
        **sdk_options(settings),
    )
    return AzureClient(current, ResponsesClient(versioned))
