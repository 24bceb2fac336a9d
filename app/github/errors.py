"""What can go wrong with a request, sorted by what a job should do about it. No message holds a token."""


class GitHubError(Exception):
    pass


class Unreachable(GitHubError):
    """A 5xx, a timeout or a dropped connection. A write may have gone through."""


class WriteTooLate(Unreachable):
    """A write waited so long that it may be out of date, and was not sent. Its job must start again."""


class RateLimited(GitHubError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit: wait {seconds:.0f} s.")
        self.seconds = seconds


class PostingTooFast(RateLimited):
    """GitHub takes no new comments or commits for now, for up to an hour. Reads and checks still work."""


class Denied(GitHubError):
    """The credentials are wrong, or the App may not do this here."""


class Unauthorized(Denied):
    """GitHub does not know the credentials. With a new token, that means the App's key or this machine's clock."""


class Missing(GitHubError):
    pass


class Rejected(GitHubError):
    """GitHub understood the request and will not take it."""


class UnknownVersion(Rejected):
    """The server does not speak the version of the API that was asked for."""


# After any other error, a write may have gone through.
NOT_WRITTEN = (RateLimited, Denied, Missing, Rejected, WriteTooLate)
