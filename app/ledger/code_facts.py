"""What is kept of looking at the code: facts with their quotes, and the places that were read."""

from pydantic import BaseModel

from app.ledger.findings import Citation


class CodeFact(BaseModel):
    """A statement about the repository, with the checked quote that shows it."""

    text: str
    citation: Citation


class Place(BaseModel):
    """Lines of a file, without their text. `mark` is a digest by which they are found again if they move."""

    path: str
    line: int
    count: int
    mark: str
