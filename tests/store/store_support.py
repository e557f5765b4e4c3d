import time

BLOCKED = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'"


def wait_until_blocked(cypher, transactions):
    deadline = time.monotonic() + 120
    while len(cypher(BLOCKED)) < transactions:
        assert time.monotonic() < deadline, "nothing waited"
        time.sleep(0.02)
