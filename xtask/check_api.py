"""Holds a service of its own to its OpenAPI document, with schemathesis.

    python check_api.py path/to/mirscope [EXAMPLES]

With EXAMPLES, it also tries the edges of every parameter.
Generated ids would only ever find 404, so most requests get ids and files that exist.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import requests
import schemathesis

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
LARGEST_SAMPLE = 150_000
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


def store_samples(api: str) -> dict[str, list[str]]:
    """The ids of what is stored, by the first part of their routes."""

    def post(path: str, **request) -> dict:
        return requests.post(f"{api}/{path}", timeout=120, **request).json()

    ids: dict[str, list[str]] = defaultdict(list)
    for commit, sample in enumerate(samples()):
        place = {"name": sample.name, "commit": commit}
        run = post("projects/kernels/runs", params=place, data=sample.read_bytes())
        if "id" not in run:
            continue
        ids["uploads"].append(run["id"])
        ids["verdicts"] += [run["verdict"]["id"]] if run["verdict"] else []
        notes = {"notes": [{"line": 12, "text": "Here"}]}
        noted = post(f"uploads/{run['id']}/functions/0/notes", json=notes)
        ids["notes"] += [noted["id"]] if "id" in noted else []
        for recipe in {"passes": ["mac-fold"]}, {"passes": ["regalloc"], "vgprs": 48}:
            result = post(f"uploads/{run['id']}/functions/0/runs", json=recipe)
            ids["comparisons"] += [result["id"]] if "id" in result else []
    return ids


def samples() -> list[Path]:
    return sorted(path for path in SAMPLES.iterdir() if path.stat().st_size < LARGEST_SAMPLE)


@schemathesis.hook
def before_call(context, case: schemathesis.Case, kwargs) -> None:
    ids = json.loads(os.environ["STORED_IDS"])
    chance = random.Random(repr((case.path_parameters, case.query, case.body)))
    if chance.random() < 0.2 or case.method == "DELETE":
        return
    known = {
        "id": chance.choice(ids.get(case.path.split("/")[3], ids["uploads"])),
        "since": chance.choice(ids["uploads"]),
        "project": "kernels",
        "index": 0,
        "file": 0,
        "waves": chance.randint(1, 8),
        "line": chance.randint(1, 5),
        "opcode": "v_mfma_f32_32x32x8_f16",
        "mcpu": chance.choice(["gfx942", "gfx942", "gfx90a", "gfx1100"]),
    }
    for given in case.path_parameters, case.query:
        if isinstance(given, dict):
            given.update({name: known[name] for name in given if name in known})
    if case.media_type == "application/octet-stream":
        case.body = chance.choice(samples()).read_bytes()
    elif isinstance(case.body, dict) and "before" in case.body:
        for side in "before", "after":
            upload = chance.choice(ids["uploads"])
            case.body[side] = upload if "verdicts" in case.path else {"upload": upload}


def main(mirscope: str, examples: str | None = None) -> int:
    with tempfile.TemporaryDirectory() as folder:
        command = [mirscope, "serve", "--listen", "127.0.0.1:0", "--log", "warn", "--data", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
            try:
                api = service.stdout.readline().strip() + "/api/v1"
                hooks = str(Path(__file__).resolve())
                stored = json.dumps(store_samples(api))
                environment = {**os.environ, "SCHEMATHESIS_HOOKS": hooks, "STORED_IDS": stored}
                environment["PYTHONDONTWRITEBYTECODE"] = "1"
                options = f"--checks {CHECKS} --max-examples {examples or 5} --seed 1".split()
                options += ["--phases", "examples,fuzzing" + (",coverage" if examples else "")]
                run = [sys.executable, "-m", "schemathesis.cli", "run", f"{api}/openapi.json"]
                return subprocess.call(run + options, cwd=folder, env=environment)
            finally:
                service.terminate()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
