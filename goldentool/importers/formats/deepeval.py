"""DeepEval's goldens and test cases, as JSON, JSON Lines or CSV."""

from collections.abc import Iterator

from msgspec.structs import replace

from goldentool.core.accounting import Account, keys
from goldentool.core.outcome import Trace
from goldentool.core.signs import is_empty
from goldentool.core.values import Json
from goldentool.importers.built_in import BuiltInFormat
from goldentool.importers.naming import portable
from goldentool.importers.run_shapes import to_trace

_BESIDE_THE_POINT = keys(
    "context retrieval_context retrievalContext source_file sourceFile token_cost tokenCost completion_time "
    "completionTime input_token_count inputTokenCount output_token_count outputTokenCount user_description "
    "userDescription persona chatbot_role multimodal"
)
_METADATA = keys("additional_metadata additionalMetadata custom_column_key_values customColumnKeyValues")
_JUDGED = keys("expected_outcome expectedOutcome expectations expected_labels expectedLabels")
GOLDEN_KEYS = keys(
    "actual_output expected_output retrieval_context tools_called expected_tools source_file "
    "scenario turns expected_outcome"
)


def is_golden(value: dict[str, Json]) -> bool:
    names = {name.lower() for name in value}
    if names & {"output", "final", "messages"}:
        return False
    marks = names & {*GOLDEN_KEYS, "actualoutput", "expectedoutput", "retrievalcontext", "toolscalled"}
    return bool("input" in names and marks) or names >= {"scenario", "turns"}


class DeepEvalGoldens(BuiltInFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        return is_golden(value)

    def runs_in(self, value: Json, line: int, account: Account) -> Iterator[Trace]:
        golden = account.fields(value, "$")
        golden.drop(_BESIDE_THE_POINT)
        for key in _METADATA & golden.rest.keys():
            account.harmless(key, golden.take(key), golden.at(key))
        for key in sorted(_JUDGED & golden.rest.keys()):
            if not is_empty(golden.take(key)) and account.wants_expectations:
                account.note(key, f"{key} is left out, since a model judges it; write a critic for it")
        if not account.wants_expectations:
            golden.drop(("expected_output", "expectedOutput", "expected_tools", "expectedTools"))
        scenario = golden.take("scenario")
        run = {
            "id": portable(golden.take("id") or golden.take("name")),
            "output": golden.take("actual_output", "actualOutput"),
            "messages": golden.take("turns") or None,
            "description": golden.take("comments") or scenario,
        }
        run["input"] = None if run["messages"] else scenario
        trace = to_trace(
            golden.rest | {key: item for key, item in run.items() if item is not None}, line, account
        )
        # An expected call that names no arguments asks for none in particular.
        expected = trace.stated.get("expect", {}).get("tools")
        if expected and not any(call["args"] for call in expected):
            trace = replace(trace, stated=trace.stated | {"compare_tools": {"ignore": ["$[*].args"]}})
        yield trace
