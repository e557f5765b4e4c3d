// Parameters: none. Columns: collection, run.
MATCH (c:RankaggCollection)
WHERE c.published IS NOT NULL
RETURN c.name AS collection, c.published AS run
ORDER BY collection
