"""Whether accounts and projects can be created. Off means off for superusers too."""

from citewell_core.settings import EnvironmentSettings


class CreationSettings(EnvironmentSettings):
    allow_account_creation: bool = True
    allow_project_creation: bool = True
