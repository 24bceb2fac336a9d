"""A client for each provider. Each module imports its SDK, so it is loaded only when it is used."""

from pydantic import SecretStr

from app.llm.providers.exchange import ProviderClient
from app.llm.settings import ModelSettings


def connect(provider: str, settings: ModelSettings) -> ProviderClient:
    match provider, settings:
        case "anthropic", ModelSettings(anthropic_api_key=SecretStr() as key):
            from app.llm.providers.anthropic import AnthropicClient

            return AnthropicClient(key.get_secret_value(), settings.anthropic_base_url)
        case "openai", ModelSettings(openai_api_key=SecretStr() as key):
            from app.llm.providers.openai import ResponsesClient

            return ResponsesClient(key.get_secret_value(), settings.openai_base_url)
        case "gemini", ModelSettings(gemini_api_key=SecretStr() as key):
            from app.llm.providers.gemini import GeminiClient

            return GeminiClient(key.get_secret_value(), settings.google_gemini_base_url)
        case "local", ModelSettings(local_url=str(url)):
            from app.llm.providers.openai import LocalClient

            return LocalClient(url)
    raise LookupError(f"the {provider} provider is not set up")
