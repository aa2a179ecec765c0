"""An agent that refunds orders in a SQLite database. Rules stand in for its model, so it runs offline."""

import re
import sqlite3
from contextlib import closing
from typing import Any

DATABASE = "shop.db"


def find_order(order_id: int) -> dict[str, Any] | str:
    with closing(sqlite3.connect(DATABASE)) as db:
        row = db.execute("SELECT total FROM orders WHERE id = ?", (order_id,)).fetchone()
    return {"total": row[0]} if row else "Error: no such order"


def issue_refund(order_id: int, amount: float) -> dict[str, Any]:
    with closing(sqlite3.connect(DATABASE)) as db:
        db.execute("INSERT INTO refunds (order_id, amount) VALUES (?, ?)", (order_id, amount))
        db.commit()
    return {"status": "refunded"}


def handle(message: str, tool_calls: list[dict[str, Any]]) -> str:
    def use(tool: Any, **args: Any) -> Any:
        tool_calls.append({"name": tool.__name__, "args": args, "result": tool(**args)})
        return tool_calls[-1]["result"]

    order_id = int(re.findall(r"\d+", message)[0])
    order = use(find_order, order_id=order_id)
    if isinstance(order, str):
        return f"I cannot find order {order_id}."
    use(issue_refund, order_id=order_id, amount=order["total"])
    return f"I have refunded GBP {order['total']:.2f} for order {order_id}."
