"""Errors in the forms that providers are reported to give them."""

from app.sandbox.models import Failure


def anthropic(status, kind, message, **more):
    return Failure(status, body={"type": "error", "error": {"type": kind, "message": message, **more}})


def openai(status, code, message, kind="invalid_request_error"):
    return Failure(status, body={"error": {"message": message, "type": kind, "param": None, "code": code}})


def google(status, name, message, *details):
    return Failure(status, body={"error": {"code": status, "message": message, "status": name, "details": [*details]}})


def aws(status, kind, message):
    return Failure(status, body={"message": message}, headers={"x-amzn-errortype": f"{kind}:http://internal/"})


def gemini_quota(limit, period, delay="45s"):
    metric = "generativelanguage.googleapis.com/generate_content_free_tier_requests"
    message = f"Check your plan and billing details.\n* Quota exceeded for metric: {metric}, limit: {limit}"
    quota = {"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}]}
    return google(429, "RESOURCE_EXHAUSTED", message, quota, {"retryDelay": delay})


NO_CREDIT = anthropic(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API.")
RETENTION = anthropic(400, "invalid_request_error", "This model requires 30-day data retention to be enabled.")
FREE_TIER = gemini_quota(0, "Day")
UNVERIFIED = openai(404, "model_not_found", "Your organization must be verified to use this model.")
