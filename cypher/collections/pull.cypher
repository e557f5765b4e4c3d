// Parameters: collection. Columns: names, items, ranks, scores, counts, labels, communities.
MATCH (r:Ranking)
WHERE r.collection = $collection AND r.name IS NOT NULL
RETURN collect(toString(r.name)) AS names,
  collect(coalesce(r.items, [])) AS items,
  collect(coalesce(r.ranks, range(1, size(coalesce(r.items, []))))) AS ranks,
  collect(coalesce(r.scores, [])) AS scores,
  collect(coalesce(r.count, 1)) AS counts,
  collect(coalesce(r.label, '')) AS labels,
  collect(coalesce(r.rankagg_community, 0)) AS communities
