"""The HTML of / and /setup. A page runs no script, loads nothing, and can send its form to one place."""

import secrets

from starlette.responses import HTMLResponse

from app.rendering.html import html_templates


def page(template: str, status: int = 200, *, posts_to: str = "'none'", **values: object) -> HTMLResponse:
    nonce = secrets.token_urlsafe()
    policy = (
        f"default-src 'none'; style-src 'nonce-{nonce}'; form-action {posts_to}; "
        "base-uri 'none'; frame-ancestors 'none'"
    )
    headers = {
        "Content-Security-Policy": policy,
        "Cache-Control": "no-store",
        "Referrer-Policy": "strict-origin",
        "X-Content-Type-Options": "nosniff",
    }
    return HTMLResponse(
        html_templates("setup").get_template(f"{template}.html").render(nonce=nonce, **values), status, headers
    )
