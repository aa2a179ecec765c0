"""What the seal adds to a replayed call: python -m benchmarks.seal"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measuring import measure, new_repository
from tests.shop import Shop

CALLS, RUNS = 100, 5
# The target times its own calls, so that no process's start is counted.
APP = """
import json, os, ssl, statistics, time, httpx

def run(keeps_connection):
    url = os.environ.get("DIRECT") or os.environ["OPENAI_BASE_URL"]
    context = ssl.create_default_context(cafile=os.environ["SHOP_CA"])
    limits = httpx.Limits(max_keepalive_connections=int(keeps_connection))
    seconds = []
    with httpx.Client(verify=context, limits=limits) as client:
        for number in range(CALLS):
            body = {"model": "m", "messages": [{"role": "user", "content": f"question {number} " * 50}]}
            started = time.perf_counter()
            client.post(url + "/chat/completions", json=body).raise_for_status()
            seconds.append(time.perf_counter() - started)
    with open("../milliseconds", "w") as file:
        json.dump(statistics.median(seconds) * 1000, file)
    return "done"
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        repo, authority = new_repository(Path(scratch, "repo")), Path(scratch, "shop.pem")
        plain, tls = Shop(), Shop(authority)
        (repo / "app.py").write_text(f"CALLS = {CALLS}{APP}")
        routes = {
            "not sealed, by the endpoint's variable": (["--open"], ""),
            "sealed, by the endpoint's variable": ([], ""),
            "sealed, a hard-coded http address": ([], plain.url),
            "sealed, a hard-coded https address": ([], tls.url),
        }
        print("| a replayed call | connection kept | new connection |\n| --- | --- | --- |")
        for number, (route, (flags, direct)) in enumerate(routes.items()):
            env = {"OPENAI_BASE_URL": plain.url, "DIRECT": direct, "SHOP_CA": str(authority)}
            measure(repo, "goldentool", "new", f"r{number}", "--python", "app:run", *flags)
            cells = []
            for keeps in ("true", "false"):
                name, times = f"r{number}/{keeps}", []
                measure(repo, "goldentool", "add", name, "--input", keeps, "--call", "-m", "timing", env=env)
                for _ in range(RUNS):
                    measure(repo, "goldentool", "run", name, env=env)
                    times.append(json.loads(Path(scratch, "milliseconds").read_text()))
                cells.append(f"{median(times):.2f} ms")
            print(f"| {route} | {' | '.join(cells)} |")
        # The shop keeps no connection. These show what the client and a TLS handshake cost by themselves.
        for url in (plain.url, tls.url):
            env, times = {"DIRECT": url, "SHOP_CA": str(authority)}, []
            for _ in range(RUNS):
                measure(repo, sys.executable, "-c", "import app; app.run(False)", env=env)
                times.append(json.loads(Path(scratch, "milliseconds").read_text()))
            scheme = url.partition(":")[0]
            print(f"| no goldentool, {scheme} to a loopback server | | {median(times):.2f} ms |")


if __name__ == "__main__":
    main()
