"""How much goes into one transaction."""

ONE_TRANSACTION = 400_000  # nodes and links
BATCH = 100_000  # nodes, or links
