"""A prompt template sent to a model, with no code of the user's."""

import mimetypes

from goldentool.core.outcome import Outcome
from goldentool.core.values import as_text, json_or_text
from goldentool.providers.apis import Attachment
from goldentool.providers.prompts import render, unfenced
from goldentool.targets.target import Site, TargetCall, printed


class Runner:
    def __init__(self, site: Site) -> None:
        assert site.target.prompt
        self._site, self._prompt = site, site.target.prompt

        def path(reference: str) -> str:
            return site.suite.beside(site.name, reference)

        self._template = site.suite.text(path(self._prompt.file))
        self._system = self._prompt.system and site.suite.text(path(self._prompt.system))
        self._schema = self._prompt.schema and site.suite.value(path(self._prompt.schema))

    def call(self, job: TargetCall) -> Outcome:
        prompt, target = self._prompt, self._site.target
        values = {"input": job.input, "datasets": job.datasets} | (
            job.input if isinstance(job.input, dict) else {}
        )
        text = render(self._template, values, prompt.file)
        system = [render(self._system, values, str(prompt.system))] if self._system else []
        if target.conversation or self._site.ruleset.conversation:
            system.append(text)
            turns = [{"role": turn["role"], "content": as_text(turn["content"])} for turn in job.input]
        else:
            turns = [{"role": "user", "content": text}]
        messages = ([{"role": "system", "content": "\n\n".join(system)}] if system else []) + turns
        attachments = [
            Attachment(name, mimetypes.guess_type(name)[0] or "text/plain", data)
            for name, data in job.documents.items()
        ]
        reply = job.client.ask(
            "target",
            prompt.endpoint,
            prompt.model,
            messages,
            job.bounds.seconds,
            self._schema,
            prompt.settings,
            attachments,
        )
        if target.output != "auto":
            return printed(unfenced(reply.text) if target.output == "json" else reply.text, target)
        value = json_or_text(unfenced(reply.text))
        return Outcome(output=value if isinstance(value, dict | list) else reply.text)

    def close(self) -> None:
        pass
