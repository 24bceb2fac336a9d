"""A client for each provider. Each module imports its SDK, so it is loaded only when it is used."""

from pkgutil import resolve_name

from app.llm.catalog import PROVIDERS
from app.llm.providers.exchange import ProviderClient
from app.llm.settings import ModelSettings


def connect(provider: str, settings: ModelSettings) -> ProviderClient:
    """Makes no request. Raises ProviderError if the provider's set-up is incomplete."""
    client: ProviderClient = resolve_name(f"{__name__}.{PROVIDERS[provider].connect}")(settings)
    return client
