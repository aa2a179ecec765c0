"""`within`: numerically close, by an amount or by a share of the approved value."""

from decimal import Decimal

from goldentool.compare.rule import Difference, Pair


def differences(pair: Pair) -> list[Difference]:
    # Decimal, because in binary 1.01 - 1.00 is a little more than 0.01.
    approved, actual = Decimal(str(pair.approved)), Decimal(str(pair.actual))
    if isinstance(pair.option, str):
        allowed = abs(approved) * Decimal(pair.option.rstrip(" %")) / 100
    else:
        allowed = Decimal(str(pair.option))
    distance = abs(actual - approved)
    if distance <= allowed:
        return []
    message = f"expected {approved} within {pair.option}, got {actual} (off by {distance})"
    return [Difference(message, {"distance": min(float(distance), 1e308), "allowed": float(allowed)})]
