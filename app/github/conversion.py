"""The last step of the manifest flow: a one-time code for the new App's credentials."""

from pydantic import BaseModel, Field, ValidationError

from app.github.errors import Rejected
from app.github.transport import Transport


class NewApp(BaseModel):
    id: int
    name: str
    html_url: str = Field(pattern="^https?://")
    pem: str = Field(repr=False)
    webhook_secret: str = Field(min_length=1, repr=False)


async def convert(api_url: str, code: str) -> NewApp:
    transport = Transport(api_url)
    try:
        reply = await transport.send("POST", f"/app-manifests/{code}/conversions", None)
        return NewApp.model_validate_json(reply.content)
    except ValidationError:
        raise Rejected("GitHub's answer did not hold the App's key and webhook secret.") from None
    finally:
        await transport.aclose()
