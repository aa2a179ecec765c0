"""A shop's help desk: it picks the team for a customer's question, and drafts the reply."""

import json
import os
from pathlib import Path
from urllib.request import Request, urlopen


def answer(question):
    prompt = Path(__file__).with_name("prompt.txt").read_text()
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": question}]
    request = Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps({"model": "large", "messages": messages}).encode(),
        {"content-type": "application/json"},
    )
    with urlopen(request) as response:
        return json.loads(json.load(response)["choices"][0]["message"]["content"])
