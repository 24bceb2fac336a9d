"""What Claude Code gives a PreToolUse hook, and what it takes back."""

from pathlib import Path

from pydantic import BaseModel, Field

from app.local.terminal import plain

PLAN_TOOL = "ExitPlanMode"
Reply = dict[str, object]


class ToolInput(BaseModel):
    plan: str = ""
    plan_file: str = Field("", alias="planFilePath")


class HookEvent(BaseModel):
    tool_name: str = PLAN_TOOL
    tool_input: ToolInput
    session_id: str = ""
    cwd: Path = Path()


def send_back(reason: str) -> Reply:
    """The agent gets the reason as the tool's error, and stays in plan mode."""
    return _for_the_agent(permissionDecision="deny", permissionDecisionReason=reason)


def go_on(for_the_person: str, for_the_agent: str = "") -> Reply:
    """It holds no decision, so the person is still asked. An `allow` would approve the plan in their place."""
    reply: Reply = {"systemMessage": plain(for_the_person).plain}
    return reply | _for_the_agent(additionalContext=for_the_agent) if for_the_agent else reply


def _for_the_agent(**fields: str) -> Reply:
    texts = {name: plain(text).plain for name, text in fields.items()}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **texts}}
