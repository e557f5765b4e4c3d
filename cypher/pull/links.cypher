// Parameters: network, members (null for all). Columns: ids, sources, targets, columns.
{{match_links}} AND ($members IS NULL OR {{node_key}} IN $members AND {{target_key}} IN $members)
RETURN collect(coalesce({{link_key}}, '')) AS ids,
  collect(coalesce({{node_key}}, '')) AS sources,
  collect(coalesce({{target_key}}, '')) AS targets,
  [{{columns}}] AS columns
