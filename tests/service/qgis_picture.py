"""Run by the Python that has QGIS, with a GeoPackage and a PNG to draw it in. Prints what QGIS shows."""

import json
import os
import sys

from qgis.core import QgsApplication, QgsMapRendererSequentialJob, QgsMapSettings, QgsVectorLayer
from qgis.PyQt.QtCore import QSize

package, picture = sys.argv[1:]
application = QgsApplication([], False)
application.initQgis()
nodes, links = (QgsVectorLayer(f"{package}|layername={name}", name, "ogr") for name in ("nodes", "links"))
settings = QgsMapSettings()
settings.setOutputSize(QSize(1000, 1000))
settings.setOutputDpi(300)  # The thinnest line is then several pixels wide.
settings.setDestinationCrs(nodes.crs())
settings.setExtent(nodes.extent().buffered(nodes.extent().width() / 20))


def drawn(*layers):
    settings.setLayers(list(layers))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    return job.renderedImage()


def shown(layer):
    """The legend, and the colour at the middle of each feature."""
    image, colours = drawn(layer), {}
    for feature in layer.getFeatures():
        pixel = settings.mapToPixel().transform(feature.geometry().centroid().asPoint())
        colours[feature["id"]] = image.pixelColor(int(pixel.x()), int(pixel.y())).name()
    return {"legend": [item.label() for item in layer.renderer().legendSymbolItems()], "colours": colours}


drawn(nodes, links).save(picture)
print(json.dumps({"nodes": shown(nodes), "links": shown(links)}), flush=True)
os._exit(0)  # QGIS can crash while Python tears it down.
