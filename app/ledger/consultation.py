"""Where a /consult stands between its runs."""

from pydantic import BaseModel


class Consultation(BaseModel):
    task: str
