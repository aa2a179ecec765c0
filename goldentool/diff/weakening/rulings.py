"""For each key of each file, rule, check and target: whether a change to it can weaken a test.

A key that is missing here is reported whenever it changes, and fails a test until it is added.
"""

from typing import NamedTuple


class KeyRulings(NamedTuple):
    """Keys, parted by spaces. `kind` is that of the weakenings which `changed` and `raised` give."""

    changed: str = ""  # any change counts
    raised: str = ""  # a larger number counts, and so does true in place of false
    weighed: str = ""  # code in this package decides, or the rule's `meets` or the check's `implies`
    nested: str = ""  # it holds a class with rulings of its own
    harmless: str = ""  # shown as a difference only
    kind: str = "setting_changed"

    @property
    def keys(self) -> list[str]:
        return f"{self.changed} {self.raised} {self.weighed} {self.nested} {self.harmless}".split()


# Any change to one of these, or to what it holds, rewrites history.
PERMANENT = ("Entry", "Tombstone", "Erasure", "ActivationRequest", "TagNote")

_DEFAULTS = "ignore compare compare_tools checks min_pass_rate"

RULINGS = {
    # goldentool.yaml, and the signers
    "Config": KeyRulings(
        changed="subfolder",
        weighed="main_branch endpoints redaction activation scan rationale prices",
        nested="retention limits vault",
        harmless="format",
        kind="guard_loosened",
    ),
    "Endpoint": KeyRulings(changed="url api", harmless="base_url_env key_env", kind="guard_loosened"),
    "Redaction": KeyRulings(weighed="presets fields patterns allow_remote"),
    "Retention": KeyRulings(raised="days", kind="redaction_loosened"),
    "Limits": KeyRulings(
        raised="timeout output_bytes",
        harmless="max_calls rate_limit_wait inline_rows inline_bytes",
        kind="limit_raised",
    ),
    "VaultSettings": KeyRulings(changed="remote", kind="guard_loosened"),
    "Activation": KeyRulings(weighed="different_signer"),
    "Scan": KeyRulings(weighed="allow"),
    "RationaleRule": KeyRulings(weighed="pattern"),
    "Price": KeyRulings(changed="input output cache_read cache_write"),
    "FormerSigners": KeyRulings(weighed="signers"),
    "FormerSigner": KeyRulings(
        changed="key principal", weighed="fingerprint state tags", kind="guard_loosened"
    ),
    # A ruleset. An undeclared failure is an error, and a declared one still has to be expected.
    "RulesetFile": KeyRulings(
        changed="setup teardown conversation replies",
        weighed=f"{_DEFAULTS} target timeout repeat contract network requests",
        harmless="version patch description template failure_codes adopted_from",
        kind="setup_changed",
    ),
    "CompareTools": KeyRulings(
        weighed="ignore compare order free free_methods may_look_up error_pattern common_errors "
        "null_is_absent may_add"
    ),
    "Contract": KeyRulings(weighed="input output"),
    "Network": KeyRulings(weighed="mode allow live"),
    "Volatile": KeyRulings(weighed="ignore ignore_patterns ignore_parameters"),
    "Adoption": KeyRulings(harmless="template digest repo tag"),
    "Judge": KeyRulings(changed="model prompt endpoint settings", harmless="timeout", kind="check_rewritten"),
    "Critic": KeyRulings(
        changed="model prompt endpoint service settings",
        harmless="owner version timeout",
        kind="check_rewritten",
    ),
    "Embedding": KeyRulings(changed="model endpoint pooling", kind="check_rewritten"),
    # One for another model or pooling is an error, and the rest are measurements.
    "Calibration": KeyRulings(
        weighed="threshold",
        harmless="model pooling pairs acceptable regressed false_alarm_rate miss_rate errors",
    ),
    # A fixture. Another input, document, dataset or tool result is another case, held as strictly.
    "FixtureFile": KeyRulings(
        changed="setup teardown",
        weighed=f"{_DEFAULTS} tags known_failure origin",
        nested="expect source",
        harmless="description input documents datasets drift",
        kind="setup_changed",
    ),
    "Dataset": KeyRulings(harmless="pin digest inline"),
    "Expect": KeyRulings(weighed="output failure tools reply or_tools", harmless="per_turn"),
    "ToolCall": KeyRulings(weighed="name args result error"),
    "Reply": KeyRulings(weighed="finish_reason refusal citations"),
    "PerTurn": KeyRulings(harmless="paragraphs calls"),
    "KnownFailure": KeyRulings(weighed="until crash", harmless="reason"),
    "Source": KeyRulings(weighed="vault", harmless="run derives_from template"),
    # A recording. What a run is answered is a part of its case; what it may send is a requirement.
    "Recording": KeyRulings(weighed="calls"),
    "Call": KeyRulings(
        weighed="role draw endpoint method path query headers optional extends request",
        harmless="redacted_by status reply_headers says response compact stream separator text data",
    ),
    "Extends": KeyRulings(weighed="call same prefix"),
    # Targets
    "TargetKeys": KeyRulings(changed="with interpreter conversation env output", weighed="timeout"),
    "Command": KeyRulings(changed="argv"),
    "Http": KeyRulings(changed="url method headers start ready body"),
    "Prompt": KeyRulings(changed="file model endpoint system schema settings"),
    "PytestModule": KeyRulings(changed="module"),
    "PythonFunction": KeyRulings(changed="function"),
    "PluginTarget": KeyRulings(changed="use options"),
    # Rules
    "Judged": KeyRulings(changed="name"),
    "Meaning": KeyRulings(changed="question model", weighed="may_add threshold"),
    "OneOf": KeyRulings(weighed="allowed"),
    "PluginRule": KeyRulings(changed="use options"),
    "Prose": KeyRulings(weighed="may_omit keep may_add may_negate mention may_miss"),
    "Similar": KeyRulings(changed="name"),
    "Within": KeyRulings(weighed="amount"),
    # Checks
    "CheckKeys": KeyRulings(changed="with turn", weighed="not severity", harmless="name"),
    "CallBudget": KeyRulings(weighed="max"),
    "Contains": KeyRulings(changed="path", weighed="text value all any ignore_case"),
    "CostBudget": KeyRulings(weighed="max"),
    "Criticised": KeyRulings(changed="name"),
    "Effect": KeyRulings(changed="sql http file command params", weighed="before after rows changed delta"),
    "Extract": KeyRulings(changed="judge question schema"),
    "FactCheck": KeyRulings(changed="path pattern extract absent", weighed="equals only"),
    "ForbiddenFields": KeyRulings(weighed="names"),
    "ForbiddenWords": KeyRulings(weighed="words"),
    "LatencyBudget": KeyRulings(weighed="max"),
    "Length": KeyRulings(changed="path", weighed="min max unit"),
    "Matches": KeyRulings(changed="path pattern"),
    "PluginCheck": KeyRulings(changed="use options"),
    "Precondition": KeyRulings(weighed="before after same"),
    "PythonCheck": KeyRulings(changed="function args"),
    "Query": KeyRulings(changed="database query"),
    "Resembles": KeyRulings(changed="path embedding text", weighed="threshold"),
    "Rubric": KeyRulings(changed="path judge text with_input", weighed="min_score"),
    "SchemaCheck": KeyRulings(weighed="written"),
    "TokenBudget": KeyRulings(weighed="max of"),
    "ToolCalled": KeyRulings(changed="name", weighed="args times min max"),
    "ToolOrder": KeyRulings(weighed="order"),
}
