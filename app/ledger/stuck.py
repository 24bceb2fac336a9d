"""What /stuck remembers about a pull request."""

from pydantic import BaseModel


class Impasse(BaseModel):
    protocols: int = 0
