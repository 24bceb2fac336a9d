"""Scripts the role that writes fixes."""

from tests.support.script import section

NOTE = "Retries now keep their key."


def fixes(models, *edits, **by_id):
    """The fixer gives every finding these edits, as (quote, replacement), unless `by_id` has others for it."""

    def answer(request):
        return {
            "fixes": [
                {"id": key, "note": NOTE, "edits": [{"quote": old, "replacement": new} for old, new in own]}
                for key in section(request, "findings-to-fix")
                for own in [by_id.get(key, edits)]
            ]
        }

    models.answers("fixer", answer)
