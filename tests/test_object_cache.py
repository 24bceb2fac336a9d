from app.github.object_cache import CAPACITY_BYTES, ObjectCache

SIZES = {"tree": 2 * CAPACITY_BYTES, "other tree": 2 * CAPACITY_BYTES, "plan": 14_000}


async def loads_for(*keys):
    cache = ObjectCache()
    loaded = []
    for key in keys:

        async def load(key=key):
            loaded.append(key)
            return key

        assert await cache.get(key, load, SIZES.get) == key
    return loaded


async def test_a_very_large_listing_and_its_plan_are_each_read_once():
    assert await loads_for("tree", "plan", "tree", "plan") == ["tree", "plan"]


async def test_only_one_very_large_listing_is_kept():
    assert await loads_for("tree", "other tree", "tree") == ["tree", "other tree", "tree"]
