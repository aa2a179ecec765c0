"""A command that reads its input as JSON on stdin and prints its output."""

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome
from goldentool.core.values import to_json
from goldentool.targets.processes import how_it_ended
from goldentool.targets.target import Site, TargetCall, coded_failure, laid_out, printed, utf8


class Runner:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._env = site.proxy_env() | site.target.env

    def call(self, job: TargetCall) -> Outcome:
        site = self._site
        assert site.target.command
        data = {"GOLDENTOOL_DATASETS": job.datasets, "GOLDENTOOL_TOOL_RESULTS": job.tool_results()}
        files = {name: to_json(value).encode() for name, value in data.items() if value}
        with laid_out(site, job.documents) as documents, laid_out(site, files) as paths:
            env = self._env | paths | {"GOLDENTOOL_DOCUMENTS": to_json(documents)}
            try:
                ended = site.processes.run(
                    site.target.command, env, to_json(job.input).encode() + b"\n", job.bounds
                )
            except NoVerdict as error:
                raise NoVerdict(f"the target: {error}") from None
        if ended.code == 0:
            return printed(utf8(ended.output).removesuffix("\n"), site.target)
        if ended.code > 0 and (failure := coded_failure(ended.output, site.ruleset)):
            return failure
        raise NoVerdict(f"the target {how_it_ended(ended.code, ended.log)}")

    def close(self) -> None:
        pass
