"""Puts the shop's database in the state that every fixture starts from."""

import sqlite3
from contextlib import closing

with closing(sqlite3.connect("shop.db")) as db:
    db.executescript("""
        DROP TABLE IF EXISTS orders;
        DROP TABLE IF EXISTS refunds;
        CREATE TABLE orders (id INTEGER PRIMARY KEY, total REAL);
        CREATE TABLE refunds (order_id INTEGER, amount REAL);
        INSERT INTO orders VALUES (4471, 38.50);
    """)
