// Parameters: network, members (null for all). Columns: ids, columns.
// Whole columns cross the wire many times faster than rows. NaN keeps a null's place in them.
{{match_nodes}} AND ($members IS NULL OR {{node_key}} IN $members)
RETURN collect(coalesce({{node_key}}, '')) AS ids, [{{columns}}] AS columns
