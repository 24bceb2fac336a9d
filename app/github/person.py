"""What a person does in one repository with their own token. Only the self-test acts as one."""

from urllib.parse import quote

from app.github.client import RepoClient
from app.github.errors import Missing, Rejected
from app.github.object_cache import ObjectCache
from app.github.tokens import Token
from app.github.transport import Transport
from app.github.writes import commit_to_branch

MERGE_METHODS = ("merge", "squash", "rebase")


class Person:
    def __init__(self, transport: Transport, repository: str, token: str) -> None:
        async def credentials(_fresh: bool) -> Token:
            return self._token

        self._transport = transport
        self._token = Token(token)
        self.client = RepoClient(transport, repository, credentials, ObjectCache())

    async def login(self) -> str:
        return str((await self._transport.send("GET", "/user", self._token.value)).json()["login"])

    async def create_branch(self, name: str, commit: str) -> None:
        await self.client.write("POST", "/git/refs", {"ref": f"refs/heads/{name}", "sha": commit})

    async def delete_branch(self, name: str) -> None:
        """One that is gone already is no error: a repository may delete a merged branch by itself."""
        path = f"/repos/{self.client.name}/git/refs/heads/{quote(name)}"
        try:
            await self._transport.send("DELETE", path, self._token.value)
        except (Missing, Rejected) as refusal:
            if "Reference does not exist" not in str(refusal):
                raise

    async def commit(self, branch: str, parent: str, path: str, content: bytes, message: str) -> str:
        client = self.client
        return await commit_to_branch(client, client.name, branch, parent, {path: content}, {"headline": message})

    async def close_pull(self, number: int) -> None:
        await self.client.write("PATCH", f"/pulls/{number}", {"state": "closed"})

    async def merge_pull(self, number: int, head: str) -> None:
        """Merges by the first method that the repository allows."""
        refusals = []
        for method in MERGE_METHODS:
            try:
                await self.client.write("PUT", f"/pulls/{number}/merge", {"sha": head, "merge_method": method})
            except Rejected as refusal:
                refusals.append(refusal)
            else:
                return
        raise next((each for each in refusals if "are not allowed" not in str(each)), refusals[0])
