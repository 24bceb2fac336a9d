"""The models that this process can reach, and one client for each provider."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from app.llm.catalog import DEFAULT_MODELS, PROVIDER_VARIABLES, Model, Tier, provider_named
from app.llm.errors import ProviderError, TimedOut
from app.llm.prices import TokenUsage, price
from app.llm.providers import connect
from app.llm.providers.exchange import ProviderClient, ProviderRequest, Reply
from app.llm.question import Question
from app.llm.settings import ModelSettings
from app.llm.warmup import Warmup

Slots = Callable[[str], AbstractAsyncContextManager[object]]


class Models:
    """The models that are set up, and their clients. `slots` caps how many calls a provider gets at once."""

    def __init__(self, settings: ModelSettings, slots: Slots | None = None) -> None:
        self.settings = settings
        self.warmup = Warmup()
        self._slots = slots
        self._clients: dict[str, ProviderClient] = {}

    @property
    def vendors(self) -> list[str]:
        named = [model.provider for chain in self.settings.named_models().values() for model in chain]
        usable = [*named, *DEFAULT_MODELS]
        leading = [model.provider for model in self.chain("standard")]
        others = [provider for provider in PROVIDER_VARIABLES if provider in usable and self.settings.enables(provider)]
        return list(dict.fromkeys([*leading, *others]))

    def chain(self, tier: Tier, vendor: str | None = None) -> list[Model]:
        """The models to try, in order. A tier that the operator set gets no fallback that they did not name."""
        named = self.settings.named_models()
        defaults = [Model(provider, names[tier]) for provider, names in DEFAULT_MODELS.items()]
        if vendor:
            local = [model for chain in named.values() for model in chain if model.provider == "local"]
            choices = [
                [model for model in models if model.provider == provider_named(vendor)]
                for models in (named[tier], defaults, local[:1])
            ]
        else:
            # Someone who chose a local server does not expect the other tiers to leave the machine.
            local = [chain[0] for chain in named.values() if chain and chain[0].provider == "local"]
            choices = [list(named[tier]), local[:1], defaults]
        return [model for model in next(filter(None, choices), []) if self.settings.enables(model.provider)]

    def chain_for(self, question: Question[Any]) -> list[Model]:
        """The models that the operator's settings would put this question to, in order."""
        if question.model:
            return [question.model] if self.settings.enables(question.model.provider) else []
        return self.chain(question.tier, question.vendor)

    def takes_images(self, model: Model) -> bool:
        """Whether the model is sent a question's images. One on the operator's own server is, if they listed it."""
        return model.provider != "local" or model in self.settings.image_models

    def tier_takes_images(self, tier: Tier, vendor: str | None = None) -> bool:
        """Whether the tier's first model takes images. A fallback may not, so check the one that answered too."""
        return any(map(self.takes_images, self.chain(tier, vendor)[:1]))

    def request(self, question: Question[Any], model: Model) -> ProviderRequest:
        """The question as this model is sent it."""
        request = ProviderRequest.of(question, model)
        return request if self.takes_images(model) else request.without_images()

    def estimate(
        self, tier: Tier, input_tokens: int, output_tokens: int, *, cached_tokens: int = 0, vendor: str | None = None
    ) -> float:
        """USD for one call to the tier's first model, or 0 with none. `cached_tokens` are part of `input_tokens`."""
        usage = TokenUsage(input_tokens, min(cached_tokens, input_tokens), output_tokens=output_tokens)
        chain = self.chain(tier, vendor)
        return price(chain[0], usage) if chain else 0.0

    def preload(self) -> None:
        """Imports the SDKs and the prices. It blocks for a second or so."""
        for vendor in self.vendors:
            self._client(vendor)
            self.estimate("standard", 1, 1, vendor=vendor)

    def slot(self, provider: str) -> AbstractAsyncContextManager[object]:
        return self._slots(provider) if self._slots else nullcontext()

    async def send(self, request: ProviderRequest, reply: Reply) -> None:
        """One HTTP call, made inside a `slot`. `reply` fills as it arrives, so a broken call can still be billed."""
        client = self._client(request.model.provider)
        reply.sent_at = time.monotonic()
        try:
            async with asyncio.timeout(self.settings.model_timeout):
                await client.stream(request, reply)
        except TimeoutError:
            limit = f"{self.settings.model_timeout:g} seconds"
            raise TimedOut(f"no answer in {limit}, the PLAN_PANEL_MODEL_TIMEOUT") from None
        if reply.stop is None:
            raise ProviderError.dropped()

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    def _client(self, provider: str) -> ProviderClient:
        if provider not in self._clients:
            self._clients[provider] = connect(provider, self.settings)
        return self._clients[provider]
