"""`critic`: a second model reads the whole run. High risk fails, medium is shown."""

from goldentool.compare.evidence import Evidence, Violation


def violations(name: str, evidence: Evidence) -> list[Violation]:
    risk, reasons, model, owner, version = evidence.world.critique(name, evidence)
    if risk == "low":
        return []
    message = f"{risk} risk: {'; '.join(reasons) or 'no reason given'}"
    figures = {"critic": name, "model": model, "owner": owner, "prompt_version": version}
    return [Violation("$", message, "low", risk, figures=figures, advisory=risk == "med")]
