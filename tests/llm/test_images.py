"""Images go with the shared prefix, to the models that take them."""

import pytest

from app.llm import Image, InMemoryLimit, OverBudget
from app.llm.saved import key_of

DIAGRAM = Image("image/png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
PHOTO = Image("image/jpeg", b"\xff\xd8\xff\xe0 a whiteboard")


async def test_images_arrive_whole_and_in_order(provider, connect, question, server):
    asker = connect(provider, PLAN_PANEL_IMAGE_MODELS="local:sandbox")
    await asker.ask(question(images=(DIAGRAM, PHOTO)))

    [request] = server.requests
    assert [Image(image.media_type, image.data) for image in request.images] == [DIAGRAM, PHOTO]
    assert request.blocks == ["The plan.", "Review it."]
    assert asker.cost_usd == request.usd
    assert asker.models.tier_takes_images("standard")


async def test_a_model_that_takes_no_images_is_told_that_they_were_left_out(connect, question, server):
    asker = connect("local")
    answered = await asker.answer(question(images=(DIAGRAM,)))

    assert server.requests[0].images == []
    assert "images could not be sent" in server.requests[0].task
    assert not asker.models.takes_images(answered.model)
    assert not asker.models.tier_takes_images("standard")


async def test_images_are_cached_with_the_prefix(connect, question, server):
    asker = connect()
    for task, image in [("One.", DIAGRAM), ("Two.", DIAGRAM), ("Three.", PHOTO)]:
        await asker.ask(question(task, images=(image,), cache=True))
    assert [request.usage.cache_read > 0 for request in server.requests] == [False, True, False]


async def test_money_is_reserved_for_images(connect, question):
    asker = connect(budget=InMemoryLimit(0.5, "one run"))
    await asker.ask(question())
    with pytest.raises(OverBudget):
        await asker.ask(question(images=(DIAGRAM,) * 60))


def test_an_answer_is_saved_for_its_own_images(question):
    keys = {key_of(question(images=images), "") for images in [(), (DIAGRAM,), (PHOTO,), (DIAGRAM, PHOTO)]}
    assert len(keys) == 4


def test_a_format_that_some_vendor_cannot_read_is_refused():
    with pytest.raises(ValueError, match="image/png"):
        Image("image/svg+xml", b"<svg/>")
