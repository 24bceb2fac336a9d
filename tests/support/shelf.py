"""Saved answers, in memory."""


class Shelf(dict):
    async def get(self, key):
        return super().get(key)

    async def put(self, key, value):
        self[key] = value
