// Parameters: collection. Columns: published, source, analysed, analysed_lists.
MATCH (c:RankaggCollection {name: $collection})
RETURN c.published AS published, c.source AS source, c.analysed AS analysed,
  coalesce(c.analysed_lists, 0) AS analysed_lists
