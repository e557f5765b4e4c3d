// Parameters: collection, or null for all. Columns: name, items, universe, absent, highest_label.
MATCH (c:RankaggCollection)
WHERE $collection IS NULL OR c.name = $collection
RETURN c.name AS name, c.items AS items, c.universe AS universe, c.absent AS absent,
  coalesce(c.highest_label, 0) AS highest_label
ORDER BY name
