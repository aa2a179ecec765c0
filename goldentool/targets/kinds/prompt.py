"""A prompt template sent to a model, with no code of the user's."""

from goldentool.compare.contracts import Schema
from goldentool.core.outcome import Outcome
from goldentool.core.record import Text
from goldentool.core.values import Json, as_text, json_or_text, nodes
from goldentool.providers.prompts import render, unfenced
from goldentool.store.suite import RulesetFolder
from goldentool.targets.outputs import printed
from goldentool.targets.target import Site, Target, TargetCall


class Prompt(Target, frozen=True):
    """A Jinja template, filled from the input. `settings` go into the request as they are."""

    file: Text
    model: Text
    endpoint: Text | None = None
    system: Text | None = None
    schema: Text | None = None
    settings: dict[str, Json] = {}

    @property
    def files(self) -> list[str]:
        return [name for name in (self.file, self.system, self.schema) if name]

    def validate(self, folder: RulesetFolder) -> None:
        folder.suite.read(folder.path(self.file))

    def call(self, site: Site, call: TargetCall) -> Outcome:
        template, system_template, schema = site.kept(_files)
        values = {"input": call.input, "datasets": call.datasets} | (
            call.input if isinstance(call.input, dict) else {}
        )
        if call.session_id:
            values = {"session_id": call.session_id, **call.context, **values}
        with call.watch.paused():
            text = render(template, values, self.file)
        system = [render(system_template, values, str(self.system))] if system_template else []
        if site.is_conversation:
            system.append(text)
            turns = [{"role": turn["role"], "content": as_text(turn["content"])} for turn in call.input]
        else:
            turns = [{"role": "user", "content": text}]
        messages = ([{"role": "system", "content": "\n\n".join(system)}] if system else []) + turns
        reply = call.client.ask(
            "target",
            self.endpoint,
            self.model,
            messages,
            call.bounds.seconds,
            schema,
            self.settings,
            call.documents,
            standalone=lambda: site.kept(_standalone),
        )
        if site.settings.output != "auto":
            return printed(
                unfenced(reply.text) if site.settings.output == "json" else reply.text,
                site.settings,
                call.keeps_whole,
            )
        value = json_or_text(unfenced(reply.text))
        return Outcome(output=value if isinstance(value, dict | list) else reply.text)


def _prompt(site: Site) -> Prompt:
    prompt = site.ruleset.target and site.ruleset.target.kind
    assert isinstance(prompt, Prompt)
    return prompt


def _standalone(site: Site) -> Json:
    name, folder = str(_prompt(site).schema), site.folder
    schema = folder.value(name)
    if not any(location[-1:] == ("$ref",) for location, _ in nodes(schema)):
        return schema
    return Schema(schema, folder.path(name), lambda path: folder.value("/" + path)).standalone()


def _files(site: Site) -> tuple[str, str | None, Json]:
    prompt, folder = _prompt(site), site.folder
    return (
        folder.text(prompt.file),
        prompt.system and folder.text(prompt.system),
        prompt.schema and folder.value(prompt.schema),
    )
