"""What the runs of one batch share, and one thread's place among them."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from goldentool.core.config import Config
from goldentool.providers.endpoints import target_environment
from goldentool.providers.transport import Request, Response, refusal
from goldentool.recording.client import Gateway, ModelClient
from goldentool.recording.mode import Mode
from goldentool.redaction.runs import redactor_for
from goldentool.runner.jobs import JobContent, LoadedRuleset
from goldentool.store.project import Project
from goldentool.targets.processes import Processes
from goldentool.targets.target import Site

if TYPE_CHECKING:
    from goldentool.recording.proxy import Proxy


class BatchResources:
    def __init__(self, project: Project, config: Config, mode: Mode, max_calls: int | None) -> None:
        self.project, self.mode = project, mode
        self.processes = Processes(project.root)
        self.redactor = redactor_for(project, config)
        self.gateway = Gateway(config, mode, max_calls, self.redactor.secrets)
        self._lock = threading.Lock()
        self._proxy: Proxy | None = None

    def proxy(self) -> "Proxy":
        from goldentool.recording.proxy import Proxy

        with self._lock:
            self._proxy = self._proxy or Proxy()
            return self._proxy

    def client_for(self, content: JobContent) -> ModelClient:
        job = content.job
        volatile, seconds = job.ruleset.file.requests, job.ruleset.bounds.seconds
        return ModelClient(self.gateway, content.recorded, job.draw, volatile, seconds, content.conceal)

    def close(self) -> None:
        self.processes.close()
        if self._proxy:
            self._proxy.close()


class JobSlot:
    """It has a proxy URL and processes of its own. `client` answers the target of the job that it is on."""

    def __init__(self, resources: BatchResources) -> None:
        self.resources = resources
        self._sites: dict[LoadedRuleset, Site] = {}
        self.client: ModelClient | None = None

    def _answer(self, endpoint: str, request: Request) -> Response:
        client = self.client
        return client.for_target(endpoint, request) if client else refusal("no run is under way")

    @cached_property
    def _proxy_env(self) -> dict[str, str]:
        shared = self.resources
        url = shared.proxy().register(self._answer)
        return target_environment(shared.gateway.upstreams, url, shared.mode is not Mode.REPLAY)

    def site(self, ruleset: LoadedRuleset) -> Site:
        if ruleset not in self._sites:
            shared = self.resources
            self._sites[ruleset] = Site(
                ruleset.schemas, shared.project, shared.processes, lambda: self._proxy_env
            )
        return self._sites[ruleset]

    def close(self) -> None:
        for site in self._sites.values():
            site.close()
