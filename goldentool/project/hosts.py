"""What differs between GitHub and GitLab."""

from typing import Literal, NamedTuple, TypeAlias

HostName: TypeAlias = Literal["github", "gitlab"]


class Host(NamedTuple):
    """`settings` leads to the workflow's own variables. `owner_files` are in the host's order."""

    workflow: str
    settings: tuple[str, ...]
    owner_files: tuple[str, ...]
    to_switch_on: str


HOSTS: dict[HostName, Host] = {
    "github": Host(
        ".github/workflows/golden.yml",
        ("env",),
        (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
        """\
A hook can be skipped, so the host is the real gate. Switch these on, under Settings > Rules:
- branch {branch}: require a pull request, review from code owners, and the checks golden-verify and
  golden-replay on an up-to-date branch; block force pushes and deletion
- tags golden/**/*: restrict creation to those who activate versions; restrict updates and deletions
Add these secrets: the providers' keys for the weekly live run; GOLDENTOOL_VAULT_REMOTE for a vault.""",
    ),
    "gitlab": Host(
        ".gitlab/golden.yml",
        (".golden", "variables"),
        ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"),
        """\
A hook can be skipped, so the host is the real gate. Switch these on, under Settings:
- protected branch {branch}: nobody may push or force push; require approval from code owners
- protected tags golden/*: only those who activate versions may create them
- merge requests: pipelines must succeed
Add a pipeline schedule for the live run, and these masked variables: the providers' keys,
GOLDENTOOL_GITLAB_TOKEN (scope api) for the comment, and GOLDENTOOL_VAULT_REMOTE for a vault.""",
    ),
}
