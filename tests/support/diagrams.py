"""Small diagrams, in the shapes that their tools save."""

from io import BytesIO

from PIL import Image


def svg(*labels, inside="", attributes=""):
    texts = "".join(f'<text x="{100 * at}" y="20">{label}</text>' for at, label in enumerate(labels))
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}><path d="M1.25 7.75 L9 9"/>{texts}{inside}</svg>'


def picture(colour="red", size=(40, 30), kind="png", mode="RGB", **options):
    saved = BytesIO()
    Image.new(mode, size, colour).save(saved, kind, **options)
    return saved.getvalue()
