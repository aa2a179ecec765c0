"""promptfoo's `python` and `javascript` assertions, as `python` checks. The latter need node on PATH.

The code gets the output as text, and a context with `vars` and `config`.
"""

from __future__ import annotations

import asyncio
import inspect
import json
import os
import runpy
import subprocess
import sys
import textwrap
from functools import lru_cache
from typing import Any

# To ask the context for one of these is an error: None in its place could let the assertion pass.
ABSENT = ("prompt", "test", "provider", "providerResponse", "logProbs", "metadata", "trace")

_NODE = """
const { output, context, absent, code, file, name } = JSON.parse(require("fs").readFileSync(0, "utf8"));
for (const key of absent)
  Object.defineProperty(context, key, { get() { throw new Error(`the context has no ${key} here`); } });
(async () => {
  let run;
  if (file) {
    const loaded = await import(require("url").pathToFileURL(file));
    run = name ? (loaded[name] ?? loaded.default[name]) : (loaded.default.default ?? loaded.default);
  } else {
    const text = code.trim();
    const value = /^(const|let|var)\\s/.test(text) ? `eval(${JSON.stringify(text)})` : text;
    run = new Function("output", "context", code.trimEnd().includes("\\n") ? code : `return ${value}`);
  }
  return { value: await run(output, context) };
})()
  .catch((error) => ({ error: String(error) }))
  .then((answer) => process.stdout.write("\\n" + JSON.stringify(answer), () => process.exit()));
"""


class _Context(dict):  # type: ignore[type-arg]
    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in ABSENT else super().get(key, default)


def python_source(code: str) -> str:
    body = code if "\n" in code else f"return {code}"
    return f"import json, math\ndef get_assert(output, context):\n{textwrap.indent(body, '    ')}"


@lru_cache(maxsize=None)
def _names(code: str, file: str) -> dict[str, Any]:
    if not file:
        names: dict[str, Any] = {}
        exec(python_source(code), names)
        return names
    sys.path.append(os.path.dirname(os.path.abspath(file)))
    return runpy.run_path(file)


def _given(output: Any, input: Any, config: Any, trim: bool) -> tuple[str, dict[str, Any]]:
    text = (
        output if isinstance(output, str) else json.dumps(output, ensure_ascii=False, separators=(",", ":"))
    )
    return text.strip() if trim else text, {"vars": input, **({} if config is None else {"config": config})}


def _verdict(result: Any, least: float | None, negate: bool, floor: float | None) -> tuple[bool, str]:
    """A score must reach `least`, and a score that comes with a verdict `floor`."""
    reason = f"it returned {json.dumps(result, default=str)}"
    if isinstance(result, dict):
        passed, reason = result.get("pass", result.get("pass_")), str(result.get("reason") or reason)
        if passed is True and floor is not None and result["score"] < floor:
            passed, reason = False, f"its score {result['score']} is below {floor}: {reason}"
    elif isinstance(result, (int, float)) and not isinstance(result, bool) and result == result:
        passed = result > 0 if least is None else result >= least
    else:
        passed = result
    if not isinstance(passed, bool):
        raise TypeError(f"{reason}, and not a boolean, a number or {{pass, score, reason}}")
    return passed != negate, reason


def python(
    output: Any,
    /,
    input: Any,
    code: str = "",
    file: str = "",
    name: str = "get_assert",
    threshold: float | None = None,
    config: Any = None,
    trim: bool = False,
    negate: bool = False,
) -> tuple[bool, str]:
    text, context = _given(output, input, config, trim)
    result = _names(code, file)[name](text, _Context(context))
    if inspect.iscoroutine(result):
        result = asyncio.run(result)
    if isinstance(result, str):
        result = json.loads(result if result.startswith("{") else result.lower())
    elif hasattr(result, "item"):  # numpy's
        result = result.item()
    return _verdict(getattr(result, "__dict__", result), threshold, negate, threshold)


def javascript(
    output: Any,
    /,
    input: Any,
    code: str = "",
    file: str = "",
    name: str = "",
    threshold: float | None = None,
    config: Any = None,
    trim: bool = False,
    negate: bool = False,
) -> tuple[bool, str]:
    text, context = _given(output, input, config, trim)
    message = {"output": text, "context": context, "absent": ABSENT, "code": code, "file": file, "name": name}
    done = subprocess.run(["node", "-e", _NODE], input=json.dumps(message).encode(), capture_output=True)
    if done.returncode:
        raise RuntimeError(f"node exited with {done.returncode}: {done.stderr.decode()[-300:]}")
    answer = json.loads(done.stdout.rpartition(b"\n")[2])
    if "error" in answer:
        raise RuntimeError(answer["error"])
    return _verdict(answer.get("value"), threshold, negate, None)
