"""Run by the Python that has QGIS, with the service's URL and token. Prints what QGIS sees."""

import json
import os
import sys

from qgis.core import QgsApplication, QgsVectorLayer, QgsWkbTypes

url, token = sys.argv[1:]
application = QgsApplication([], False)
application.initQgis()
seen = {}
for name in ("town_nodes", "town_links"):
    layer = QgsVectorLayer(f"url='{url}' typename='{name}' user='any' password='{token}'", name, "OAPIF")
    ranks = [feature["rankagg_rank"] for feature in layer.getFeatures() if feature.hasGeometry()]
    geometry = QgsWkbTypes.displayString(layer.wkbType())
    seen[name] = {"geometry": geometry, "features": len(ranks), "best": min(ranks, default=None)}
print(json.dumps(seen), flush=True)
os._exit(0)  # QGIS can crash while Python tears it down.
