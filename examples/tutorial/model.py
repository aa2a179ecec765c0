"""A script that stands in for a model, with OpenAI's chat API: `python3 model.py PORT`.

It is shorter if its prompt has the word "brief", and as the model "small" it forgets order numbers.
"""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# The words that a question has; its team, its usual reply and its brief one.
TOPICS = {
    "twice|refund": ("billing", "We will refund {order} within 5 days.", "We will refund {order}."),
    "where|when": ("delivery", "We can tell you that {order} is on its way.", "We have sent {order}."),
    "": ("support", "We will replace {order} at no cost.", "We will replace {order} at no cost."),
}


def reply_to(model, prompt, question):
    team, usual, brief = next(TOPICS[words] for words in TOPICS if re.search(words, question, re.I))
    number = re.search(r"\d+", question)
    order = f"order {number[0]}" if number and model != "small" else "your order"
    return json.dumps({"team": team, "reply": (brief if "brief" in prompt else usual).format(order=order)})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        prompt, question = (message["content"] for message in request["messages"])
        text = reply_to(request["model"], prompt, question)
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(prompt + question) // 4, "completion_tokens": len(text) // 4}
        body = json.dumps({"model": request["model"], "choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
