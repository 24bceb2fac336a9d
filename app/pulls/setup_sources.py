"""What a setup is made from. Commands on local files use it too, so it needs no GitHub."""

from typing import Annotated

from pydantic import BaseModel

from app.config import RepoConfig, Role
from app.config.audience import PUBLIC, Audience
from app.config.broken import widen
from app.config.merging import merge_config, merge_roles, without_roles
from app.config.organisation import AsWritten, Organisation
from app.config.sharing import sharing_conditions
from app.deliberation.setup import Setup


class SetupSources(BaseModel):
    """What a repository's setup is made from: its own last valid files, and its organisation's."""

    config: Annotated[RepoConfig, AsWritten] = RepoConfig()
    team_roles: list[Role] = []
    problem: str = ""  # what is wrong with the files that have replaced these
    organisation: Organisation = Organisation(repository="")
    audience: Audience = Audience("", PUBLIC)

    def setup(self) -> Setup:
        organisation = self.organisation
        audience = self.audience
        roles = merge_roles(self.team_roles, organisation, audience)
        unavailable = {role.name for role in [*organisation.roles, *self.team_roles]} - roles.keys()
        own = self.config
        problem = self.problem
        if organisation.never_valid:
            own = widen(own, organisation.broken_file.encode())
            problem = problem or organisation.problem_for_anyone
        config = without_roles(merge_config(own, organisation, audience), unavailable)
        others = [source for source in organisation.records if source.repository.lower() != audience.name.lower()]
        records = tuple(source for source in others if source.is_open_to(audience))
        conditions = sharing_conditions(organisation, audience, records if config.search else ())
        return Setup(config, roles, problem, records, sharing_conditions=conditions)
