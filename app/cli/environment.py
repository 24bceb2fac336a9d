"""Makes the environment read as it was meant, for us and for the SDKs, which read it by themselves.

`docker run --env-file` keeps quotes, a file from Windows leaves carriage returns, and Compose and Actions pass a
variable that is not set as an empty one.
"""

import os

# Not the webhook's secret, which is compared letter for letter and may hold anything.
OURS = (
    "PLAN_PANEL_",
    "ANTHROPIC_",
    "OPENAI_",
    "GEMINI_",
    "GOOGLE_",
    "AWS_",
    "AZURE_OPENAI_",
    "CLOUD_ML_",
    "GITHUB_APP_ID",
    "GITHUB_API_URL",
    "GITHUB_PRIVATE_KEY",
    "REDIS_URL",
)


def tidy_environment() -> None:
    for name in [name for name in os.environ if name.startswith(OURS)]:
        if value := _unquoted(os.environ[name].strip()):
            os.environ[name] = value
        else:
            del os.environ[name]


def _unquoted(value: str) -> str:
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1].strip() if quoted else value
