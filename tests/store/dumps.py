"""Dumps of real databases, each written by the release that brought its format, and never made again."""

import base64
import json
import lzma
from pathlib import Path

from neo4j.spatial import WGS84Point
from neo4j.time import DateTime

DECODERS = {"bytes": base64.b64decode, "point": WGS84Point, "time": DateTime.from_iso_format}


def decoded(value):
    if len(value) == 1 and (kind := next(iter(value))) in DECODERS:
        return DECODERS[kind](value[kind])
    return value


def restore(cypher, number):
    """Put a format's dump beside what other tests stored, with none of the product's code."""
    packed = Path(__file__).with_name(f"format_{number}.json.xz").read_bytes()
    dump = json.loads(lzma.decompress(packed), object_hook=decoded)
    for name, label, key in dump["constraints"]:
        properties = ", ".join(f"n.{part}" for part in key)
        cypher(f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR (n:{label}) REQUIRE ({properties}) IS UNIQUE")
    cypher("MATCH (s:RankaggStore) DELETE s")
    cypher("CREATE (:RankaggStore {format: $number})", number=number)
    cypher(
        """UNWIND $nodes AS node CREATE (n:$(node[0])) SET n = node[1] WITH collect(n) AS made
        FOREACH (link IN $relationships | FOREACH (a IN [made[link[0]]] | FOREACH (b IN [made[link[2]]] |
            CREATE (a)-[l:$(link[1])]->(b) SET l = link[3])))""",
        **dump,
    )
