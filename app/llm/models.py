"""The models that this process can reach, and one client for each provider."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any, get_args

from app.llm.catalog import HOSTED_VENDORS, Model, Tier, provider_named
from app.llm.errors import Option, ProviderError, TimedOut
from app.llm.prices import Rates, TokenUsage, list_price, price
from app.llm.providers import connect
from app.llm.providers.exchange import ProviderClient, ProviderRequest, Reply
from app.llm.question import Question
from app.llm.settings import ModelSettings
from app.llm.warmup import Warmup

Slots = Callable[[str], AbstractAsyncContextManager[object]]

TIMEOUTS_IN_ONE_CALL = 12  # A stream that never falls silent must still end.


class Models:
    """The models that are set up, and their clients. `slots` caps how many calls a provider gets at once."""

    def __init__(self, settings: ModelSettings, slots: Slots | None = None) -> None:
        self.settings = settings
        self.warmup = Warmup()
        self._slots = slots
        self._clients: dict[str, ProviderClient] = {}
        # By answer too, since a provider may refuse one schema and take another.
        self._refused: defaultdict[tuple[Model, type], set[Option]] = defaultdict(set)

    @property
    def vendors(self) -> list[str]:
        """Who made the models that can be asked. The vendor that does most of the work is first."""
        return list(dict.fromkeys(model.vendor for model in self._reachable("standard")))

    def chain(self, tier: Tier, vendor: str | None = None) -> list[Model]:
        """The models to try, in order. A tier that the operator set gets no fallback that they did not name."""
        chosen = self._enabled(self.chosen(tier))
        if not vendor:
            return chosen
        maker = provider_named(vendor)
        others = [model for model in self._reachable(tier) if model.vendor == maker]
        return [model for model in chosen if model.vendor == maker] or others[:1]

    def chosen(self, tier: Tier) -> list[Model]:
        """What the settings pick for the tier, whether or not its provider is set up.

        Someone who chose a server or a cloud does not expect another tier to go anywhere else.
        """
        named = self.settings.named_models()
        if named[tier]:
            return list(named[tier])
        with_defaults = (*self.settings.clouds, *HOSTED_VENDORS)
        own = [chain[0] for chain in named.values() if chain and chain[0].provider not in with_defaults]
        providers = self.settings.clouds or filter(self.settings.enables, HOSTED_VENDORS)
        return own[:1] or [self._default(provider, tier) for provider in providers]

    def _default(self, provider: str, tier: Tier) -> Model:
        """The provider's model for the tier. Someone who named one that keeps to a region gets no global one."""
        regional = (
            model for model in self.settings.all_named() if model.provider == provider and model.keeps_to_a_region
        )
        return next(regional, Model.default(provider, tier))

    def _reachable(self, tier: Tier) -> list[Model]:
        """Every model that could serve the tier, the most fitting first."""
        defaults = [self._default(provider, tier) for provider in (*self.settings.clouds, *HOSTED_VENDORS)]
        return self._enabled([*self.chosen(tier), *defaults, *self.settings.all_named()])

    def _enabled(self, models: list[Model]) -> list[Model]:
        return [model for model in models if self.settings.enables(model.provider)]

    def chain_for(self, question: Question[Any]) -> list[Model]:
        """The models that the operator's settings would put this question to, in order."""
        if question.model:
            return self._enabled([question.model])
        return self.chain(question.tier, question.vendor)

    def substitute(self, model: Model) -> Model | None:
        """What to ask if the model is closed to the account. One that the operator named has no substitute."""
        return None if model in self.settings.all_named() else model.next_best

    def may_answer(self, question: Question[Any], model: Model) -> bool:
        return any(model in (each, self.substitute(each)) for each in self.chain_for(question))

    def takes_images(self, model: Model) -> bool:
        """Whether the model is sent a question's images. One from an unknown maker is, if the operator listed it."""
        return model.vendor in HOSTED_VENDORS or model in self.settings.image_models

    def tier_takes_images(self, tier: Tier, vendor: str | None = None) -> bool:
        """Whether the tier's first model takes images. A fallback may not, so check the one that answered too."""
        return any(map(self.takes_images, self.chain(tier, vendor)[:1]))

    def request(self, question: Question[Any], model: Model) -> ProviderRequest:
        """The question as this model is sent it."""
        request = ProviderRequest.of(question, model)
        if model.provider == "local":  # Its prompt and its answer share one short context.
            request = replace(request, thinking_tokens=0)
        return request if self.takes_images(model) else request.without_images()

    def price(self, model: Model, usage: TokenUsage) -> float:
        """USD at the operator's price for the model, or else at its list price."""
        rates = self._own_rates(model)
        return rates.price(usage) if rates else price(model, usage, self.settings.gateway_url)

    def knows_price(self, model: Model) -> bool:
        return bool(self._own_rates(model)) or list_price(model, TokenUsage(), self.settings.gateway_url) is not None

    def _own_rates(self, model: Model) -> Rates | None:
        by_name = {str(priced).lower(): rates for priced, rates in self.settings.prices.items()}
        return by_name.get(str(model).lower())

    def estimate(
        self, tier: Tier, input_tokens: int, output_tokens: int, *, cached_tokens: int = 0, vendor: str | None = None
    ) -> float:
        """USD for one call to the tier's first model, or 0 with none. `cached_tokens` are part of `input_tokens`."""
        usage = TokenUsage(input_tokens, min(cached_tokens, input_tokens), output_tokens=output_tokens)
        chain = self.chain(tier, vendor)
        return self.price(chain[0], usage) if chain else 0.0

    def preload(self) -> None:
        """Imports the prices, and the SDKs that a review would call. It blocks for a second or so."""
        for tier in get_args(Tier):
            for model in self.chain(tier):
                self.price(model, TokenUsage())
                with suppress(ProviderError):  # The first call will report it.
                    self._client(model.provider)

    def slot(self, provider: str) -> AbstractAsyncContextManager[object]:
        return self._slots(provider) if self._slots else nullcontext()

    async def send(self, request: ProviderRequest, reply: Reply) -> None:
        """One paid call, made inside a `slot`. `reply` fills as it arrives, so a broken call can still be billed.

        No list says which options a model takes on each route. So one that is refused, which costs nothing, is left
        out from then on.
        """
        while True:
            without = self.refused_options(request.model, request.answer)
            try:
                return await self._send_once(replace(request, without=without), reply)
            except ProviderError as error:
                error.hide(self.settings.api_keys)
                blamed = [option for option in error.options if option not in without]
                if reply.started or not blamed:
                    raise
                self._refused[request.model, request.answer].add(blamed[0])

    def refused_options(self, model: Model, answer: type) -> frozenset[Option]:
        return frozenset(self._refused[model, answer])

    async def _send_once(self, request: ProviderRequest, reply: Reply) -> None:
        client = self._client(request.model.provider)
        reply.sent_at = time.monotonic()
        longest = self.settings.model_timeout * TIMEOUTS_IN_ONE_CALL
        try:
            async with asyncio.timeout(longest):
                await client.stream(request, reply)
        except TimeoutError:
            limit = f"{TIMEOUTS_IN_ONE_CALL} times the PLAN_PANEL_MODEL_TIMEOUT"
            raise TimedOut(f"no end after {longest:g} seconds, {limit}") from None
        if reply.stop is None:
            raise ProviderError.dropped()
        if reply.stop == "context_full":
            raise ProviderError(reply.reference, "too_long")

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    def _client(self, provider: str) -> ProviderClient:
        if provider not in self._clients:
            self._clients[provider] = connect(provider, self.settings)
        return self._clients[provider]
