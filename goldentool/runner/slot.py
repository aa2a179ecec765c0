"""What the runs of one batch share, and one thread's place among them."""

import os
import threading
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from goldentool.core.config import Config
from goldentool.recording.gateway import Gateway
from goldentool.recording.mode import Mode
from goldentool.redaction.runs import redactor_for
from goldentool.runner.jobs import JobContent, LoadedRuleset
from goldentool.store.project import Project
from goldentool.targets.processes import Child, Processes
from goldentool.targets.target import Site

if TYPE_CHECKING:
    from goldentool.recording.client import ModelClient
    from goldentool.recording.proxy import Proxy
    from goldentool.recording.seal import Seal
    from goldentool.recording.traffic import Traffic
    from goldentool.targets.template import Template


class BatchResources:
    def __init__(self, project: Project, config: Config, mode: Mode, max_calls: int | None) -> None:
        self.project, self.mode = project, mode
        self.processes = Processes(project.root)
        self.redactor = redactor_for(project, config)
        self.gateway = Gateway(config, mode, max_calls, self.redactor.secrets)
        self._lock = threading.RLock()
        self._proxy: Proxy | None = None
        self.imports_once = False
        self._templates: dict[LoadedRuleset, tuple[Template, Seal]] = {}

    def proxy(self) -> "Proxy":
        from goldentool.recording.proxy import Proxy

        with self._lock:
            self._proxy = self._proxy or Proxy()
            return self._proxy

    def template(self, ruleset: LoadedRuleset) -> "tuple[Template, Seal]":
        with self._lock:
            if ruleset not in self._templates:
                self._templates[ruleset] = JobSlot(self).as_template(ruleset)
            return self._templates[ruleset]

    def client_for(self, content: JobContent) -> "ModelClient":
        from goldentool.recording.cassette import Cassette
        from goldentool.recording.client import ModelClient

        job = content.job
        cassette = Cassette(
            content.recorded,
            self.mode,
            job.draw,
            job.ruleset.file.volatile,
            content.conceal,
            content.redactor,
        )
        return ModelClient(self.gateway, cassette)

    def close(self, at_once: bool = False) -> None:
        self.processes.close(at_once)
        for template, _ in self._templates.values():
            template.close()
        if self._proxy:
            self._proxy.close()


class JobSlot:
    """It has processes of its own for each ruleset, and an address at the proxy that only they are told."""

    def __init__(self, resources: BatchResources) -> None:
        self.resources = resources
        self._sites: dict[LoadedRuleset, Site] = {}
        self._seals: dict[LoadedRuleset, tuple[Seal, str, str, str]] = {}
        self._traffic: dict[LoadedRuleset, Traffic | None] = {}

    def _registered(self, ruleset: LoadedRuleset) -> "tuple[Seal, str, str, str]":
        if ruleset not in self._seals:
            self._seals[ruleset] = self.resources.proxy().open_seal(
                self.resources.gateway, ruleset.file.seal, lambda: self._traffic.get(ruleset)
            )
        return self._seals[ruleset]

    def environment(self, ruleset: LoadedRuleset, own: Mapping[str, str] | None) -> dict[str, str]:
        """For the target, whose `own` variables go on top; or with None, for a process that is not sealed."""
        from goldentool.providers.endpoints import target_environment

        shared, (seal, base, url, login) = self.resources, self._registered(ruleset)
        is_live, is_sealed = shared.mode is not Mode.REPLAY, own is not None and seal.network is not None
        env = target_environment(shared.gateway.upstreams, base, is_live, is_sealed) | dict(own or {})
        if is_sealed:
            env |= seal.environment(
                os.environ | env, shared.project.root, url, login, shared.proxy().authority
            )
        return env

    def site(self, ruleset: LoadedRuleset) -> Site:
        if ruleset not in self._sites:
            shared, environment = self.resources, partial(self.environment, ruleset)
            self._sites[ruleset] = Site(ruleset.schemas, shared.project, shared.processes, environment)
            if shared.imports_once:
                self._sites[ruleset].fork = partial(self._fork, ruleset)
        return self._sites[ruleset]

    def _fork(self, ruleset: LoadedRuleset) -> Child | None:
        template, shared = self.resources.template(ruleset)
        if child := template.fork(self.site(ruleset).env):
            shared.forks[child.pid] = self._registered(ruleset)[0]
        return child

    def as_template(self, ruleset: LoadedRuleset) -> "tuple[Template, Seal]":
        """No run is ever under way here, so any request that it makes is refused."""
        from goldentool.targets.kinds.python import PythonFunction
        from goldentool.targets.template import Template

        assert isinstance(ruleset.target, PythonFunction)
        shared, heard = self.resources, threading.Event()
        self._seals[ruleset] = shared.proxy().open_seal(shared.gateway, ruleset.file.seal, heard.set)
        template = Template(self.site(ruleset), ruleset.target.function, ruleset.bounds, heard.is_set)
        return template, self._seals[ruleset][0]

    def carry(self, ruleset: LoadedRuleset, traffic: "Traffic | None") -> None:
        """From now on, what the ruleset's target sends is this run's."""
        self._traffic[ruleset] = traffic

    def close(self, keeping: LoadedRuleset | None = None) -> None:
        """Its processes start again if they are needed."""
        for ruleset, site in self._sites.items():
            if ruleset is not keeping:
                site.close()
